import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Fills a new index from the records that were there before it. Writes keep it up to date meanwhile.
struct IndexBuilder {
    /// Of one step, as `WriteWork` counts.
    static let step = 1000
    /// A build waits while it has this much in the backlog.
    private static let mostQueued = (count: 2000, bytes: 4 << 20)

    let connection: SQLConnection
    let catalog: Catalog

    /// Takes one step of a build in the background. Returns false if it has to wait for the backlog.
    func continueBuilding(_ id: Int64) throws -> Bool {
        if catalog.indexesByType.values.joined().contains(where: { $0.id == id && $0.mayLag }) {
            let queued = try connection.indexBacklog.measure(building: id, tenant: catalog.id)
            guard queued.count < Self.mostQueued.count, queued.bytes < Self.mostQueued.bytes else { return false }
        }
        var allowance = Self.step
        _ = try advance(id, within: &allowance)
        return true
    }

    /// Indexes the next records, and takes the work from `allowance`. Returns true when the index is ready.
    func advance(_ id: Int64, within allowance: inout Int) throws -> Bool {
        guard let progress = try connection.indexes.building(id, tenant: catalog.id),
            let index = catalog.indexes(of: progress.type).first(where: { $0.id == id }),
            let source = creationIndex(of: progress.type)
        else { return true }
        try index.requireWritable()
        let page = try connection.indexEntries.page(
            of: source.id, from: progress.cursor, limit: max(allowance, 0) / WriteWork.ofOperation)
        var next = page.next
        let entries = DerivedRows.Allowance()
        for entry in page.entries {
            guard allowance > 0 else {
                next = entry.place
                break
            }
            // Claimed, or a write could replace the values before their entries are there for it to remove.
            guard let stored = try connection.records.claim(id: entry.record, in: entry.place.home).map(DecodedRow.init)
            else { continue }
            let zone = ZoneKey(home: entry.place.home, id: entry.zone)
            try DerivedRows(connection: connection, catalog: catalog, zone: zone, allowance: entries).add(
                stored, to: index)
            allowance -= WriteWork.ofOperation + WriteWork.of(stored.record, bytes: stored.row.bytes.count)
        }
        if let next {
            try connection.indexes.setCursor(of: id, to: next, tenant: catalog.id)
            return false
        }
        try SchemaWriter.restamp(catalog, in: connection)
        try connection.indexes.setState(of: id, to: .ready, tenant: catalog.id)
        for old in index.predecessors { try connection.indexes.setState(of: old.id, to: .dropped, tenant: catalog.id) }
        // Recounts wait for indexes.
        Housekeeping.noteWork()
        return true
    }

    /// The part of the type's records that the build has passed.
    func progress(of index: StoredIndex, type: String) throws -> Double {
        guard let cursor = try connection.indexes.building(index.id, tenant: catalog.id)?.cursor,
            let source = creationIndex(of: type)
        else { return 1 }
        let passed = try connection.indexEntries.count(of: source.id, before: cursor)
        return Double(passed) / Double(max(try connection.indexEntries.count(of: source.id, tenant: catalog.id), 1))
    }

    /// It has every record of the type, so any other index is built from it.
    private func creationIndex(of type: String) -> StoredIndex? {
        catalog.indexes(of: type).first { $0.definition == .creationOrder }
    }
}
