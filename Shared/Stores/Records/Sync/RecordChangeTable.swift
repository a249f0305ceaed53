import VirgaBasics
import VirgaSQL

/// The last change to each record of a custom zone, for each user who can or could see it.
///
/// `viewer` is empty for the owner. A row with `deleted_at` is a tombstone: the record is gone, for that viewer.
package struct RecordChangeTable {
    package static let definition = TableDefinition(
        "record_changes",
        columns: [
            .integer("home"), .integer("zone"), .blob("viewer"), .blob("name"), .integer("sequence"), .text("type"),
            .integer("was_retyped", default: 0), .integer("deleted_at").optional,
        ], key: ["home", "zone", "viewer", "name"],
        indexes: [
            .unique("record_changes_in_order", "home, zone, viewer, sequence"),
            .index("record_tombstones", "deleted_at", where: "deleted_at IS NOT NULL"),
        ])

    private static let upsert = RowWrite(
        """
        INSERT INTO record_changes (home, zone, viewer, name, sequence, type, deleted_at)
        VALUES ($1, $2, $3, $4, $5, $6, $7)
        ON CONFLICT (home, zone, viewer, name) DO UPDATE SET
            sequence = excluded.sequence, type = excluded.type, deleted_at = excluded.deleted_at,
            was_retyped = CASE WHEN record_changes.type = excluded.type THEN record_changes.was_retyped ELSE 1 END
        """, of: definition, binding: ["home", "zone", "viewer", "name", "sequence", "type", "deleted_at"], keyCount: 4)

    let connection: SQLConnection

    /// One change, as a scan finds it. It is valid only during the visit.
    package struct Entry {
        fileprivate let row: SQLRow

        package var sequence: Int64 { row.integer(5) }
        package var name: Text { row.text(6) }
        package var type: String { row.string(7) }
        /// Whether the name once belonged to a record of another type.
        package var wasRetyped: Bool { row.bool(8) }
        /// `nil` for a tombstone.
        package var record: RecordRow? { row.isNull(0) ? nil : RecordRow(row: row) }
    }

    package struct Tombstone {
        package let zone: ZoneKey
        package let sequence: Int64
        fileprivate let viewer: Text
        fileprivate let name: Text
    }

    /// Replaces the viewer's last change to this name.
    package func note(
        _ name: Text, type: String, for viewer: Text, sequence: Int64, deletedAt: Int64?, in zone: ZoneKey
    ) throws {
        try connection.run(Self.upsert, zone.home, zone.id, viewer, name, sequence, type, deletedAt)
    }

    /// Visits the changes after `sequence` in order, without the tombstones up to `horizon`, until `visit` returns false.
    package func scan(
        _ zone: ZoneKey, for viewer: Text, after sequence: Int64, horizon: Int64, while visit: (Entry) throws -> Bool
    ) throws {
        try connection.scan(
            """
            SELECT r.id, r.type, r.share, r.has_secrets, r.record, c.sequence, c.name, c.type, c.was_retyped
            FROM record_changes c
            LEFT JOIN records r ON c.deleted_at IS NULL AND r.home = c.home AND r.zone = c.zone AND r.name = c.name
            WHERE c.home = $1 AND c.zone = $2 AND c.viewer = $3 AND c.sequence > $4
                AND (c.deleted_at IS NULL OR c.sequence > $5)
            ORDER BY c.sequence
            """, zone.home, zone.id, viewer, sequence, horizon, resumingAt: 4, with: { $0.integer(5) },
            while: { try visit(Entry(row: $0)) })
    }

    /// The viewer's changes by name, each with the share of its record, if that is there and under one.
    package func page(of viewer: Text, after name: Text, limit: Int, in zone: ZoneKey) throws
        -> [(name: Text, type: String, isTombstone: Bool, share: Text?)]
    {
        try connection.all(
            """
            SELECT c.name, c.type, c.deleted_at, r.share FROM record_changes c
            LEFT JOIN records r ON c.deleted_at IS NULL AND r.home = c.home AND r.zone = c.zone AND r.name = c.name
            WHERE c.home = $1 AND c.zone = $2 AND c.viewer = $3 AND c.name > $4 ORDER BY c.name LIMIT $5
            """, zone.home, zone.id, viewer, name, limit
        ) { ($0.text(0), $0.string(1), !$0.isNull(2), $0.optionalText(3)) }
    }

    /// Of any tenant.
    package func tombstones(before time: Int64, limit: Int) throws -> [Tombstone] {
        try connection.all(
            "SELECT home, zone, sequence, viewer, name FROM record_changes WHERE deleted_at < $1 LIMIT $2", time, limit
        ) {
            Tombstone(zone: $0.zoneKey(0), sequence: $0.integer(2), viewer: $0.text(3), name: $0.text(4))
        }
    }

    /// The sequence is checked again, because the name may have come back to life meanwhile.
    package func remove(_ tombstone: Tombstone) throws {
        try connection.run(
            "DELETE FROM record_changes WHERE home = $1 AND zone = $2 AND viewer = $3 AND name = $4 AND sequence = $5",
            tombstone.zone.home, tombstone.zone.id, tombstone.viewer, tombstone.name, tombstone.sequence)
    }

    /// Returns how many it removed.
    package func removeSome(in zone: ZoneKey, limit: Int) throws -> Int {
        try connection.change(
            """
            DELETE FROM record_changes WHERE home = $1 AND zone = $2
            AND (viewer, name) IN (SELECT viewer, name FROM record_changes WHERE home = $1 AND zone = $2 LIMIT $3)
            """, zone.home, zone.id, limit)
    }
}

extension SQLConnection {
    package var recordChanges: RecordChangeTable { RecordChangeTable(connection: self) }
}
