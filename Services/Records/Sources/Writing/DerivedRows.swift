import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// The rows that follow from a record's contents: index entries, links and blob references.
struct DerivedRows {
    /// How many more entries a transaction may write to the indexes that may lag. The rest go to the backlog.
    final class Allowance {
        /// So few cost no more than a row of the backlog.
        private static let few = 4
        private var entries = 1000

        func take(_ count: Int) -> Bool {
            guard count > Self.few else { return true }
            guard count <= entries else { return false }
            entries -= count
            return true
        }
    }

    let connection: SQLConnection
    let catalog: Catalog
    let zone: ZoneKey
    var allowance = Allowance()

    /// Touches only the rows that differ. `bytes` are the records' encodings, where the caller has them.
    func update(id: Int64, from old: Record?, to new: Record?, bytes: (old: Bytes?, new: Bytes?) = (nil, nil)) throws {
        guard let record = new ?? old else { return }
        let home = zone.home
        var lagging: [StoredIndex] = []
        for index in catalog.indexes(of: record.type) {
            try index.requireWritable()
            guard index.isAffected(from: old, to: new) else { continue }
            if index.mayLag { lagging.append(index) } else { try updateEntries(of: id, in: index, from: old, to: new) }
        }
        if try mustQueue(record.name, in: lagging, from: old, to: new) {
            try queue(record, id: id, old: bytes.old ?? old?.wire, new: bytes.new ?? new?.wire)
        } else {
            for index in lagging { try updateEntries(of: id, in: index, from: old, to: new) }
        }
        try apply(from: Array(old?.links ?? []), to: Array(new?.links ?? [])) {
            try connection.links.remove($0, from: id, in: zone)
        } add: {
            try connection.links.add($0, from: id, in: zone)
        }
        try apply(from: old?.assets.map(\.digest) ?? [], to: new?.assets.map(\.digest) ?? []) {
            try connection.blobReferences.remove($0, record: id, in: home)
        } add: {
            try connection.blobReferences.add($0, record: id, in: home)
        }
    }

    /// Gives a new index the entries of a record that was there before it.
    func add(_ stored: DecodedRow, to index: StoredIndex) throws {
        guard index.mayLag, try mustQueue(stored.record.name, in: [index], from: nil, to: stored.record) else {
            return try updateEntries(of: stored.row.id, in: index, from: nil, to: stored.record)
        }
        try queue(stored.record, id: stored.row.id, old: nil, new: stored.row.bytes, onlyIndex: index.id)
    }

    private func updateEntries(of id: Int64, in index: StoredIndex, from old: Record?, to new: Record?) throws {
        let (removed, added) = index.changes(from: old, to: new, inZone: zone.id)
        for key in removed { try connection.indexEntries.remove(key, in: zone.home) }
        for key in added { try connection.indexEntries.add(key, record: id, in: zone.home) }
    }

    private func mustQueue(_ name: Text, in indexes: [StoredIndex], from old: Record?, to new: Record?) throws -> Bool {
        guard !indexes.isEmpty else { return false }
        let count = indexes.reduce(0) {
            $0 + IndexKeys.estimatedCount(for: old, parts: $1.keyParts)
                + IndexKeys.estimatedCount(for: new, parts: $1.keyParts)
        }
        return try !allowance.take(count) || connection.indexBacklog.has(name, in: zone)
    }

    private func queue(_ record: Record, id: Int64, old: Bytes?, new: Bytes?, onlyIndex: Int64? = nil) throws {
        try connection.indexBacklog.add(
            record.name, record: id, old: old, new: new, onlyIndex: onlyIndex,
            to: IndexBacklogTable.Line(zone: zone, type: record.type))
        IndexUpkeep.noteWork()
    }

    private func apply<Item: Hashable>(
        from old: [Item], to new: [Item], remove: (Item) throws -> Void, add: (Item) throws -> Void
    ) throws {
        guard old != new else { return }
        let kept = old.isEmpty || new.isEmpty ? [] : Set(old).intersection(new)
        for item in old where !kept.contains(item) { try remove(item) }
        for item in new where !kept.contains(item) { try add(item) }
    }
}
