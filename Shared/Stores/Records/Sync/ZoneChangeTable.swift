import VirgaBasics
import VirgaDomain
import VirgaSQL

/// The last change to each zone in each user's database feed, in that user's home. One with `deleted_at` is a tombstone.
package struct ZoneChangeTable {
    package static let definition = TableDefinition(
        "zone_changes",
        columns: [
            .integer("home"), .blob("member"), .blob("owner"), .blob("name"), .integer("sequence"),
            .integer("deleted_at").optional,
        ],
        key: ["home", "member", "owner", "name"],
        indexes: [.index("zone_tombstones", "deleted_at", where: "deleted_at IS NOT NULL")])

    let connection: SQLConnection

    package struct Entry {
        package let zone: ZoneID
        package let isDeleted: Bool
        package let sequence: Int64
    }

    package struct Tombstone {
        package let home: Home
        package let user: Text
        package let sequence: Int64
        fileprivate let zone: ZoneID
    }

    /// One statement can advance a feed only once, so the user stands for the row.
    private static let upsert = RowWrite(
        FeedTable.advance,
        """
        INSERT INTO zone_changes (home, member, owner, name, sequence, deleted_at)
        SELECT home, member, $4, $5, sequence, $6 FROM feeds WHERE home = $1 AND member = $2
        ON CONFLICT (home, member, owner, name) DO UPDATE
        SET sequence = excluded.sequence, deleted_at = excluded.deleted_at
        """, of: definition, binding: ["home", "member", "sequence", "owner", "name", "deleted_at"], keyCount: 2,
        goesLast: true
    ) { earlier, later in
        guard earlier[3...4] == later[3...4], case .integer(let steps) = earlier[2] else { return nil }
        var merged = later
        merged[2] = .integer(steps + 1)
        return merged
    }

    /// Makes the zone the latest change in the user's feed.
    package func note(_ zone: ZoneID, for user: Text, deletedAt: Int64?, tenant: Int64) throws {
        try connection.run(Self.upsert, Home(of: user, tenant: tenant), user, 1, zone.owner, zone.name, deletedAt)
    }

    /// The changes to the user's own zones, or else to other people's, in order.
    package func page(for user: Text, ofOwnZones: Bool, after sequence: Int64, limit: Int, tenant: Int64) throws
        -> [Entry]
    {
        try connection.all(
            """
            SELECT owner, name, deleted_at, sequence FROM zone_changes
            WHERE home = $1 AND member = $2 AND sequence > $3 AND CASE WHEN owner = member THEN 1 ELSE 0 END = $4
            ORDER BY sequence LIMIT $5
            """, Home(of: user, tenant: tenant), user, sequence, ofOwnZones, limit
        ) {
            Entry(zone: ZoneID(name: $0.text(1), owner: $0.text(0)), isDeleted: !$0.isNull(2), sequence: $0.integer(3))
        }
    }

    /// Of any tenant.
    package func tombstones(before time: Int64, limit: Int) throws -> [Tombstone] {
        try connection.all(
            "SELECT home, member, sequence, owner, name FROM zone_changes WHERE deleted_at < $1 LIMIT $2", time, limit
        ) {
            Tombstone(
                home: $0.home(0), user: $0.text(1), sequence: $0.integer(2),
                zone: ZoneID(name: $0.text(4), owner: $0.text(3)))
        }
    }

    /// The sequence is checked again, because the zone may have come back meanwhile.
    package func remove(_ tombstone: Tombstone) throws {
        try connection.run(
            "DELETE FROM zone_changes WHERE home = $1 AND member = $2 AND owner = $3 AND name = $4 AND sequence = $5",
            tombstone.home, tombstone.user, tombstone.zone.owner, tombstone.zone.name, tombstone.sequence)
    }

    package func removeAll(of user: Text, tenant: Int64) throws {
        try connection.run(
            "DELETE FROM zone_changes WHERE home = $1 AND member = $2", Home(of: user, tenant: tenant), user)
    }

    package func removeAll(in tenant: Int64) throws {
        try connection.run(
            "DELETE FROM zone_changes WHERE home BETWEEN $1 AND $2", Home.public(of: tenant), Home.last(of: tenant))
    }
}

extension SQLConnection {
    package var zoneChanges: ZoneChangeTable { ZoneChangeTable(connection: self) }
}
