import Synchronization
import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSystem
import VirgaWire

/// The changes that the journals hold, each in the home that its write changed.
///
/// `sequence` runs through all tenants without a gap, in the order in which entries became visible. On PostgreSQL that is
/// not the order of `id`, so an entry commits without one and is numbered afterwards.
///
/// An entry of `kind` 0 is a nudge: it is no change to a record, and its `journal` is a topic whose live queries are to
/// check their rights.
package struct JournalEntryTable {
    package static let definition = TableDefinition(
        "journal_entries",
        columns: [
            .id, .integer("home"), .integer("kind"), .integer("journal"), .integer("sequence").optional,
            .integer("written_at"), .integer("zone"), .blob("name"), .blob("old_share").optional,
            .blob("new_share").optional, .blob("old_record").optional, .blob("new_record").optional,
        ], key: ["home", "id"],
        indexes: [
            .index("journal_entries_by_journal", "home, journal, sequence"),
            .index("journal_entries_in_order", "sequence", where: "sequence IS NOT NULL"),
            .index("unnumbered_journal_entries", "id", where: "sequence IS NULL"),
            .index("journal_entries_by_age", "kind, written_at"),
        ])

    private static let nudgeKind = 0
    private static let numberedAtOnce = 1000
    private static let lastWrite = Atomic(Int64.min)

    let connection: SQLConnection

    /// A record as it was stored, before or after a change.
    package struct Version: Sendable {
        package let bytes: Bytes
        package let share: Text?

        package init(bytes: Bytes, share: Text?) { (self.bytes, self.share) = (bytes, share) }
    }

    /// One change, as a scan finds it. It is valid only during the visit.
    package struct Entry {
        fileprivate let row: SQLRow

        package var id: Int64 { row.integer(0) }
        package var sequence: Int64 { row.integer(1) }
        package var zone: ZoneKey { row.zoneKey(2) }
        package var name: Text { row.text(4) }
        package var old: Version? { row.isNull(7) ? nil : Version(bytes: row.bytes(7), share: row.optionalText(5)) }
        package var new: Version? { row.isNull(8) ? nil : Version(bytes: row.bytes(8), share: row.optionalText(6)) }
    }

    /// Whether a write that this process has just ended may have left an entry. It spares other writes any further work.
    package static var wasWrittenLately: Bool {
        lastWrite.load(ordering: .relaxed) > Clock.uptimeMilliseconds - 15_000
    }

    // MARK: Writing

    private static let insertion = RowWrite(
        """
        INSERT INTO journal_entries
            (home, kind, journal, written_at, zone, name, old_share, new_share, old_record, new_record)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
        """, of: definition,
        binding: [
            "home", "kind", "journal", "written_at", "zone", "name", "old_share", "new_share", "old_record",
            "new_record",
        ], keyCount: 0)

    package func add(
        _ name: Text, from old: Version?, to new: Version?, in zone: ZoneKey, journal: Int64, kind: JournalKey.Kind
    ) throws {
        try connection.run(
            Self.insertion, zone.home, kind.rawValue, journal, Clock.now, zone.id, name, old?.share, new?.share,
            old?.bytes,
            new?.bytes)
        try didAdd()
    }

    /// Has the live queries of one user, or with `nil` of everybody, check at once what they may read.
    package func nudge(_ user: Text?, of catalog: Catalog) throws {
        guard catalog.journals.keys.contains(where: { $0.kind != .feed }) else { return }
        try connection.run(
            "INSERT INTO journal_entries (home, kind, journal, written_at, zone, name) VALUES ($1, $2, $3, $4, 0, $5)",
            Home(of: user ?? ZoneID.publicOwner, tenant: catalog.id), Self.nudgeKind,
            LiveTopics.access(of: user, tenant: catalog.id), Clock.now, Text("nudge"))
        try didAdd()
    }

    /// SQLite has one writer, so there the order of the commits is known already.
    private func didAdd() throws {
        Self.lastWrite.store(Clock.uptimeMilliseconds, ordering: .relaxed)
        if !connection.needsLocks { _ = try number() }
    }

    package func hasUnnumbered() throws -> Bool {
        try connection.exists("SELECT 1 FROM journal_entries WHERE sequence IS NULL ORDER BY id LIMIT 1")
    }

    /// Gives the next sequences to entries that have none. Returns whether there may be more.
    ///
    /// Two writes of one record wait for each other, so their entries' IDs are in the right order.
    package func number() throws -> Bool {
        try connection.lock(.job("numbering"), .exclusive)
        let entries = try connection.all(
            "SELECT home, id FROM journal_entries WHERE sequence IS NULL ORDER BY id LIMIT $1", Self.numberedAtOnce
        ) { (home: $0.home(0), id: $0.integer(1)) }
        guard !entries.isEmpty else { return false }
        var sequence = try connection.journalEnd.enterPresentEpoch()
        for entry in entries {
            sequence += 1
            try connection.run(
                "UPDATE journal_entries SET sequence = $3 WHERE home = $1 AND id = $2", entry.home, entry.id, sequence)
        }
        try connection.journalEnd.set(sequence)
        return entries.count == Self.numberedAtOnce
    }

    /// Forgets old entries of one kind, or with `nil` old nudges, in any tenant. Returns false if there were none.
    package func forget(_ kind: JournalKey.Kind?, before time: Int64, limit: Int) throws -> Bool {
        let old = try connection.all(
            """
            SELECT home, id, journal, sequence, coalesce(length(old_record), 0) + coalesce(length(new_record), 0)
            FROM journal_entries
            WHERE kind = $1 AND written_at < $2 AND sequence IS NOT NULL ORDER BY written_at LIMIT $3
            """, kind?.rawValue ?? Self.nudgeKind, time, limit
        ) {
            (home: $0.home(0), id: $0.integer(1), journal: $0.integer(2), sequence: $0.integer(3), size: $0.integer(4))
        }
        var floors: [Int64: (tenant: Int64, sequence: Int64)] = [:]
        // Deleting a large record takes as long as its pages are many.
        var room = Int64(Limits.liveEventBytes)
        for entry in old where room > 0 {
            room -= entry.size
            try connection.run("DELETE FROM journal_entries WHERE home = $1 AND id = $2", entry.home, entry.id)
            floors[entry.journal] = (entry.home.tenant, max(entry.sequence, floors[entry.journal]?.sequence ?? 0))
        }
        for (journal, floor) in floors where kind != nil {
            try connection.journals.raiseFloor(of: journal, to: floor.sequence, tenant: floor.tenant)
        }
        return !old.isEmpty
    }

    // MARK: Reading

    /// Visits one journal's entries in one home that come after `sequence`, in order, until `visit` returns false.
    package func scan(_ journal: Int64, in home: Home, after sequence: Int64, while visit: (Entry) throws -> Bool)
        throws
    {
        try connection.scan(
            """
            SELECT id, sequence, home, zone, name, old_share, new_share, old_record, new_record FROM journal_entries
            WHERE home = $1 AND journal = $2 AND sequence > $3 ORDER BY sequence
            """, home, journal, sequence, resumingAt: 3, with: { $0.integer(1) }, while: { try visit(Entry(row: $0)) })
    }

    /// The same for those that have no sequence yet, which will come after all the others.
    package func scanUnnumbered(_ journal: Int64, in home: Home, while visit: (Entry) throws -> Bool) throws {
        try connection.scan(
            """
            SELECT id, sequence, home, zone, name, old_share, new_share, old_record, new_record FROM journal_entries
            WHERE home = $1 AND journal = $2 AND sequence IS NULL ORDER BY id
            """, home, journal
        ) { try visit(Entry(row: $0)) }
    }

    /// The entries that had no sequence yet when the last one was `end`. On Citus a worker's snapshot can be later than
    /// that, and show some of them numbered.
    func unnumbered(_ journal: Int64, in home: Home, asOf end: Int64, limit: Int) throws -> [(
        id: Int64, writtenAt: Int64
    )] {
        try connection.all(
            """
            SELECT id, written_at FROM journal_entries WHERE home = $1 AND journal = $2 AND sequence IS NULL
            UNION ALL SELECT id, written_at FROM journal_entries WHERE home = $1 AND journal = $2 AND sequence > $3
            LIMIT $4
            """, home, journal, end, limit
        ) { ($0.integer(0), $0.integer(1)) }
    }

    func entries(withIDs ids: ClosedRange<Int64>, in home: Home) throws -> [(id: Int64, writtenAt: Int64)] {
        try connection.all(
            "SELECT id, written_at FROM journal_entries WHERE home = $1 AND id BETWEEN $2 AND $3", home, ids.lowerBound,
            ids.upperBound
        ) { ($0.integer(0), $0.integer(1)) }
    }

    /// The journal's last entry in the home, up to `sequence`.
    func last(_ journal: Int64, in home: Home, through sequence: Int64) throws -> JournalWitness? {
        try connection.first(
            """
            SELECT sequence, written_at FROM journal_entries WHERE home = $1 AND journal = $2 AND sequence <= $3
            ORDER BY sequence DESC LIMIT 1
            """, home, journal, sequence
        ) { JournalWitness(home: home.number, sequence: $0.integer(0), writtenAt: $0.integer(1)) }
    }

    /// The topics of the next entries of all tenants, and the last one's sequence. `nil` if the very next is gone.
    package func topics(after start: Int64, limit: Int) throws -> (topics: Set<Int64>, sequence: Int64)? {
        var (topics, sequence, size) = (Set<Int64>(), start, 0)
        try connection.scan(
            """
            SELECT sequence, home, kind, journal, old_record, new_record FROM journal_entries
            WHERE sequence > $1 ORDER BY sequence LIMIT $2
            """, start, limit
        ) { row in
            guard row.integer(0) == sequence + 1 else { return false }
            sequence += 1
            let kind = Int(row.integer(2))
            if kind == Self.nudgeKind { topics.insert(row.integer(3)) }
            guard kind != JournalKey.Kind.feed.rawValue else { return true }
            let stream = LiveTopics.stream(ofJournal: row.integer(3), home: row.integer(1))
            for column in [4, 5] as [Int32] where !row.isNull(column) {
                let bytes = row.bytes(column)
                size += bytes.count
                topics.formUnion(LiveTopics.all(of: try Record(wire: bytes), in: stream))
            }
            return size < Limits.liveEventBytes
        }
        return sequence == start ? nil : (topics, sequence)
    }
}

extension SQLConnection {
    package var journalEntries: JournalEntryTable { JournalEntryTable(connection: self) }
}
