import VirgaAssetStore
import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem

/// Checks one tenant's records against the rows that follow from them, holding one record at a time.
///
/// Each record looks up the rows that it should have. A table with more rows than were found that way has strays,
/// and only then is it read from its own side.
struct TenantCheck {
    /// A record, and where it is.
    struct Subject {
        let row: RecordRow
        let name: Text
        let zoneKey: ZoneKey
        /// `nil` if there is no such zone.
        let zone: ZoneID?
        /// A deleted zone's records wait to be purged, and indexes that were made since do not hold them.
        let isBeingPurged: Bool
        /// `nil` if it cannot be decoded.
        let record: Record?

        var label: String {
            guard let zone, zone.owner != ZoneID.publicOwner else { return "record \(name.quoted)" }
            return "record \(name.quoted) in zone \(zone.name.quoted) of \(zone.owner.quoted)"
        }

        fileprivate init(_ placed: PlacedRecord) {
            (row, name, zoneKey, zone) = (placed.row, placed.name, placed.zoneKey, placed.zone)
            isBeingPurged = placed.isInDeletedZone
            record = try? placed.row.decoded()
        }
    }

    let connection: SQLConnection
    let assets: SQLConnection
    let catalog: Catalog
    let cipher: Cipher?
    let findings: Findings

    func run(afterEachRecord: () -> Void) throws {
        var found: (entries: Int64, links: Int64, references: Int64) = (0, 0, 0)
        var usage = try UsageCheck(self)
        for (type, indexes) in catalog.indexesByType {
            for index in indexes where index.hasForeignWords {
                Console.printError("Skipping the index \(type)(\(index.definition)), which the next start rebuilds")
            }
        }
        let skipped = Set(try skippedIndexes())
        try visitRecords { subject in
            findings.records += 1
            afterEachRecord()
            usage.add(subject)
            guard let record = subject.record else { return report(.record, "\(subject.label) cannot be decoded") }
            checkContents(of: subject, record)
            found.entries += try findEntries(of: subject, record, skipping: skipped)
            found.links += try findLinks(of: subject, record)
            found.references += try findBlobReferences(of: subject, record)
        }
        for index in skipped {
            found.entries += try connection.indexEntries.count(of: index, tenant: catalog.id)
        }
        if try found.entries != connection.indexEntries.count(in: catalog.id) { try findStrayEntries() }
        if try found.links != connection.links.count(in: catalog.id) { try findStrayLinks() }
        if try found.references != connection.blobReferences.count(in: catalog.id) { try findStrayBlobReferences() }
        try checkHistory()
        try usage.finish()
    }

    func report(_ kind: Findings.Kind, _ problem: String) {
        findings.add(kind, in: "\(catalog.tenant.container) \(catalog.tenant.environment.rawValue)", problem)
    }

    func visitRecords(_ visit: (Subject) throws -> Void) throws {
        try connection.records.visitAll(in: catalog.id) { try visit(Subject($0)) }
    }

    func subject(id: Int64, in home: Home) throws -> Subject? {
        try connection.records.findPlaced(id: id, in: home).map(Subject.init)
    }

    private func checkContents(of subject: Subject, _ record: Record) {
        if subject.zone == nil { report(.record, "\(subject.label) is in a zone that does not exist") }
        let hasSecrets = record.fields.contains(where: \.isEncrypted)
        if record.name != subject.name || record.type != subject.row.type || hasSecrets != subject.row.hasSecrets {
            report(.record, "\(subject.label) is filed under another name, type or secrecy than its own")
        }
        if hasSecrets, let cipher, (try? cipher.opened(record)) == nil {
            report(.record, "\(subject.label) has a field that cannot be decrypted")
        }
    }

    private func findEntries(of subject: Subject, _ record: Record, skipping skipped: Set<Int64>) throws -> Int64 {
        var found: Int64 = 0
        let indexes = catalog.indexes(of: record.type)
        if !subject.isBeingPurged, !indexes.contains(where: { $0.definition == .creationOrder }) {
            report(.index, "\(subject.label) is of the type \(record.type), which has no index by creation")
        }
        for index in indexes where !skipped.contains(index.id) {
            let keys = index.keys(for: record, inZone: subject.zoneKey.id)
            let present = try keys.filter { key in
                try connection.indexEntries.contains(key, record: subject.row.id, in: subject.zoneKey.home)
            }.count
            found += Int64(present)
            if present < keys.count, index.isReady, !subject.isBeingPurged {
                report(.index, "\(subject.label) is missing from the index \(record.type)(\(index.definition))")
            }
        }
        return found
    }

    private func findLinks(of subject: Subject, _ record: Record) throws -> Int64 {
        var found: Int64 = 0
        for link in record.links {
            if try connection.links.contains(link, from: subject.row.id, in: subject.zoneKey) {
                found += 1
            } else {
                report(.link, "\(subject.label) lacks its link to \(link.target.quoted)")
            }
        }
        return found
    }

    private func findBlobReferences(of subject: Subject, _ record: Record) throws -> Int64 {
        var found: Int64 = 0
        for (digest, size) in Dictionary(record.assets.map { ($0.digest, $0.size) }, uniquingKeysWith: { $1 }) {
            if try connection.blobReferences.contains(digest, record: subject.row.id, in: subject.zoneKey.home) {
                found += 1
            } else {
                report(.blobReference, "\(subject.label) lacks its reference to the blob \(Hex.encode(digest))")
            }
            if try assets.blobs.find(Blob(container: catalog.tenant.container, digest: digest))?.size != size {
                report(.asset, "\(subject.label) uses the blob \(Hex.encode(digest)), which the asset store lacks")
            }
        }
        return found
    }
}
