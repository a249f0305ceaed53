import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

extension DatabaseView {
    func lookupZones(_ request: LookupZonesRequest) throws -> ZonesReply {
        guard !request.wantsAll else { return ZonesReply(results: try possiblyBusyZones().map(result)) }
        try catalog.limits.checkBatchSize(request.zones.count, of: "zones")
        return ZonesReply(results: try request.zones.map { id in try result(for: id) { try result(try zone(id)) } })
    }

    func modifyZones(_ request: ModifyZonesRequest) throws -> ZonesReply {
        try caller.require(.private)
        try catalog.limits.checkBatchSize(request.operations.count, of: "operations")
        try lockZoneList()
        let budget = WorkBudget()
        let results = try request.operations.map { operation in
            try result(for: operation.zone) {
                try operation.isDeletion
                    ? delete(possiblyBusyZone(operation.zone), within: budget)
                    : create(operation.zone.resolved(for: caller))
            }
        }
        return ZonesReply(results: results)
    }

    /// It refuses a caller whose account was deleted before the lock was theirs.
    func lockZoneList() throws {
        let user = try caller.signedInUser()
        try connection.lock(.zoneList(of: user), .exclusive)
        guard try connection.users.find(user, tenant: catalog.id) != nil else {
            throw VirgaError.signInRequired
        }
    }

    /// Creating a zone that exists succeeds and changes nothing.
    private func create(_ id: ZoneID) throws -> ZoneResult {
        if let zone = try connection.zones.find(id, tenant: catalog.id) {
            try requireNoHandOver(in: zone)
            return try result(zone)
        }
        let count = try connection.zones.count(ownedBy: id.owner, tenant: catalog.id)
        try id.checkCreation(ownedZones: Int(count), isStrict: catalog.isStrict)
        var writer = writer(for: try connection.zones.add(id, tenant: catalog.id))
        writer.feedsToUpdate = [id.owner]
        try writer.nudge([id.owner])
        try writer.announce(to: [], Event.zoneCreated)
        try writer.finish()
        return try result(writer.zone)
    }

    private func delete(_ zone: Zone, within budget: WorkBudget) throws -> ZoneResult {
        try zone.id.checkDeletion()
        try discard(zone, within: budget)
        return ZoneResult(zone: zone.id, isDeleted: true)
    }

    /// The zone is gone at once, with whatever jobs it had, and is purged in the background.
    func discard(_ zone: Zone, within budget: WorkBudget) throws {
        try requireNoHandOver(in: zone)
        var writer = writer(for: zone)
        writer.jobs.budget = budget
        try writer.discardZone()
        try writer.finish()
    }

    private func requireNoHandOver(in zone: Zone) throws {
        let jobs = connection.zoneJobs
        guard zone.backlog == .records, try jobs.has(.departure, in: zone.key) || jobs.has(.arrival, in: zone.key)
        else { return }
        throw VirgaError.zoneBusy
    }

    private func result(_ zone: Zone) throws -> ZoneResult {
        ZoneResult(zone: zone.id, syncToken: try syncToken(of: zone))
    }

    private func result(for id: ZoneID, _ work: () throws -> ZoneResult) throws -> ZoneResult {
        do { return try work() } catch let error as VirgaError where error.kind != .zoneBusy {
            return ZoneResult(zone: (try? id.resolved(for: caller)) ?? id, error: error)
        }
    }
}
