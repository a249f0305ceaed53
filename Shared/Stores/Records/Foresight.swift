import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

/// Reads in one round trip to PostgreSQL what some requests are about to ask for. They then run as they would without it,
/// and find those rows in the transaction's memory. So it decides nothing, and may leave out whatever it likes.
extension SQLConnection {
    private static let mostNames = 2000

    package func readAhead(for lookups: [LookupRequest]) throws {
        try readAhead { try read(lookups.map { ($0.caller, $0.zone, $0.names) }, $0) }
    }

    package func readAhead(for queries: [QueryRequest]) throws {
        try readAhead { try read(queries.map { ($0.caller, $0.zone, []) }, $0) }
    }

    /// It takes their locks too, in the usual order.
    package func readAhead(for saves: [ModifyRequest]) throws {
        try readAhead { ahead in
            let saves = saves.filter { $0.caller.user != nil && $0.operations.count <= Self.mostNames }
            let addresses = try read(saves.map { ($0.caller, $0.zone, $0.operations.map(\.name)) }, ahead)
            var (customZones, payers) = (Set<ZoneTable.Address>(), Set<UsageTable.Member>())
            var (keys, mostNew) = ([IdempotentWriteTable.Key](), 0)
            for (save, address) in zip(saves, addresses) {
                guard let address, let user = save.caller.user else { continue }
                let isPublic = address.id.owner == ZoneID.publicOwner
                if !address.id.isDefault { customZones.insert(address) }
                // A public save has other locks to take before the quota's.
                if ahead.isHurried || !isPublic, !save.operations.allSatisfy(\.kind.isDeletion) {
                    payers.insert(UsageTable.Member(home: address.home, user: isPublic ? user : address.id.owner))
                }
                mostNew += save.operations.count { !$0.kind.isDeletion && !$0.kind.needsChangeTag }
                guard let idempotency = save.idempotency else { continue }
                keys.append(.init(idempotency.key, of: user, writing: address.home))
                guard let queue = idempotency.queue else { continue }
                keys.append(.init(IdempotentWriteTable.key(of: queue), of: user, writing: address.home))
            }
            try shares.readAhead(Share.zoneShareName, in: Array(customZones), ahead)
            if !customZones.isEmpty { try installation.readIncarnationAhead(ahead) }
            try idempotentWrites.readAhead(keys, ahead)
            try usage.readAhead(Array(payers), ahead)
            try KnownRecords(self)?.reserveIDs(mostNew, ahead)
        }
    }

    /// Reads each request's catalog stamp, zone and records, and returns where its zone is.
    @discardableResult
    private func read(_ requests: [(caller: Caller, zone: ZoneID?, names: [Text])], _ ahead: ReadAhead) throws
        -> [ZoneTable.Address?]
    {
        var (tenants, addresses) = ([Tenant: Int64](), [ZoneTable.Address?]())
        var (names, room) = ([ZoneTable.Address: Set<Text>](), Self.mostNames)
        for request in requests {
            let caller = request.caller
            guard (try? caller.checkAccessToDatabase()) != nil,
                let tenant = tenants[caller.tenant] ?? Catalog.lastID(of: caller.tenant),
                let zone = try? request.zone?.resolved(for: caller)
            else {
                addresses.append(nil)
                continue
            }
            if tenants.updateValue(tenant, forKey: caller.tenant) == nil {
                try lock(.catalog(caller.tenant), .shared)
                try self.tenants.readStampAhead(of: tenant, ahead)
            }
            let (address, some) = (ZoneTable.Address(zone, tenant: tenant), request.names.prefix(room))
            addresses.append(address)
            names[address, default: []].formUnion(some)
            room -= some.count
        }
        let ordered = names.sorted { ($0.key.id.owner, $0.key.id.name) < ($1.key.id.owner, $1.key.id.name) }
        try zones.readAhead(ordered.map(\.key), ahead)
        try KnownRecords(self)?.readAhead(
            ordered.flatMap { zone, names in names.sorted().map { (zone: zone, name: $0) } }, ahead)
        return addresses
    }
}
