import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

/// The writes to records of types with `HISTORY`, each with the version that it ended, in the record's home.
///
/// `writer` wrote that version, and is NULL where there is none. `is_undoable` marks the public writes that nothing has
/// taken back, and that did not themselves take back another.
package struct HistoryTable {
    package static let definition = TableDefinition(
        "history",
        columns: [
            .id, .integer("home"), .integer("zone"), .text("kind"), .blob("name"), .text("type"),
            .integer("created_at"), .blob("creator"), .integer("written_at"), .blob("actor"), .blob("share").optional,
            .blob("writer").optional, .integer("size"), .blob("payer"), .integer("deletion").optional,
            .blob("taken_with").optional, .integer("is_undeleted"), .integer("is_undoable"), .blob("record").optional,
        ],
        key: ["home", "id"],
        indexes: [
            .index("history_by_name", "home, zone, name, id"),
            .index("history_by_age", "(home >> 32), type, written_at"),
            .index("history_by_actor", "home, zone, actor, written_at, id", where: "is_undoable = 1"),
            .index("history_by_deletion", "home, deletion, id", where: "deletion IS NOT NULL"),
            .index("history_of_deleted", "home, zone, type, id", where: "kind = 'delete' AND is_undeleted = 0"),
            .index("history_by_writer", "writer, home", where: "writer IS NOT NULL"),
            .index("history_by_creator", "creator, home, id", where: "writer IS NOT NULL"),
        ])

    let connection: SQLConnection

    /// An entry, and where it is.
    package typealias Placed = (zone: ZoneKey, entry: HistoryEntry)

    // MARK: Writing

    /// Returns the new entry's `id`.
    package func add(_ entry: HistoryEntry, version: (writer: Text, bytes: Bytes)?, isUndoable: Bool, in zone: ZoneKey)
        throws -> Int64
    {
        try connection.insert(
            """
            INSERT INTO history (home, zone, kind, name, type, created_at, creator, written_at, actor, share, writer, size,
                payer, deletion, taken_with, is_undeleted, is_undoable, record)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, 0, $16, $17)
            """, zone.home, zone.id, entry.kind.rawValue, entry.life.name, entry.life.type,
            entry.life.created.timestamp,
            entry.life.created.user, entry.write.timestamp, entry.write.user, entry.share, version?.writer, entry.size,
            entry.payer, entry.deletion, entry.takenWith, isUndoable, version?.bytes)
    }

    /// The deletion and its undelete cancel out, so neither can be undone.
    package func markUndeleted(_ id: Int64, size: Int64, payer: Text, in home: Home) throws {
        try connection.run(
            "UPDATE history SET is_undeleted = 1, is_undoable = 0, size = $3, payer = $4 WHERE home = $1 AND id = $2",
            home, id, size, payer)
    }

    package func markUndone(_ id: Int64, in home: Home) throws {
        try connection.run("UPDATE history SET is_undoable = 0 WHERE home = $1 AND id = $2", home, id)
    }

    /// The entry stays, or an undo would overlook the write.
    package func eraseVersion(_ id: Int64, in home: Home) throws {
        try connection.run(
            "UPDATE history SET writer = NULL, record = NULL, size = 0 WHERE home = $1 AND id = $2", home, id)
    }

    package func remove(_ id: Int64, in home: Home) throws {
        try connection.run("DELETE FROM history WHERE home = $1 AND id = $2", home, id)
    }

    // MARK: One entry

    private static let byID = select("home = $1 AND id = $2")

    package func find(_ id: Int64, in zone: ZoneKey) throws -> HistoryEntry? {
        try connection.first(Self.byID, zone.home, id, read: Self.placed).flatMap { $0.zone == zone ? $0.entry : nil }
    }

    /// Nobody else can change or remove the entry until this transaction ends.
    package func claim(_ id: Int64, in home: Home) throws -> HistoryEntry? {
        try connection.first(Self.byID.locking(.forChange), home, id, read: Self.entry)
    }

    /// The version that the write ended, as it was stored.
    package func version(of entry: HistoryEntry, in home: Home) throws -> RecordRow? {
        try connection.first(
            "SELECT record FROM history WHERE home = $1 AND id = $2 AND record IS NOT NULL", home, entry.id
        ) { RecordRow(id: 0, type: entry.life.type, share: entry.share, hasSecrets: true, bytes: $0.bytes(0)) }
    }

    // MARK: One record

    private static let ofLife = "home = $1 AND zone = $2 AND name = $3 AND created_at = $4 AND creator = $5"
    private static let earlier = select("\(ofLife) AND id < $6 ORDER BY id DESC LIMIT $7")
    // The plus keeps SQLite from the index by actor.
    private static let earlierUndoable = select("\(ofLife) AND id <= $6 AND +is_undoable = 1 ORDER BY id DESC LIMIT $7")
    private static let laterUndoable = select("\(ofLife) AND id > $6 AND +is_undoable = 1 ORDER BY id LIMIT 1")
    private static let byName = select("home = $1 AND zone = $2 AND name = $3 ORDER BY id DESC LIMIT $4")

    /// Newest first.
    package func entries(of life: RecordLife, before id: Int64, limit: Int, in zone: ZoneKey) throws -> [HistoryEntry] {
        try connection.all(
            Self.earlier, zone.home, zone.id, life.name, life.created.timestamp, life.created.user, id, limit,
            read: Self.entry)
    }

    /// Of every record that has had the name, newest first.
    package func entries(named name: Text, limit: Int, in zone: ZoneKey) throws -> [HistoryEntry] {
        try connection.all(Self.byName, zone.home, zone.id, name, limit, read: Self.entry)
    }

    /// This entry and those before it for its record, newest first, as far as they can be undone.
    package func undoable(upTo entry: HistoryEntry, limit: Int, in zone: ZoneKey) throws -> [HistoryEntry] {
        try connection.all(
            Self.earlierUndoable, zone.home, zone.id, entry.life.name, entry.life.created.timestamp,
            entry.life.created.user, entry.id, limit, read: Self.entry)
    }

    package func undoable(after entry: HistoryEntry, in zone: ZoneKey) throws -> HistoryEntry? {
        try connection.first(
            Self.laterUndoable, zone.home, zone.id, entry.life.name, entry.life.created.timestamp,
            entry.life.created.user, entry.id, read: Self.entry)
    }

    // MARK: Deletions

    private static let deleted = select(
        "home = $1 AND zone = $2 AND type = $3 AND kind = 'delete' AND is_undeleted = 0 AND id < $4 ORDER BY id DESC LIMIT $5"
    )
    private static let ofDeletion = select("home = $1 AND deletion = $2 AND id > $3 ORDER BY id LIMIT $4")
    // The plus keeps SQLite to the index by name, where a deletion may have taken millions.
    private static let inDeletion = select(
        "home = $1 AND zone = $2 AND name = $3 AND +deletion = $4 ORDER BY id DESC LIMIT 1")

    /// Last deleted first.
    package func deleted(ofType type: String, before id: Int64, limit: Int, in zone: ZoneKey) throws -> [HistoryEntry] {
        try connection.all(Self.deleted, zone.home, zone.id, type, id, limit, read: Self.entry)
    }

    /// In the order in which they went, so each comes after the one that took it.
    package func entries(ofDeletion deletion: Int64, after id: Int64, limit: Int, in home: Home) throws
        -> [HistoryEntry]
    {
        try connection.all(Self.ofDeletion, home, deletion, id, limit, read: Self.entry)
    }

    package func entry(named name: Text, inDeletion deletion: Int64, in zone: ZoneKey) throws -> HistoryEntry? {
        try connection.first(Self.inDeletion, zone.home, zone.id, name, deletion, read: Self.entry)
    }

    // MARK: One user

    private static let byActor = select(
        """
        home = $1 AND zone = $2 AND actor = $3 AND is_undoable = 1 AND written_at >= $4 AND (written_at, id) < ($5, $6)
        ORDER BY written_at DESC, id DESC LIMIT 1
        """)
    private static let byCreator = select(
        "creator = $1 AND home = $2 AND writer IS NOT NULL AND id > $3 ORDER BY id LIMIT $4")

    /// The user's last write before that place that can be undone.
    package func lastWrite(by user: Text, since: Int64, before place: (writtenAt: Int64, id: Int64), in zone: ZoneKey)
        throws -> HistoryEntry?
    {
        try connection.first(Self.byActor, zone.home, zone.id, user, since, place.writtenAt, place.id, read: Self.entry)
    }

    /// The entries that have a version of a record that the user created, oldest first.
    package func versions(createdBy user: Text, after id: Int64, limit: Int, in home: Home) throws -> [Placed] {
        try connection.all(Self.byCreator, user, home, id, limit, read: Self.placed)
    }

    // MARK: For housekeeping

    package typealias Key = (home: Home, id: Int64)

    /// The size of the entry's version without its files, which is found without reading it.
    package func encodedSize(of key: Key) throws -> Int {
        Int(
            try connection.integer(
                "SELECT CAST(coalesce(length(record), 0) AS BIGINT) FROM history WHERE home = $1 AND id = $2", key.home,
                key.id))
    }

    /// Of versions that the user wrote, and of those of their records, in any home. One may come twice.
    package func someKeys(concerning user: Text, tenant: Int64, limit: Int) throws -> [Key] {
        let (first, last) = (Home.public(of: tenant), Home.last(of: tenant))
        return try connection.all(
            "SELECT home, id FROM history WHERE writer = $1 AND home BETWEEN $2 AND $3 LIMIT $4", user, first, last,
            limit, read: Self.key)
            + connection.all(
                "SELECT home, id FROM history WHERE creator = $1 AND writer IS NOT NULL AND home BETWEEN $2 AND $3 LIMIT $4",
                user, first, last, limit, read: Self.key)
    }

    /// Oldest first.
    package func someKeys(ofType type: String, before time: Int64, tenant: Int64, limit: Int) throws -> [Key] {
        try connection.all(
            "SELECT home, id FROM history WHERE (home >> 32) = $1 AND type = $2 AND written_at < $3 ORDER BY written_at LIMIT $4",
            tenant, type, time, limit, read: Self.key)
    }

    package func someKeys(in zone: ZoneKey, limit: Int) throws -> [Key] {
        try connection.all(
            "SELECT home, id FROM history WHERE home = $1 AND zone = $2 LIMIT $3", zone.home, zone.id, limit,
            read: Self.key)
    }

    // MARK: For `virga check`

    private static let ofTenant = select("home BETWEEN $1 AND $2")

    package func visitAll(in tenant: Int64, _ visit: (ZoneKey, HistoryEntry) throws -> Void) throws {
        try connection.scan(Self.ofTenant, Home.public(of: tenant), Home.last(of: tenant)) { row in
            try visit(row.zoneKey(0), Self.entry(row))
            return true
        }
    }

    private static func select(_ condition: String) -> SQL {
        SQL(
            unsafeText: """
                SELECT home, zone, id, kind, name, type, created_at, creator, written_at, actor, share, writer, size, payer,
                    deletion, taken_with, is_undeleted FROM history WHERE \(condition)
                """)
    }

    private static func key(_ row: SQLRow) -> Key { (row.home(0), row.integer(1)) }
    private static func placed(_ row: SQLRow) -> Placed { (row.zoneKey(0), entry(row)) }

    private static func entry(_ row: SQLRow) -> HistoryEntry {
        let life = RecordLife(
            name: row.text(4), type: row.string(5), created: Stamp(timestamp: row.integer(6), user: row.text(7)))
        var entry = HistoryEntry(
            ChangeKind(rawValue: row.string(3)) ?? .update, of: life,
            write: Stamp(timestamp: row.integer(8), user: row.text(9)))
        (entry.id, entry.share, entry.hasVersion) = (row.integer(2), row.optionalText(10), !row.isNull(11))
        (entry.size, entry.payer) = (row.integer(12), row.text(13))
        entry.deletion = row.isNull(14) ? nil : row.integer(14)
        (entry.takenWith, entry.isUndeleted) = (row.optionalText(15), row.bool(16))
        return entry
    }
}

extension SQLConnection {
    package var history: HistoryTable { HistoryTable(connection: self) }
}
