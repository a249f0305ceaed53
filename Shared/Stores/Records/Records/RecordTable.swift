import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

/// Every record, in its zone's home. A new one gets a higher `id` than any before it.
package struct RecordTable {
    package static let definition = TableDefinition(
        "records",
        columns: [
            .id, .integer("home"), .integer("zone"), .blob("name"), .text("type"), .blob("share").optional,
            .integer("has_secrets"), .blob("record"),
        ],
        key: ["home", "id"],
        indexes: [
            .unique("records_by_name", "home, zone, name"),
            .index("records_by_share", "home, zone, share, id", where: "share IS NOT NULL"),
        ])

    let connection: SQLConnection

    private static let byName: SQL =
        "SELECT id, type, share, has_secrets, record FROM records WHERE home = $1 AND zone = $2 AND name = $3"

    private static let insertion = RowWrite(
        """
        INSERT INTO records (home, id, zone, name, type, share, has_secrets, record)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
        """, of: definition, binding: ["home", "id", "zone", "name", "type", "share", "has_secrets", "record"],
        keyCount: 2)
    private static let update = RowWrite(
        "UPDATE records SET share = $3, has_secrets = $4, record = $5 WHERE home = $1 AND id = $2", of: definition,
        binding: ["home", "id", "share", "has_secrets", "record"], keyCount: 2, merge: RowWrite.keepingLater)
    private static let deletion = RowWrite(
        "DELETE FROM records WHERE home = $1 AND id = $2", of: definition, binding: ["home", "id"], keyCount: 2)

    // MARK: One record

    package func find(_ name: Text, in zone: ZoneKey) throws -> RecordRow? {
        if let known = known?.recall(name, in: zone) { return known.row }
        return try connection.first(Self.byName, zone.home, zone.id, name, read: RecordRow.init)
    }

    package func find(id: Int64, in home: Home) throws -> RecordRow? {
        try connection.first(
            "SELECT id, type, share, has_secrets, record FROM records WHERE home = $1 AND id = $2", home, id,
            read: RecordRow.init)
    }

    /// How many bytes the record is stored in, or 0.
    package func size(of name: Text, in zone: ZoneKey) throws -> Int {
        if let known = known?.peek(name, in: zone) { return known.row?.bytes.count ?? 0 }
        return Int(
            try connection.integer(
                "SELECT CAST(length(record) AS BIGINT) FROM records WHERE home = $1 AND zone = $2 AND name = $3",
                zone.home,
                zone.id, name))
    }

    /// As `find`, and nobody else can change the record until this transaction ends.
    package func claim(_ name: Text, in zone: ZoneKey) throws -> RecordRow? {
        if let known = known?.recall(name, in: zone) { return known.row }
        return try connection.first(Self.byName.locking(.forChange), zone.home, zone.id, name, read: RecordRow.init)
    }

    package func claim(id: Int64, in home: Home) throws -> RecordRow? {
        if let row = known?.row(id: id, in: home) { return row }
        let select: SQL = "SELECT id, type, share, has_secrets, record FROM records WHERE home = $1 AND id = $2"
        return try connection.first(select.locking(.forChange), home, id, read: RecordRow.init)
    }

    /// As `find`, and nobody can delete the record until this transaction ends. Others can still change it.
    package func pin(_ name: Text, in zone: ZoneKey) throws -> RecordRow? {
        if let row = known?.recall(name, in: zone)?.row { return row }
        return try connection.first(
            Self.byName.locking(.againstDeletion), zone.home, zone.id, name, read: RecordRow.init)
    }

    /// Claims the records without reading them. It goes by name, so that two batches of the same records wait for each
    /// other and do not deadlock.
    package func claimInOrder(_ names: Set<Text>, in zone: ZoneKey) throws {
        guard connection.needsLocks else { return }
        let select: SQL = "SELECT 1 FROM records WHERE home = $1 AND zone = $2 AND name = $3"
        for name in names.filter({ [known] in known?.has($0, in: zone) != true }).sorted() {
            try connection.run(select.locking(.forChange), zone.home, zone.id, name)
        }
    }

    /// Waits for every transaction that has pinned the record.
    package func waitForPins(on id: Int64, in home: Home) throws {
        let select: SQL = "SELECT 1 FROM records WHERE home = $1 AND id = $2"
        try connection.run(select.locking(.exclusive), home, id)
    }

    /// Returns the new row's `id`.
    package func add(_ name: Text, type: String, share: Text?, hasSecrets: Bool, bytes: Bytes, in zone: ZoneKey) throws
        -> Int64
    {
        guard let known else {
            return try connection.insert(
                "INSERT INTO records (home, zone, name, type, share, has_secrets, record) VALUES ($1, $2, $3, $4, $5, $6, $7)",
                zone.home, zone.id, name, type, share, hasSecrets, bytes)
        }
        let id = try known.takeID()
        try connection.run(Self.insertion, zone.home, id, zone.id, name, type, share, hasSecrets, bytes)
        known.didAdd(RecordRow(id: id, type: type, share: share, hasSecrets: hasSecrets, bytes: bytes), name, in: zone)
        return id
    }

    package func update(id: Int64, share: Text?, hasSecrets: Bool, bytes: Bytes, in home: Home) throws {
        try connection.run(Self.update, home, id, share, hasSecrets, bytes)
        known?.didChange(id: id, in: home) {
            RecordRow(id: id, type: $0.type, share: share, hasSecrets: hasSecrets, bytes: bytes)
        }
    }

    package func remove(id: Int64, in home: Home) throws {
        try connection.run(Self.deletion, home, id)
        known?.didChange(id: id, in: home) { _ in nil }
    }

    private var known: KnownRecords? { KnownRecords(connection) }

    // MARK: The records under a share

    /// Oldest first.
    package func all(under share: Text, in zone: ZoneKey) throws -> [(name: Text, type: String)] {
        try connection.all(
            "SELECT name, type FROM records WHERE home = $1 AND zone = $2 AND share = $3 ORDER BY id", zone.home,
            zone.id, share
        ) {
            ($0.text(0), $0.string(1))
        }
    }

    /// How many there are, counted up to `limit`, and the stored size of those without their files.
    package func measure(under share: Text, in zone: ZoneKey, limit: Int) throws -> (count: Int, bytes: Int64) {
        try connection.first(
            """
            SELECT count(*), CAST(coalesce(sum(size), 0) AS BIGINT) FROM (
                SELECT length(record) AS size FROM records WHERE home = $1 AND zone = $2 AND share = $3 LIMIT $4
            ) AS members
            """, zone.home, zone.id, share, limit
        ) { (Int($0.integer(0)), $0.integer(1)) } ?? (0, 0)
    }

    package func put(_ name: Text, under share: Text?, in zone: ZoneKey) throws {
        try connection.run(
            "UPDATE records SET share = $4 WHERE home = $1 AND zone = $2 AND name = $3", zone.home, zone.id, name, share
        )
    }

    // MARK: Whole zones and tenants

    package func someIDs(in zone: ZoneKey, limit: Int) throws -> [Int64] {
        try connection.all("SELECT id FROM records WHERE home = $1 AND zone = $2 LIMIT $3", zone.home, zone.id, limit) {
            $0.integer(0)
        }
    }

    /// Visits a zone's records that are no newer than `newest`, by name, until `visit` returns false.
    package func scan(
        _ zone: ZoneKey, after name: Text, upTo newest: Int64 = .max, while visit: (Record) throws -> Bool
    ) throws {
        try connection.scan(
            "SELECT id, record, name FROM records WHERE home = $1 AND zone = $2 AND name > $3 ORDER BY name", zone.home,
            zone.id, name, resumingAt: 3, with: { $0.text(2) },
            while: { try $0.integer(0) > newest || visit(Record(wire: $0.bytes(1))) })
    }

    /// At least the `id` of every record in the home and in its tenant's public one, and below that of any later record.
    package func newestID(inPublicAnd home: Home) throws -> Int64 {
        let select = SQL(
            sqlite: "SELECT max(id) FROM records",
            postgres:
                "SELECT greatest((SELECT max(id) FROM records WHERE home = $1), (SELECT max(id) FROM records WHERE home = $2))"
        )
        return try connection.integer(select, home, Home.public(of: home.tenant))
    }

    /// Visits the records of those two homes that are newer than `id`, oldest first, until `visit` returns false.
    package func scan(
        newerThan id: Int64, inPublicAnd home: Home, while visit: (RecordRow, _ zone: Int64) throws -> Bool
    ) throws {
        // The plus keeps SQLite to the order of IDs, where it would read both homes whole and sort them.
        let select = SQL(
            sqlite:
                "SELECT id, type, share, has_secrets, record, zone FROM records WHERE +home IN ($1, $2) AND id > $3 ORDER BY id",
            postgres: """
                (SELECT id, type, share, has_secrets, record, zone FROM records WHERE home = $1 AND id > $3 ORDER BY id)
                UNION ALL
                (SELECT id, type, share, has_secrets, record, zone FROM records WHERE home = $2 AND id > $3 ORDER BY id)
                ORDER BY id
                """)
        try connection.scan(select, home, Home.public(of: home.tenant), id) {
            try visit(RecordRow(row: $0), $0.integer(5))
        }
    }

    /// Those in zones that have not been deleted.
    package func count(in tenant: Int64, notOfType type: String) throws -> Int64 {
        try connection.integer(
            """
            SELECT count(*) FROM zones z CROSS JOIN records r
            WHERE z.home BETWEEN $1 AND $2 AND z.is_deleted = 0 AND r.home = z.home AND r.zone = z.id AND r.type <> $3
            """, Home.public(of: tenant), Home.last(of: tenant), type)
    }

    // MARK: For `virga check`

    package func countAll() throws -> Int64 { try connection.integer("SELECT count(*) FROM records") }

    package func countWithoutTenant() throws -> Int64 {
        try connection.integer("SELECT count(*) FROM records WHERE (home >> 32) NOT IN (SELECT id FROM tenants)")
    }

    package func findPlaced(id: Int64, in home: Home) throws -> PlacedRecord? {
        try connection.first(
            """
            SELECT r.id, r.type, r.share, r.has_secrets, r.record, r.name, r.home, r.zone, z.name, z.owner, z.is_deleted
            FROM records r LEFT JOIN zones z ON z.home = r.home AND z.id = r.zone WHERE r.home = $1 AND r.id = $2
            """, home, id, read: PlacedRecord.init)
    }

    package func visitAll(in tenant: Int64, _ visit: (PlacedRecord) throws -> Void) throws {
        try connection.scan(
            """
            SELECT r.id, r.type, r.share, r.has_secrets, r.record, r.name, r.home, r.zone, z.name, z.owner, z.is_deleted
            FROM records r LEFT JOIN zones z ON z.home = r.home AND z.id = r.zone WHERE r.home BETWEEN $1 AND $2
            """, Home.public(of: tenant), Home.last(of: tenant)
        ) { row in
            try visit(PlacedRecord(columns: row))
            return true
        }
    }
}

extension SQLConnection {
    package var records: RecordTable { RecordTable(connection: self) }
}
