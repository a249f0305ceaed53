import VirgaBasics
import VirgaDomain
import VirgaSQL

/// A place among the entries of a tenant, which are in the order of their homes and then of their keys.
package struct EntryPlace: Equatable, Sendable {
    package let home: Home
    /// Empty for the start of the home.
    package let key: Bytes

    package static func start(of tenant: Int64) -> EntryPlace { EntryPlace(home: .public(of: tenant), key: []) }
}

/// An entry, and the record that it leads to.
package struct IndexEntry {
    package let place: EntryPlace
    package let record: Int64
    package let zone: Int64
}

/// The entries of every index, in their records' homes. `StoredIndex` makes the keys, which begin with the index and the
/// zone, so that one index's entries in one zone are a range.
package struct IndexEntryTable {
    package static let definition = TableDefinition(
        "index_entries", columns: [.integer("home"), .blob("key"), .integer("record")], key: ["home", "key"])

    let connection: SQLConnection

    /// One step over a whole tenant's index looks into no more homes than this, however few entries they have.
    private static let homesPerStep = 2000

    private static let insertion = RowWrite(
        "INSERT INTO index_entries (home, key, record) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", of: definition,
        binding: ["home", "key", "record"], keyCount: 2)
    private static let deletion = RowWrite(
        "DELETE FROM index_entries WHERE home = $1 AND key = $2", of: definition, binding: ["home", "key"], keyCount: 2)

    /// An index that is being built may get an entry from both the builder and a write.
    package func add(_ key: Bytes, record: Int64, in home: Home) throws {
        try connection.run(Self.insertion, home, key, record)
    }

    package func remove(_ key: Bytes, in home: Home) throws {
        try connection.run(Self.deletion, home, key)
    }

    package func contains(_ key: Bytes, record: Int64, in home: Home) throws -> Bool {
        try connection.exists(
            "SELECT 1 FROM index_entries WHERE home = $1 AND key = $2 AND record = $3", home, key, record)
    }

    // MARK: A range of keys in one home

    /// It reads no record.
    package func count(from lower: Bytes, before upper: Bytes, in home: Home) throws -> Int64 {
        try connection.integer(
            "SELECT count(*) FROM index_entries WHERE home = $1 AND key >= $2 AND key < $3", home, lower, upper)
    }

    package func count(from lower: Bytes, before upper: Bytes, upTo limit: Int, in home: Home) throws -> Int {
        Int(
            try connection.integer(
                "SELECT count(*) FROM (SELECT 1 FROM index_entries WHERE home = $1 AND key >= $2 AND key < $3 LIMIT $4) e",
                home, lower, upper, limit))
    }

    /// Visits the entries' records, each with its entry's key, until `visit` returns false.
    package func scan(
        from lower: Bytes, before upper: Bytes, droppingKeyBytes dropped: Int = 0, isBackward: Bool = false,
        in home: Home,
        while visit: (RecordRow, _ key: inout Bytes) throws -> Bool
    ) throws {
        let forward: SQL = """
            SELECT r.id, r.type, r.share, r.has_secrets, r.record, e.key FROM index_entries e CROSS JOIN records r
            WHERE e.home = $1 AND e.key >= $2 AND e.key < $3 AND r.home = $1 AND r.id = e.record ORDER BY e.key
            """
        let backward: SQL = """
            SELECT r.id, r.type, r.share, r.has_secrets, r.record, e.key FROM index_entries e CROSS JOIN records r
            WHERE e.home = $1 AND e.key >= $2 AND e.key < $3 AND r.home = $1 AND r.id = e.record ORDER BY e.key DESC
            """
        try scan(isBackward ? backward : forward, from: lower, before: upper, isBackward: isBackward, in: home) { row in
            var key = row.bytes(5, from: dropped)
            return try visit(RecordRow(row: row), &key)
        }
    }

    /// Like `scan`, for a reader that needs only each key's length, and knows the type and does not ask about shares.
    package func scanBodies(
        from lower: Bytes, before upper: Bytes, isBackward: Bool, type: String, in home: Home,
        while visit: (RecordRow, _ keyLength: Int) throws -> Bool
    ) throws {
        let forward = SQL(
            sqlite: """
                SELECT e.record, r.has_secrets, r.record, length(e.key) FROM index_entries e CROSS JOIN records r
                WHERE e.home = $1 AND e.key >= $2 AND e.key < $3 AND r.home = $1 AND r.id = e.record ORDER BY e.key
                """,
            postgres: """
                SELECT e.record, r.has_secrets, r.record, length(e.key), NULL, e.key FROM index_entries e CROSS JOIN records r
                WHERE e.home = $1 AND e.key >= $2 AND e.key < $3 AND r.home = $1 AND r.id = e.record ORDER BY e.key
                """)
        let backward = SQL(
            sqlite: """
                SELECT e.record, r.has_secrets, r.record, length(e.key) FROM index_entries e CROSS JOIN records r
                WHERE e.home = $1 AND e.key >= $2 AND e.key < $3 AND r.home = $1 AND r.id = e.record ORDER BY e.key DESC
                """,
            postgres: """
                SELECT e.record, r.has_secrets, r.record, length(e.key), NULL, e.key FROM index_entries e CROSS JOIN records r
                WHERE e.home = $1 AND e.key >= $2 AND e.key < $3 AND r.home = $1 AND r.id = e.record ORDER BY e.key DESC
                """)
        try scan(isBackward ? backward : forward, from: lower, before: upper, isBackward: isBackward, in: home) { row in
            let record = RecordRow(
                id: row.integer(0), type: type, share: nil, hasSecrets: row.bool(1), bytes: row.bytes(2))
            return try visit(record, Int(row.integer(3)))
        }
    }

    /// On PostgreSQL the statement's sixth column must be the key.
    private func scan(
        _ sql: SQL, from lower: Bytes, before upper: Bytes, isBackward: Bool, in home: Home,
        while visit: (SQLRow) throws -> Bool
    ) throws {
        try connection.scan(
            sql, home, lower, upper, resumingAt: isBackward ? 3 : 2, with: { $0.bytes(5) + (isBackward ? [] : [0]) },
            while: visit)
    }

    // MARK: One index, in all of a tenant's homes

    /// Up to `limit` entries from `start` on, and where to go on from, which is `nil` at the end of the index.
    package func page(of index: Int64, from start: EntryPlace, limit: Int) throws -> (
        entries: [IndexEntry], next: EntryPlace?
    ) {
        let (keys, step) = (Self.keys(of: index), try homes(withEntriesOf: index, from: start.home))
        var entries: [IndexEntry] = []
        for home in step.homes {
            entries += try connection.all(
                """
                SELECT e.key, r.id, r.zone FROM index_entries e CROSS JOIN records r
                WHERE e.home = $1 AND e.key >= $2 AND e.key < $3 AND r.home = $1 AND r.id = e.record ORDER BY e.key LIMIT $4
                """, home, home == start.home && !start.key.isEmpty ? start.key : keys.lower, keys.upper,
                limit + 1 - entries.count
            ) {
                IndexEntry(place: EntryPlace(home: home, key: $0.bytes(0)), record: $0.integer(1), zone: $0.integer(2))
            }
            if entries.count > limit { return (entries.dropLast(), entries.last?.place) }
        }
        return (entries, step.next)
    }

    /// Removes up to `limit` entries from `start`'s home on. Returns where to go on from, or `nil` if none is left.
    package func removeSome(of index: Int64, from start: EntryPlace, limit: Int) throws -> EntryPlace? {
        let (keys, step) = (Self.keys(of: index), try homes(withEntriesOf: index, from: start.home))
        var allowance = limit
        for home in step.homes {
            allowance -= try connection.change(
                """
                DELETE FROM index_entries WHERE home = $1
                AND key IN (SELECT key FROM index_entries WHERE home = $1 AND key >= $2 AND key < $3 LIMIT $4)
                """, home, keys.lower, keys.upper, allowance)
            if allowance <= 0 { return EntryPlace(home: home, key: []) }
        }
        return step.next
    }

    package func count(of index: Int64, tenant: Int64) throws -> Int64 {
        try count(of: index, fromHome: .public(of: tenant), through: .last(of: tenant))
    }

    /// How many of the index's entries come before `place`.
    package func count(of index: Int64, before place: EntryPlace) throws -> Int64 {
        try count(of: index, fromHome: .public(of: place.home.tenant), through: Home(number: place.home.number - 1))
            + count(from: Self.keys(of: index).lower, before: place.key, in: place.home)
    }

    // MARK: For `virga check`

    package func count(in tenant: Int64) throws -> Int64 {
        try connection.integer(
            "SELECT count(*) FROM index_entries WHERE home BETWEEN $1 AND $2", Home.public(of: tenant),
            Home.last(of: tenant))
    }

    package func visitAll(in tenant: Int64, _ visit: (EntryPlace, _ record: Int64) throws -> Void) throws {
        try connection.scan(
            "SELECT home, key, record FROM index_entries WHERE home BETWEEN $1 AND $2", Home.public(of: tenant),
            Home.last(of: tenant)
        ) { row in
            try visit(EntryPlace(home: row.home(0), key: row.bytes(1)), row.integer(2))
            return true
        }
    }

    private func count(of index: Int64, fromHome first: Home, through last: Home) throws -> Int64 {
        let keys = Self.keys(of: index)
        return try connection.integer(
            """
            SELECT count(*) FROM homes h CROSS JOIN index_entries e
            WHERE h.home BETWEEN $1 AND $2 AND e.home = h.home AND e.key >= $3 AND e.key < $4
            """, first, last, keys.lower, keys.upper)
    }

    /// Those among the next few homes that have entries of the index, and the place after the few, if there is more.
    private func homes(withEntriesOf index: Int64, from start: Home) throws -> (homes: [Home], next: EntryPlace?) {
        let keys = Self.keys(of: index)
        let rows = try connection.all(
            """
            SELECT home, (SELECT 1 FROM index_entries e WHERE e.home = h.home AND e.key >= $3 AND e.key < $4 LIMIT 1)
            FROM homes h WHERE home BETWEEN $1 AND $2 ORDER BY home LIMIT $5
            """, start, Home.last(of: start.tenant), keys.lower, keys.upper, Self.homesPerStep + 1
        ) { (home: $0.home(0), hasEntries: $0.bool(1)) }
        let next = rows.dropFirst(Self.homesPerStep).first.map { EntryPlace(home: $0.home, key: []) }
        return (rows.prefix(Self.homesPerStep).filter(\.hasEntries).map(\.home), next)
    }

    private static func keys(of index: Int64) -> (lower: Bytes, upper: Bytes) {
        let prefix = StoredIndex.keyPrefix(id: index)
        return (prefix, OrderedKey.successor(of: prefix))
    }
}

extension SQLConnection {
    package var indexEntries: IndexEntryTable { IndexEntryTable(connection: self) }
}
