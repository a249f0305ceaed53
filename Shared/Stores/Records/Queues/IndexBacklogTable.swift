import VirgaBasics
import VirgaSQL

/// Changes to records whose entries have yet to be written to the indexes that may lag.
///
/// While a record has a row here, its entries in those indexes say nothing, and a query reads the record itself. Every later
/// change under the same name queues behind the row, so the entries pass through each version in turn.
package struct IndexBacklogTable {
    package static let definition = TableDefinition(
        "index_backlog",
        columns: [
            .id, .integer("home"), .integer("zone"), .text("type"), .blob("name"), .integer("record"),
            .integer("only_index").optional, .integer("size"), .blob("old_record").optional,
            .blob("new_record").optional,
        ], key: ["home", "id"],
        indexes: [
            .index("index_backlog_in_order", "home, zone, type, id, record, size, only_index"),
            .index("index_backlog_by_name", "home, zone, name"),
        ])

    let connection: SQLConnection

    package struct Change: Sendable {
        package let id: Int64
        package let record: Int64
        /// Set for a record that a new index's build has reached.
        package let onlyIndex: Int64?
        package let old: Bytes?
        package let new: Bytes?
    }

    /// The changes of one type in one zone.
    package struct Line: Sendable {
        package let zone: ZoneKey
        package let type: String

        package init(zone: ZoneKey, type: String) { (self.zone, self.type) = (zone, type) }
    }

    package func add(_ name: Text, record: Int64, old: Bytes?, new: Bytes?, onlyIndex: Int64? = nil, to line: Line)
        throws
    {
        try connection.run(
            """
            INSERT INTO index_backlog (home, zone, type, name, record, only_index, size, old_record, new_record)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
            """, line.zone.home, line.zone.id, line.type, name, record, onlyIndex,
            (old?.count ?? 0) + (new?.count ?? 0),
            old, new)
    }

    package func has(_ name: Text, in zone: ZoneKey) throws -> Bool {
        try connection.exists(
            "SELECT 1 FROM index_backlog WHERE home = $1 AND zone = $2 AND name = $3 LIMIT 1", zone.home, zone.id, name)
    }

    /// The line's first changes, oldest first, without their contents.
    package func heads(of line: Line, limit: Int = .max) throws -> [(id: Int64, record: Int64, size: Int)] {
        try connection.all(
            "SELECT id, record, size FROM index_backlog WHERE home = $1 AND zone = $2 AND type = $3 ORDER BY id LIMIT $4",
            line.zone.home, line.zone.id, line.type, limit
        ) { ($0.integer(0), $0.integer(1), Int($0.integer(2))) }
    }

    /// The line's changes up to the one with this `id`, oldest first.
    package func changes(of line: Line, through id: Int64) throws -> [Change] {
        try connection.all(
            """
            SELECT id, record, only_index, old_record, new_record FROM index_backlog
            WHERE home = $1 AND id IN (SELECT id FROM index_backlog WHERE home = $1 AND zone = $2 AND type = $3 AND id <= $4)
            ORDER BY id
            """, line.zone.home, line.zone.id, line.type, id
        ) { row in
            Change(
                id: row.integer(0), record: row.integer(1), onlyIndex: row.isNull(2) ? nil : row.integer(2),
                old: row.isNull(3) ? nil : row.bytes(3), new: row.isNull(4) ? nil : row.bytes(4))
        }
    }

    package func remove(_ id: Int64, in home: Home) throws {
        try connection.run("DELETE FROM index_backlog WHERE home = $1 AND id = $2", home, id)
    }

    // MARK: Whole tenants

    /// Each line that has changes, by the age of its oldest, with their number and size.
    package func lines() throws -> [(line: Line, count: Int, bytes: Int)] {
        try connection.all(
            """
            SELECT home, zone, type, count(*), CAST(sum(size) AS BIGINT) FROM index_backlog
            GROUP BY home, zone, type ORDER BY min(id)
            """
        ) { (Line(zone: $0.zoneKey(0), type: $0.string(2)), Int($0.integer(3)), Int($0.integer(4))) }
    }

    /// What a new index's build has queued.
    package func measure(building index: Int64, tenant: Int64) throws -> (count: Int, bytes: Int) {
        try connection.first(
            "SELECT count(*), CAST(sum(size) AS BIGINT) FROM index_backlog WHERE home BETWEEN $1 AND $2 AND only_index = $3",
            Home.public(of: tenant), Home.last(of: tenant), index
        ) { (Int($0.integer(0)), Int($0.integer(1))) } ?? (0, 0)
    }

    package func types(in tenant: Int64) throws -> [String] {
        try connection.all(
            "SELECT DISTINCT type FROM index_backlog WHERE home BETWEEN $1 AND $2", Home.public(of: tenant),
            Home.last(of: tenant)
        ) { $0.string(0) }
    }
}

extension SQLConnection {
    package var indexBacklog: IndexBacklogTable { IndexBacklogTable(connection: self) }
}
