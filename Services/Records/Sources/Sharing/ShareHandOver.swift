import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Moves a share, with every record under it, into a zone of another user.
///
/// The share itself moves at once. Its records follow as a job, for which the requests of both zones wait.
/// To every feed the records leave one zone and arrive in another, so no client needs to know of hand-overs.
struct ShareHandOver {
    /// A move that has been checked against its destination.
    struct Plan {
        let zone: ZoneID
        /// `nil` if the zone is to be created.
        fileprivate let existing: Zone?
        /// Each of `rows`, as the destination will store it.
        fileprivate let records: [Record]
    }

    private let view: DatabaseView
    private let source: ZoneWriter
    private let name: Text
    /// The share's own record is among them.
    private let rows: [DecodedRow]

    var recordCount: Int { rows.count }
    /// What the new owner will pay for.
    var bytes: Int64 { rows.reduce(0) { $0 &+ $1.storedSize } }

    /// Refuses a share that cannot leave its zone.
    init(of share: Share, named name: Text, in source: ZoneWriter, view: DatabaseView) throws {
        try source.zone.requireSettled()
        let (connection, key) = (source.connection, source.zone.key)
        let size = try connection.records.measure(under: name, in: key, limit: Limits.recordsPerHandOver + 1)
        try share.checkHandOver(records: size.count, bytes: size.bytes)
        let rows = try connection.records.all(under: name, in: key).compactMap { try source.existing($0.name) }
        let ids = Set(rows.map(\.row.id))
        for row in rows where share.root != nil {
            let link = Link(target: row.record.name, kind: .validate)
            guard try !connection.links.sources(of: link, in: key, limit: ids.count + 1).allSatisfy(ids.contains)
            else { continue }
            throw VirgaError(
                .validatingReferenceError,
                "A record outside the share has a VALIDATE reference to \(row.record.name.quoted), which must stay")
        }
        (self.view, self.source, self.name, self.rows) = (view, source, name, rows)
    }

    /// Without a `zoneName` the share gets a new zone. Hold the lock on the user's zone list.
    func plan(for heir: Text, zoneName: Text?, quota: Int64?) throws -> Plan {
        let (connection, tenant) = (view.connection, view.catalog.id)
        let taken = Set(try connection.zones.all(ownedBy: heir, tenant: tenant).map(\.id.name))
        let zone = ZoneID(name: zoneName ?? source.zone.id.successorName(besides: taken), owner: heir)
        guard !zone.isDefault else { throw VirgaError(.badRequest, "A share cannot move into a default zone") }
        let names = Set(rows.map(\.record.name))
        let records = try rows.map { row in
            try row.record.relocated(from: source.zone.id, to: zone) {
                try !names.contains($0) && connection.records.find($0, in: source.zone.key) != nil
            }
        }
        let existing = try connection.zones.find(zone, tenant: tenant)
        if let existing {
            try existing.requireSettled()
            try checkRoom(for: records, in: view.writer(for: existing))
        } else {
            try zone.checkCreation(ownedZones: taken.count, isStrict: false)
        }
        if let quota {
            var usage = UsageTally(writing: Home(of: heir, tenant: tenant), in: connection)
            try StorageCharge(payer: heir, growth: bytes, quota: quota).check(
                stored: usage.storedBytes(of: heir, beforeAdding: bytes, quota: quota),
                actsForKey: connection.serverKeys.hasKey(actingAs: heir, tenant: tenant))
        }
        return Plan(zone: zone, existing: existing, records: records)
    }

    /// Stores the share as `share`, and returns it with its new zone.
    func carryOut(_ plan: Plan, as share: Share) throws -> (zone: Zone, record: Record) {
        var source = self.source
        var target = view.writer(
            for: try plan.existing ?? view.connection.zones.add(plan.zone, tenant: view.catalog.id))
        target.batch = source.batch.reversed()
        if plan.existing == nil { try target.announce(to: [], Event.zoneCreated) }
        guard let index = rows.firstIndex(where: { $0.record.name == name }) else { throw VirgaError.serverFault }
        var record = target.touched(plan.records[index])
        record.sharing = share
        _ = try target.putShare(record, replacing: nil)
        try source.endShare(rows[index])
        try source.updateFeeds()
        try target.register(share: record)
        target.jobs.add(ZoneJob(.arrival))
        try target.finish()
        var departure = ZoneJob(.departure, name)
        departure.destination = target.zone.key
        source.jobs.add(departure)
        try source.advanceJobs()
        try source.finish()
        return (try view.connection.zones.find(target.zone.key) ?? target.zone, record)
    }

    /// Joining a zone that exists must neither overwrite its records nor draw any of them into the share.
    private func checkRoom(for records: [Record], in target: ZoneWriter) throws {
        let (connection, key) = (view.connection, target.zone.key)
        func clash(_ cause: String) -> VirgaError {
            VirgaError(.exists, "The zone \(target.zone.id.name.quoted) \(cause); name another zone, or none")
        }
        guard name != Share.zoneShareName else { throw clash("exists, and a whole zone can move only to a new one") }
        guard try !target.hasShare(named: Share.zoneShareName) else { throw clash("is shared as a whole") }
        for record in records {
            guard try connection.records.find(record.name, in: key) == nil,
                try !connection.links.hasSource(of: Link(target: record.name, kind: .parent), in: key)
            else { throw clash("already uses the record name \(record.name.quoted)") }
            for set in target.catalog.type(named: record.type)?.uniqueSets ?? [] {
                guard let keys = set.keys(of: record),
                    try target.isTaken(keys, in: set, ofType: record.type, besides: record.name)
                else { continue }
                throw clash("has a record that clashes with \(record.name.quoted) under the rule \(set.rule)")
            }
        }
    }
}

extension ZoneWriter {
    /// A record keeps its change tag unless the move changes it.
    mutating func handOverRecords(_ job: ZoneJob) throws -> ZoneJob? {
        guard let destination = try job.destination.flatMap({ try connection.zones.find($0) }) else { return nil }
        var target = ZoneWriter(connection: connection, catalog: catalog, zone: destination, device: device)
        // Subscriptions take the arrival for one change, and the departure for another.
        (target.batch, target.actor) = (batch.reversed(), actor)
        let page = try connection.records.outlines(
            under: job.name, after: job.afterRow, limit: Self.jobPage, in: zone.key)
        let rest = try visit(page, of: job, moving: \.afterRow, to: \.id) { source, listed in
            // Removing one record can change the counts of another, so each is read in its turn.
            guard let row = try source.existing(id: listed.id) else { return }
            let (records, zone) = (source.connection.records, source.zone)
            let record = try row.record.relocated(from: zone.id, to: destination.id) { name in
                try records.find(name, in: zone.key).map { $0.share != job.name } ?? false
            }
            let (before, stored) = (target.work, record == row.record ? record : target.touched(record))
            try target.put(stored, replacing: nil, share: job.name)
            try source.remove(row)
            source.work += target.work - before
        }
        try target.finish()
        guard rest == nil else { return rest }
        try connection.zoneJobs.removeArrival(in: destination.key)
        try connection.zones.setBacklog(connection.zoneJobs.backlog(of: destination.key), of: destination.key)
        if job.name == Share.zoneShareName { try discardZone() }
        return nil
    }
}
