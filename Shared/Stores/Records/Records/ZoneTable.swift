import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSystem

/// Each zone, in its owner's home. A deleted zone's row stays until its records have been purged.
package struct ZoneTable {
    package static let definition = TableDefinition(
        "zones",
        columns: [
            .id, .integer("home"), .blob("owner"), .blob("name"), .integer("incarnation"),
            .integer("sequence", default: 0),
            .integer("floor", default: 0), .integer("is_deleted", default: 0), .integer("epoch", default: 0),
            .integer("backlog", default: 0),
        ], key: ["home", "id"],
        indexes: [
            .unique("zones_by_name", "home, owner, name", where: "is_deleted = 0"),
            .index("zones_by_tenant", "(home >> 32), owner, name", where: "is_deleted = 0"),
            .index("deleted_zones", "home, id", where: "is_deleted = 1"),
        ])

    let connection: SQLConnection

    /// Where to look for a zone.
    struct Address: Hashable {
        let home: Home
        let id: ZoneID

        init(_ id: ZoneID, tenant: Int64) { (home, self.id) = (Home(of: id.owner, tenant: tenant), id) }

        var values: [any SQLBindable] { [home, id.owner, id.name] }
    }

    /// The `id` of the zone whose `Address` is a statement's first three values.
    static let idAtAddress = "(SELECT id FROM zones WHERE home = $1 AND owner = $2 AND name = $3 AND is_deleted = 0)"

    private static let byKey: SQL = """
        SELECT home, id, owner, name, incarnation, sequence, floor, epoch, backlog FROM zones
        WHERE home = $1 AND id = $2 AND is_deleted = 0
        """
    private static let byAddress: SQL = """
        SELECT home, id, owner, name, incarnation, sequence, floor, epoch, backlog FROM zones
        WHERE home = $1 AND owner = $2 AND name = $3 AND is_deleted = 0
        """
    private static let claimByKey = claim(where: "id = $2")
    private static let claimByAddress = claim(where: "owner = $2 AND name = $3")
    private static let sequenceUpdate = RowWrite(
        "UPDATE zones SET sequence = $3 WHERE home = $1 AND id = $2", of: definition,
        binding: ["home", "id", "sequence"], keyCount: 2, merge: RowWrite.keepingLater)
    private static let epochState = EpochState.Select(from: "zones WHERE home = $1 AND id = $2")
    private static let keys = Memory<Address, ZoneKey>.Kind(of: definition)
    private static let zones = Memory<ZoneKey, Zone>.Kind(of: definition)

    package func find(_ id: ZoneID, tenant: Int64) throws -> Zone? {
        let address = Address(id, tenant: tenant)
        if let known = knownKey(at: address).flatMap({ connection.memory(Self.zones)?[$0] }) { return known }
        return try connection.remembered(address, from: Self.definition) {
            try claims(id)
                ? connection.first(Self.claimByAddress, address.home, id.owner, id.name, read: Self.claimedZone)
                : connection.first(Self.byAddress, address.home, id.owner, id.name, read: Self.zone)
        }
    }

    package func find(_ key: ZoneKey) throws -> Zone? {
        guard let zone = try connection.first(Self.byKey, key.home, key.id, read: Self.zone) else { return nil }
        return try claims(zone.id) ? connection.first(Self.claimByKey, key.home, key.id, read: Self.claimedZone) : zone
    }

    /// Does what `find` does for each.
    func readAhead(_ addresses: [Address], _ ahead: ReadAhead) throws {
        for isClaim in [false, true] {
            let some = addresses.filter { claims($0.id) == isClaim }
            try ahead.first(isClaim ? Self.claimByAddress : Self.byAddress, forEach: some.map(\.values)) { index, row in
                guard let row else { return }
                let zone = isClaim ? Self.claimedZone(row) : Self.zone(row)
                connection.memory(Self.keys)?[some[index]] = zone.key
                connection.memory(Self.zones)?[zone.key] = zone
            }
        }
    }

    /// Of a zone that has been read ahead.
    func knownKey(at address: Address) -> ZoneKey? { connection.memory(Self.keys)?[address] }

    /// By name. Unlike `find`, it holds none of them.
    package func all(ownedBy owner: Text, tenant: Int64) throws -> [Zone] {
        try connection.all(
            """
            SELECT home, id, owner, name, incarnation, sequence, floor, epoch, backlog FROM zones
            WHERE home = $1 AND owner = $2 AND is_deleted = 0 ORDER BY name
            """, Home(of: owner, tenant: tenant), owner, read: Self.zone)
    }

    package func count(ownedBy owner: Text, tenant: Int64) throws -> Int64 {
        try connection.integer(
            "SELECT count(*) FROM zones WHERE home = $1 AND owner = $2 AND is_deleted = 0",
            Home(of: owner, tenant: tenant), owner)
    }

    /// Everybody's zones by owner and name, from `start` on.
    package func page(from start: ZoneID, limit: Int, tenant: Int64) throws -> [Zone] {
        try connection.all(
            """
            SELECT home, id, owner, name, incarnation, sequence, floor, epoch, backlog FROM zones
            WHERE (home >> 32) = $1 AND is_deleted = 0 AND (owner, name) >= ($2, $3) ORDER BY owner, name LIMIT $4
            """, tenant, start.owner, start.name, limit, read: Self.zone)
    }

    /// The next zone, of any tenant, that is still to be purged.
    package func nextDeleted(after zone: ZoneKey) throws -> ZoneKey? {
        try connection.first(
            "SELECT home, id FROM zones WHERE is_deleted = 1 AND (home, id) > ($1, $2) ORDER BY home, id LIMIT 1",
            zone.home, zone.id
        ) { $0.zoneKey(0) }
    }

    package func findDeleted(_ key: ZoneKey) throws -> Zone? {
        try connection.first(
            """
            SELECT home, id, owner, name, incarnation, sequence, floor, epoch, backlog FROM zones
            WHERE home = $1 AND id = $2 AND is_deleted = 1
            """, key.home, key.id, read: Self.zone)
    }

    package func add(_ id: ZoneID, tenant: Int64) throws -> Zone {
        let (home, incarnation) = (Home(of: id.owner, tenant: tenant), Random.integer())
        try connection.homes.add(home)
        let row = try connection.insert(
            "INSERT INTO zones (home, owner, name, incarnation) VALUES ($1, $2, $3, $4)", home, id.owner, id.name,
            incarnation)
        return Zone(key: ZoneKey(home: home, id: row), id: id, incarnation: incarnation, sequence: 0, floor: 0)
    }

    /// Call it before `setSequence`, unless the zone `isInPresentEpoch`.
    package func enterPresentEpoch(_ zone: inout Zone) throws {
        let key = zone.key
        let state = try connection.first(Self.epochState.sql(for: connection), key.home, key.id) {
            EpochState($0, in: connection)
        }
        guard let state else { return }
        if try connection.endedEpochs.end(state, of: .zone(key)) {
            try connection.run(
                "UPDATE zones SET epoch = $3 WHERE home = $1 AND id = $2", key.home, key.id, state.present)
        }
        (zone.epoch, zone.isInPresentEpoch) = (state.present, true)
    }

    package func setSequence(_ sequence: Int64, of zone: ZoneKey) throws {
        try connection.run(Self.sequenceUpdate, zone.home, zone.id, sequence)
        connection.memory(Self.zones)?[zone]?.sequence = sequence
    }

    package func setBacklog(_ backlog: Zone.Backlog, of zone: ZoneKey) throws {
        try connection.run(
            "UPDATE zones SET backlog = $3 WHERE home = $1 AND id = $2", zone.home, zone.id, backlog.rawValue)
    }

    package func raiseFloor(of zone: ZoneKey, to sequence: Int64) throws {
        try connection.run(
            "UPDATE zones SET floor = $3 WHERE home = $1 AND id = $2 AND floor < $3", zone.home, zone.id, sequence)
    }

    package func markDeleted(_ zone: ZoneKey) throws {
        try connection.run("UPDATE zones SET is_deleted = 1 WHERE home = $1 AND id = $2", zone.home, zone.id)
    }

    package func markAllDeleted(in tenant: Int64) throws {
        try connection.run(
            "UPDATE zones SET is_deleted = 1 WHERE home BETWEEN $1 AND $2 AND is_deleted = 0", Home.public(of: tenant),
            Home.last(of: tenant))
    }

    package func remove(_ zone: ZoneKey) throws {
        try connection.endedEpochs.removeAll(of: .zone(zone))
        try connection.run("DELETE FROM zones WHERE home = $1 AND id = $2", zone.home, zone.id)
    }

    /// A write has a user's zone to itself until it commits. So the zone's changes commit in the order of their
    /// sequences, and no token can skip one. The public zone has no sequence, and its records are claimed one by one.
    private func claims(_ zone: ZoneID) -> Bool { connection.needsLocks && zone.owner != ZoneID.publicOwner }

    private static func claim(where condition: StaticString) -> SQL {
        SQL(
            unsafeText: """
                SELECT home, id, owner, name, incarnation, sequence, floor, epoch, backlog, \(EpochState.presentInPostgres)
                FROM zones WHERE home = $1 AND \(condition) AND is_deleted = 0
                """
        ).locking(.forChange)
    }

    private static func claimedZone(_ row: SQLRow) -> Zone {
        var zone = Self.zone(row)
        zone.isInPresentEpoch = zone.epoch == row.integer(9)
        return zone
    }

    private static func zone(_ row: SQLRow) -> Zone {
        Zone(
            key: row.zoneKey(0), id: ZoneID(name: row.text(3), owner: row.text(2)), incarnation: row.integer(4),
            sequence: row.integer(5), floor: row.integer(6), epoch: row.integer(7),
            isInPresentEpoch: row.integer(7) == EpochState.presentInSQLite,
            backlog: Zone.Backlog(rawValue: row.integer(8)) ?? .records)
    }
}

extension SQLConnection {
    package var zones: ZoneTable { ZoneTable(connection: self) }
}
