import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Finds the rows that no record accounts for.
extension TenantCheck {
    /// The indexes whose entries cannot be judged: those on their way out, those in other words, and those that lag.
    func skippedIndexes() throws -> [Int64] {
        let lagging = try connection.indexBacklog.types(in: catalog.id).flatMap(catalog.indexes)
        return try connection.indexes.retired(in: catalog.id)
            + lagging.filter { $0.mayLag && !$0.hasForeignWords }.map(\.id)
            + catalog.indexesByType.values.joined().filter(\.hasForeignWords).map(\.id)
    }

    func findStrayEntries() throws {
        let skipped = try skippedIndexes().map(StoredIndex.keyPrefix(id:))
        let indexes = catalog.indexesByType.flatMap { type, indexes in
            indexes.map { (type: type, index: $0, prefix: $0.keyPrefix) }
        }
        try connection.indexEntries.visitAll(in: catalog.id) { place, id in
            let key = place.key
            guard !skipped.contains(where: { key.starts(with: $0) }) else { return }
            guard let (type, index, _) = indexes.first(where: { key.starts(with: $0.prefix) }) else {
                return report(.index, "the entry \(Hex.encode(key)) belongs to no index")
            }
            try checkRow(.index, "the index \(type)(\(index.definition)) has an entry", ofRecord: id, in: place.home) {
                record, zone in
                record.type == type && index.keys(for: record, inZone: zone.id).contains(key)
            }
        }
    }

    func findStrayLinks() throws {
        try connection.links.visitAll(in: catalog.id) { linkZone, target, kind, source in
            let link = kind.map { Link(target: target, kind: $0) }
            try checkRow(.link, "there is a link to \(target.quoted)", ofRecord: source, in: linkZone.home) {
                record, zone in
                zone == linkZone && link.map(record.links.contains) == true
            }
        }
    }

    func findStrayBlobReferences() throws {
        try connection.blobReferences.visitAll(in: catalog.id) { home, digest, id in
            try checkRow(
                .blobReference, "there is a reference to the blob \(Hex.encode(digest))", ofRecord: id, in: home
            ) { record, _ in
                record.assets.contains { $0.digest == digest }
            }
        }
    }

    /// A record that cannot be decoded has been reported already, and says nothing about its rows.
    private func checkRow(
        _ kind: Findings.Kind, _ row: String, ofRecord id: Int64, in home: Home, follows: (Record, ZoneKey) -> Bool
    ) throws {
        guard let subject = try subject(id: id, in: home) else {
            return report(kind, "\(row) for a record that is gone (\(id))")
        }
        guard let record = subject.record, !follows(record, subject.zoneKey) else { return }
        report(kind, "\(row) that \(subject.label) does not call for")
    }
}
