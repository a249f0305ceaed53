import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaWire

/// Records may come in any order: no target, parent, root or share has to exist yet.
extension Importer {
    func store(_ imported: ImportedRecord, with writer: inout ZoneWriter) throws -> ImportResult {
        let old = try writer.existing(imported.name)
        try old?.record.checkType(imported.type)
        var (type, record) = try draft(of: imported, replacing: old?.record, with: &writer)
        try writer.settleSharing(of: &record, as: imported, replacing: old)
        if let old { record = try writer.withCounts(record, replacing: old.record) }
        var skips = try limitSharing(of: &record, replacing: old?.record, in: writer.zone.id)
        if let old {
            func differs() throws -> Bool {
                try settings.cipher.opened(record).wire != settings.cipher.opened(old.record).wire
            }
            if try differs(), !allows(.overwriteNewer),
                ImportRules.isNewer(old.record, than: imported, undatedTag: Self.undatedTag)
            {
                let skip = ImportSkip(.overwriteNewer, "the record \(record.name.quoted) here may be newer")
                guard record.sharing != old.record.sharing else { throw skip }
                // Only the participants are restored.
                let sharing = record.sharing
                record = writer.touched(old.record)
                record.sharing = sharing
                skips.append(skip)
            }
            guard try differs() else {
                return ImportResult(outcome: skips.isEmpty ? .unchanged : .skipped, skips: skips)
            }
            if imported.modified == nil {
                record.modified = ImportedRecord.undatedStamp(after: old.record.modified, now: writer.timestamp)
            }
        }
        record.changeTag =
            ImportRules.tag(for: record, from: imported, replacing: old?.record, undatedTag: Self.undatedTag)
            ?? ZoneWriter.newChangeTag()
        let bytes = record.wire
        try writer.check(
            RecordDraft(
                record, encodedSize: bytes.count, replacing: old?.record, of: type, in: writer.zone.id, by: view.access,
                limits: catalog.limits))
        if let share = record.sharing {
            if old == nil { try writer.attach(share, of: record) }
            _ = try writer.putShare(record, replacing: old)
        } else {
            _ = try writer.putInHierarchy(record, bytes: bytes, replacing: old, parentMayBeAbsent: true)
        }
        let isNew = old.map { ImportRules.isPlaceholder($0.record) } ?? true
        return ImportResult(outcome: isNew ? .created : .updated, skips: skips)
    }

    /// The change tag that marks a record as stored by a row with no date.
    private static func undatedTag(of record: Record) -> String {
        String(SHA256.hex(of: "\(record.modified.timestamp) \(record.name)").prefix(15))
    }

    /// The record as the file would have it, with the stored one's change tag.
    private func draft(of imported: ImportedRecord, replacing old: Record?, with writer: inout ZoneWriter) throws
        -> (RecordType, Record)
    {
        let (type, accepted) = try accept(imported, with: &writer)
        let runner = OperationRunner(view: view, user: Caller.administrator, settings: settings, tagsBeforeBatch: [:])
        let kept = try (imported.keepsOtherFields ? old : nil).map(settings.cipher.opened)?.fields ?? []
        let fields = try accepted.map { $0.keepingExactValue(of: kept) }.map { field in
            request.isDryRun && field.value.kind == .asset
                ? Self.withoutUploads(field, replacing: old) : try runner.prepare(field, of: imported.name, in: writer)
        }
        let wasShareDeleted = try imported.share.map { try wasDeleted(.share($0, in: writer.zone.id)) } ?? false
        return (
            type,
            imported.version(with: fields, replacing: old, now: writer.timestamp, wasShareDeleted: wasShareDeleted)
        )
    }

    /// Keeps a share from letting in anyone who has been put out. Returns what it left out.
    private func limitSharing(of record: inout Record, replacing old: Record?, in zone: ZoneID) throws -> [ImportSkip] {
        guard let file = record.sharing else { return [] }
        let name = record.name.quoted
        if old == nil {
            try revive(.share(record.name, in: zone), by: .restoreParticipants, reason: "the share \(name) was deleted")
        }
        let (share, skips) = try ImportRules.limited(
            file, named: record.name, over: old?.sharing, overrides: request.overrides
        ) { try wasDeleted(.account($0)) }
        record.sharing = share
        return skips
    }

    /// A dry run uploads nothing, and knows each asset by its checksum alone.
    private static func withoutUploads(_ field: Field, replacing old: Record?) -> Field {
        var field = field
        field.value = field.value.mapScalars { value in
            guard case .asset(let asset) = value else { return value }
            let checksum = asset.receipt.flatMap { Base64.decode($0.string) } ?? []
            return .asset(
                old?.assets.first { $0.fileChecksum == checksum } ?? Asset(digest: SHA256.digest(of: checksum), size: 0)
            )
        }
        return field
    }

    /// The record's type and fields under the schema, which development extends to suit.
    private func accept(_ imported: ImportedRecord, with writer: inout ZoneWriter) throws -> (RecordType, [Field]) {
        let environment = imported.ignoresSchema ? .development : catalog.tenant.environment
        let rules = SchemaRules(
            tenant: Tenant(container: catalog.tenant.container, environment: environment),
            scope: writer.zone.id.ownersScope, isStrict: catalog.isStrict, typeCount: catalog.schema.types.count)
        let declared = catalog.type(named: imported.type)
        if declared == nil || imported.ignoresSchema { try rules.checkCanLearn(type: imported.type) }
        var type = RecordType(named: imported.type, declared: imported.ignoresSchema ? nil : declared)
        var fields: [Field] = []
        for var write in imported.fields {
            // A reply tags each number of a NUMBER field by itself, so the first says nothing of the others.
            if type.field(write.name) == nil, write.value?.kind?.isNumeric == true { write.isTagged = false }
            fields.removeAll { $0.name == write.name }
            if let field = try rules.accept(write, into: &type) { fields.append(field) }
        }
        if imported.ignoresSchema {
            guard catalog.tenant.environment == .development else {
                throw VirgaError(.badRequest, "The record does not fit its schema, so only development can take it")
            }
            // Learning a type and removing it leaves its creation index, by which its records are found if it returns.
            if catalog.indexes(of: type.name).isEmpty {
                let learnt = try SchemaWriter(writer).learn(.learnt(type.name))
                writer.catalog = try SchemaWriter(catalog: learnt, connection: connection).store(catalog.schema)
            }
            return (declared ?? type, fields)
        }
        if type.fields.count != declared?.fields.count {
            _ = try SchemaWriter(writer).learn(type)
            writer.catalog = try DatabaseView(view.caller, in: connection).catalog
        }
        return (type, fields)
    }
}

extension ZoneWriter {
    /// Gives a share its participants and its link, or a root its share.
    fileprivate func settleSharing(of record: inout Record, as imported: ImportedRecord, replacing old: DecodedRow?)
        throws
    {
        guard let share = imported.sharing else {
            return record.becomeRoot(ofStored: try imported.share.flatMap(existing)?.record)
        }
        record.sharing = try ImportRules.share(
            share, of: record, replacing: old?.record, in: zone.id, newID: Self.newParticipantID)
        record.shortGUID = record.shortGUID ?? Self.newShortGUID()
    }

    /// Registers a new share's link, and puts its zone, or its root if that has arrived, under it.
    fileprivate mutating func attach(_ share: Share, of record: Record) throws {
        guard try record.shortGUID.flatMap({ try connection.shareLinks.find(Text($0), tenant: catalog.id) }) == nil
        else { throw VirgaError(.exists, "Another share has this shortGUID") }
        let root = try share.root.flatMap(existing)
        try hierarchy.checkImported(
            share, root: root?.stored, isZoneShared: hasShare(named: Share.zoneShareName),
            zoneHasShares: connection.shares.hasAny(in: zone.key))
        if let root {
            var shared = root.record
            shared.becomeRoot(ofStored: record)
            _ = try putInHierarchy(shared, replacing: root)
        } else if share.root == nil {
            jobs.add(ZoneJob(.enclose))
        }
        try register(share: record)
    }
}
