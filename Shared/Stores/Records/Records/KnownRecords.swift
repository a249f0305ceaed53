import VirgaBasics
import VirgaDomain
import VirgaSQL

/// The records that a transaction on PostgreSQL has read ahead, as `RecordTable` has changed them since, and the IDs that it
/// has taken for new ones. A write has claimed each of them.
struct KnownRecords {
    struct Entry {
        /// `nil` if there is no such record.
        let row: RecordRow?
        /// False where another transaction may create the record at any moment.
        var staysTrue = true
    }

    private struct Name: Hashable {
        let zone: ZoneKey
        let name: Text
    }

    private struct IDs {
        var unused: ArraySlice<Int64> = []
        var nextCount = 1
    }

    /// The most that is read ahead. A record with more than its part of that is read when it is needed.
    private static let bytes = 8 << 20

    private static let entries = Memory<Name, Entry>.Kind(of: RecordTable.definition)
    private static let names = Memory<Int64, Name>.Kind(of: RecordTable.definition)
    /// It has the one key `true`.
    private static let ids = Memory<Bool, IDs>.Kind()

    private static let select = SQL(
        unsafeText: """
            SELECT id, type, share, has_secrets, CASE WHEN length(record) <= $5 THEN record END FROM records
            WHERE home = $1 AND zone = \(ZoneTable.idAtAddress) AND name = $4
            """)
    private static let nextIDs: SQL = """
        SELECT nextval(name) FROM CAST(pg_get_serial_sequence('records', 'id') AS regclass) AS name, generate_series(1, $1)
        """

    private let connection: SQLConnection
    private let entries: Memory<Name, Entry>

    init?(_ connection: SQLConnection) {
        guard let entries = connection.memory(Self.entries) else { return nil }
        (self.connection, self.entries) = (connection, entries)
    }

    /// Their zones must be read ahead first. A write claims them in the order given.
    func readAhead(_ wanted: [(zone: ZoneTable.Address, name: Text)], _ ahead: ReadAhead) throws {
        let (isWrite, largest) = (connection.needsLocks, Self.bytes / max(wanted.count, 1))
        let lists: [[any SQLBindable]] = wanted.map {
            [$0.zone.home, $0.zone.id.owner, $0.zone.id.name, $0.name, largest]
        }
        try ahead.first(isWrite ? Self.select.locking(.forChange) : Self.select, forEach: lists) { index, row in
            let (address, name) = wanted[index]
            guard let zone = connection.zones.knownKey(at: address) else { return }
            guard let row else {
                // A write holds any other zone as a whole.
                let staysTrue = !isWrite || address.id.owner != ZoneID.publicOwner
                entries[Name(zone: zone, name: name)] = Entry(row: nil, staysTrue: staysTrue)
                return
            }
            if !row.isNull(4) { keep(RecordRow(row: row), as: Name(zone: zone, name: name)) }
        }
    }

    func has(_ name: Text, in zone: ZoneKey) -> Bool { peek(name, in: zone) != nil }

    /// For an estimate, since it may no longer be true.
    func peek(_ name: Text, in zone: ZoneKey) -> Entry? { entries[Name(zone: zone, name: name)] }

    /// What may have changed is told only once, so that whoever takes a lock and looks again sees the table.
    func recall(_ name: Text, in zone: ZoneKey) -> Entry? {
        let key = Name(zone: zone, name: name)
        guard let entry = entries[key] else { return nil }
        if !entry.staysTrue { entries[key] = nil }
        return entry
    }

    func row(id: Int64, in home: Home) -> RecordRow? { name(of: id, in: home).flatMap { entries[$0]?.row } }

    func didAdd(_ row: RecordRow, _ name: Text, in zone: ZoneKey) {
        if has(name, in: zone) { keep(row, as: Name(zone: zone, name: name)) }
    }

    func didChange(id: Int64, in home: Home, to changed: (RecordRow) -> RecordRow?) {
        guard let name = name(of: id, in: home), let row = entries[name]?.row else { return }
        entries[name] = changed(row).map { Entry(row: $0) }
    }

    func reserveIDs(_ count: Int, _ ahead: ReadAhead) throws {
        guard count > 0 else { return }
        let memory = connection.memory(Self.ids)
        memory?[true] = IDs()
        try ahead.all(Self.nextIDs, count) { memory?[true]?.unused.append($0.integer(0)) }
    }

    /// A transaction that keeps adding records takes more and more IDs at a time.
    func takeID() throws -> Int64 {
        let memory = connection.memory(Self.ids)
        if let id = memory?[true]?.unused.popFirst() { return id }
        let count = memory?[true]?.nextCount ?? 1
        let fresh = try connection.all(Self.nextIDs, count) { $0.integer(0) }
        guard let id = fresh.first else { throw VirgaError.serverFault }
        memory?[true] = IDs(unused: fresh.dropFirst(), nextCount: min(2 * count, 256))
        return id
    }

    private func keep(_ row: RecordRow, as name: Name) {
        entries[name] = Entry(row: row)
        connection.memory(Self.names)?[row.id] = name
    }

    private func name(of id: Int64, in home: Home) -> Name? {
        guard let name = connection.memory(Self.names)?[id], name.zone.home == home, entries[name]?.row?.id == id else {
            return nil
        }
        return name
    }
}
