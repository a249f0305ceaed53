import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSystem
import VirgaWire

/// What a successful operation did, and what must still hold when its batch ends.
struct AppliedOperation {
    /// `nil` after a deletion.
    var row: RecordRow?
    /// The targets of `VALIDATE` references that it saved, or names that it deleted while such references remain.
    var validatedNames: [Text] = []
    /// Another record of the batch may have been changed on the way, such as a share's root or one with a count.
    var touchedOthers = false
}

/// Carries out one operation for one caller: it reads the record, asks `SaveRules`, and writes the answer.
///
/// If it throws a `VirgaError`, nothing was written.
struct OperationRunner {
    let view: DatabaseView
    let user: Text
    let settings: WriteSettings
    /// A client cannot know the tags that its own batch will give, so it is held to these where there is one.
    let tagsBeforeBatch: [Text: String]

    func run(_ operation: RecordOperation, with writer: inout ZoneWriter) throws -> AppliedOperation {
        if !operation.kind.isDeletion { try writer.catchUp() }
        let old = try writer.existing(operation.name)
        writer.operationsWork +=
            WriteWork.ofOperation + writer.catalog.indexes(of: old?.row.type ?? operation.type ?? "").count
            + (old.map { WriteWork.of($0.record, bytes: $0.row.bytes.count) } ?? 0)
        // In a default zone a batch can only delete other records, so a new tag is another writer's, between two parts.
        let earlierTag = writer.zone.id.isDefault && old != nil ? nil : tagsBeforeBatch[operation.name]
        let change = RequestedChange(
            operation, stored: old?.stored, tagBeforeBatch: earlierTag,
            declaredType: (old?.record.type ?? operation.type).flatMap(writer.catalog.type),
            schema: SchemaRules(
                tenant: view.caller.tenant, scope: view.caller.scope, isStrict: view.catalog.isStrict,
                typeCount: writer.catalog.schema.types.count),
            access: view.access, zoneAccess: writer.zone.access)
        try SaveRules.check(change)
        switch (change.effect, old) {
        case (.save, _):
            return try save(change, over: old, with: &writer)
        case (.delete, let old?):
            try SaveRules.check(deletion: change, against: writer)
            let kept = try writer.undoingOnFailure { try $0.delete(old, by: user) }
            return AppliedOperation(
                validatedNames: kept, touchedOthers: old.record.sharing != nil || writer.catalog.hasCounts)
        case (.leaveShare, let old?):
            try writer.undoingOnFailure { try $0.leaveShare(old, as: user) }
            return AppliedOperation()
        case (.nothing, _), (_, nil):
            return AppliedOperation()
        }
    }

    private func save(_ change: RequestedChange, over old: DecodedRow?, with writer: inout ZoneWriter) throws
        -> AppliedOperation
    {
        let (operation, tenant) = (change.operation, view.catalog.id)
        var type = change.type
        var record = operation.nextVersion(
            of: old?.record, type: type.name, by: Stamp(timestamp: writer.timestamp, user: user),
            changeTag: ZoneWriter.newChangeTag(), newShortGUID: ZoneWriter.newShortGUID)
        for write in operation.fields {
            let field = try change.schema.accept(write, into: &type).map {
                try write.isIncrement
                    ? $0.added(to: record[field: write.name]) : prepare($0, of: record.name, in: writer)
            }
            record.setField(named: write.name, to: field)
        }
        record = try view.access.guardingFields(of: record, over: old?.record, sentIn: operation, type: type)
        let bytes = record.wire
        writer.operationsWork += WriteWork.of(record, bytes: bytes.count)

        let uploads = view.connection.pendingUploads
        let hasFiles = operation.fields.contains { $0.value?.kind == .asset }
        let arrived = hasFiles ? try uploads.claim(among: record.assets, of: user, tenant: tenant) : []
        let prepaid = arrived.reduce(0) { $0 + $1.size }
        var draft = RecordDraft(
            record, encodedSize: bytes.count, replacing: old?.record, of: type, in: writer.zone.id, by: view.access,
            limits: change.schema.limits)
        draft.hold(toQuota: settings.userQuota, oldSize: old?.storedSize ?? 0, prepaid: prepaid)
        try writer.check(draft)

        var applied = AppliedOperation(validatedNames: draft.newLinks.filter { $0.kind == .validate }.map(\.target))
        applied.touchedOthers = !writer.catalog.counts(ofSource: type.name).isEmpty
        func store(with writer: inout ZoneWriter) throws {
            if type.fields.count != change.declaredType?.fields.count {
                writer.catalog = try SchemaWriter(writer).learn(type)
            }
            if type.name == Share.recordType {
                applied.row = try writer.saveShare(
                    record, replacing: old, write: operation.share ?? ShareWrite(),
                    rootTag: operation.share?.root.flatMap { tagsBeforeBatch[$0] })
                applied.touchedOthers = true
            } else {
                applied.row = try writer.putInHierarchy(record, bytes: bytes, replacing: old)
            }
        }
        // A plain save in a default zone can no longer be refused, so it needs no way back.
        if writer.zone.id.isDefault, type.name != Share.recordType, record.parent == nil {
            try store(with: &writer)
        } else {
            try writer.undoingOnFailure(isRare: true, store)
        }
        for asset in arrived { try uploads.remove(asset, of: user, tenant: tenant) }
        if prepaid > 0 { try writer.usage.add(-prepaid, to: user) }
        return applied
    }

    /// Redeems receipts, settles the zones of references, and encrypts.
    func prepare(_ field: Field, of name: Text, in writer: ZoneWriter) throws -> Field {
        if field.isEncrypted { return try settings.cipher.seal(field, ofRecord: name) }
        var field = field
        field.value = try field.value.mapScalars { [name = field.name] value in
            switch value {
            case .reference(let reference): .reference(try reference.stored(in: writer.zone.id, field: name))
            case .asset(let asset): .asset(try redeem(asset, field: name))
            default: value
            }
        }
        return field
    }

    private func redeem(_ asset: Asset, field: String) throws -> Asset {
        // First, so that a receipt which has not expired stays good until the record is stored.
        try BlobUse.holdOffCollection(in: view.caller.tenant.container, view.connection)
        return try Receipt.redeem(
            settings.signer.verify(Receipt.self, asset.receipt?.string ?? ""), in: view.caller.tenant, field: field,
            now: Clock.now, renewedAt: view.catalog.renewedAt)
    }
}
