import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Writes versions from history back into a zone, each under the rules of any other save by the view's caller.
///
/// If it throws, the caller must undo what it wrote. Call `writer.finish` before the transaction ends.
struct Reviver {
    /// What became of the records that a cascade took.
    struct Outcome {
        var undeleted = 0
        var left = 0
        var moreComing = false
    }

    static let recordsPerSlice = 250

    private let view: DatabaseView
    private let user: Text
    private let quota: Int64
    var writer: ZoneWriter

    private var history: HistoryTable { view.connection.history }
    private var home: Home { writer.zone.key.home }

    /// Make it before reading a version, whose files then stay until it is stored.
    init(view: DatabaseView, zone: Zone, quota: Int64) throws {
        (self.view, self.quota) = (view, quota)
        user = try view.caller.signedInUser()
        writer = view.writer(for: zone)
        try BlobUse.holdOffCollection(in: view.caller.tenant.container, view.connection)
    }

    /// Call first in a transaction that undeletes. A queued step of the cascade then comes wholly before it and is
    /// brought back, or after it and is dropped.
    static func holdOffCascades(in connection: SQLConnection) throws {
        try connection.lock(.job("\(Housekeeping.Job.cascades)"), .shared)
    }

    // MARK: Restoring

    /// As in a `replace`, the fields that the caller may not read or write stay. Returns false if nothing differed.
    @discardableResult
    mutating func restore(_ version: Record, over old: DecodedRow, changeTag: Text? = nil) throws -> Bool {
        let operation = RecordOperation(
            kind: changeTag == nil ? .forceReplace : .replace, name: old.record.name, changeTag: changeTag)
        let type = try check(operation, over: old)
        let restored = old.record.restoring(
            version, by: Stamp(timestamp: writer.timestamp, user: user), changeTag: ZoneWriter.newChangeTag())
        let record = try view.access.guardingFields(of: restored, over: old.record, sentIn: operation, type: type)
        guard !type.hasSameValues(record, old.record) else { return false }
        var draft = self.draft(of: record, replacing: old.record, type: type, by: view.access)
        draft.hold(toQuota: quota, oldSize: old.storedSize, prepaid: 0)
        try store(draft, replacing: old)
        return true
    }

    // MARK: Undeleting

    /// Brings back the record of a deletion's entry with the values of `version`, and then what it took along.
    mutating func undelete(_ deleted: HistoryEntry, as version: Record) throws -> Outcome {
        guard let entry = try history.claim(deleted.id, in: home), entry.isDeletedRecord, let deletion = entry.deletion,
            try writer.existing(version.name) == nil
        else { throw VirgaError(.conflict, "Another record now has the name \(version.name.quoted)") }
        let type = try check(RecordOperation(kind: .create, name: version.name, type: version.type), over: nil)
        try view.access.checkChange(
            of: StoredRecord(version, share: entry.share), declared: type, isDeletion: false, in: writer.zone.access)
        var record = version.undeleted(as: type, at: writer.timestamp, changeTag: ZoneWriter.newChangeTag())
        record.modified.user = user
        // The deleted version stays in history like one that a save has replaced, and costs the same.
        let passed = try history.version(of: entry, in: home)?.decoded().sizeOfFiles(passedTo: record) ?? 0
        let (size, payer) = (entry.size - passed, record.payerAsVersion(in: writer.zone.id, replacedBy: user))
        var draft = self.draft(of: record, replacing: nil, type: type, by: view.access)
        if !view.caller.isAdministrator { draft.charge = StorageCharge(payer: payer, growth: size, quota: quota) }
        writer.isTakingBack = true
        try store(draft, replacing: nil, along: entry)
        try markUndeleted(entry, size: size, payer: payer)
        return try undeleteSlice(of: deletion, after: entry.id)
    }

    /// Returns false if there was nothing to do.
    static func advanceNext(in connection: SQLConnection, turns: Rotation) throws -> Bool {
        guard let zone = try turns.nextZone(connection.revivals.nextZone),
            let job = try connection.revivals.oldest(in: zone)
        else { return false }
        try holdOffCascades(in: connection)
        do { try connection.undoingOnFailure { try advance(job, in: connection) } } catch let busy as VirgaError
            where busy.kind == .zoneBusy
        {
            // It is tried again while the zone's own job goes on.
        }
        return true
    }

    static func advance(_ job: RevivalTable.Job, in connection: SQLConnection) throws {
        try connection.revivals.remove(job)
        let view: DatabaseView
        let zone: Zone
        do {
            view = try DatabaseView(job.caller, in: connection)
            guard let id = try connection.zones.find(job.zone)?.id else { return }
            zone = try view.zone(id)
        } catch let error as VirgaError where error.code == .zoneNotFound || error.code == .notFound {
            // A participant has lost the share, or the container has gone.
            return
        }
        // What comes back with another counted toward the quota all along.
        var reviver = try Reviver(view: view, zone: zone, quota: .max)
        (reviver.writer.isTakingBack, reviver.writer.jobs.budget) = (true, WorkBudget(WorkBudget.ofSlice))
        _ = try reviver.undeleteSlice(of: job.deletion, after: job.cursor)
        try reviver.writer.finish()
    }

    private mutating func undeleteSlice(of deletion: Int64, after cursor: Int64) throws -> Outcome {
        let entries = try history.entries(
            ofDeletion: deletion, after: cursor, limit: Self.recordsPerSlice + 1, in: home)
        var (outcome, last) = (Outcome(), cursor)
        let budget = writer.jobs.budget
        for (index, listed) in entries.enumerated() {
            guard index < Self.recordsPerSlice, !budget.isSpent else {
                var caller = view.caller
                caller.device = nil
                try view.connection.revivals.add(deletion: deletion, after: last, for: caller, in: writer.zone.key)
                Housekeeping.noteWork()
                outcome.moreComing = true
                break
            }
            last = listed.id
            guard let entry = try history.claim(listed.id, in: home), entry.isDeletedRecord,
                let row = try history.version(of: entry, in: home)
            else { continue }
            var attempt = self
            let before = writer.work
            defer { budget.spend(WorkBudget.cost(ofBytes: row.bytes.count) + writer.work - before) }
            do {
                let isBack = try view.connection.undoingOnFailure { try attempt.bringAlong(entry, row.decoded()) }
                self = attempt
                if isBack { outcome.undeleted += 1 } else { outcome.left += 1 }
            } catch let refusal as VirgaError where refusal.retryAfter == nil {
                outcome.left += 1
            }
        }
        return outcome
    }

    /// A record of the cascade comes back only if the one that took it has, so it never hangs from nothing, or from
    /// a stranger of the same name.
    private mutating func bringAlong(_ entry: HistoryEntry, _ version: Record) throws -> Bool {
        let zone = writer.zone.key
        guard let deletion = entry.deletion, let name = entry.takenWith,
            let taker = try history.entry(named: name, inDeletion: deletion, in: zone), taker.isUndeleted,
            try view.connection.records.pin(name, in: zone).map({ try RecordLife(of: $0.decoded()) }) == taker.life,
            let type = view.catalog.type(named: version.type), type.historyDays != nil,
            try writer.existing(version.name) == nil
        else { return false }
        let record = version.undeleted(as: type, at: writer.timestamp, changeTag: ZoneWriter.newChangeTag())
        let draft = self.draft(of: record, replacing: nil, type: type, by: view.access.ignoringGrants)
        try store(draft, replacing: nil, along: entry)
        // A copy for each round would let anyone who deletes and undeletes fill the quotas of others.
        try markUndeleted(entry, size: 0, payer: entry.payer)
        try history.eraseVersion(entry.id, in: home)
        try view.connection.historyBlobs.removeAll(of: entry.id, in: home)
        return true
    }

    private mutating func markUndeleted(_ entry: HistoryEntry, size: Int64, payer: Text) throws {
        try history.markUndeleted(entry.id, size: size, payer: payer, in: home)
        try writer.usage.add(-entry.size, to: entry.payer)
        try writer.usage.add(size, to: payer)
    }

    // MARK: The rules of a save

    private func check(_ operation: RecordOperation, over old: DecodedRow?) throws -> RecordType {
        let change = RequestedChange(
            operation, stored: old?.stored, tagBeforeBatch: nil,
            declaredType: (old?.record.type ?? operation.type).flatMap(view.catalog.type),
            schema: SchemaRules(
                tenant: view.caller.tenant, scope: view.caller.scope, isStrict: view.catalog.isStrict,
                typeCount: view.catalog.schema.types.count),
            access: view.access, zoneAccess: writer.zone.access)
        try SaveRules.check(change)
        return change.type
    }

    private func draft(of record: Record, replacing old: Record?, type: RecordType, by access: RecordAccess)
        -> RecordDraft
    {
        RecordDraft(
            record, encodedSize: record.wire.count, replacing: old, of: type, in: writer.zone.id, by: access,
            limits: view.catalog.limits)
    }

    /// In an undelete, a parent or a `VALIDATE` target may still be to come, later in the deletion of `entry`.
    private mutating func store(_ draft: RecordDraft, replacing old: DecodedRow?, along entry: HistoryEntry? = nil)
        throws
    {
        try writer.check(draft)
        _ = try writer.putInHierarchy(draft.record, replacing: old, parentMayBeAbsent: true)
        let zone = writer.zone
        for link in draft.newLinks where link.kind == .validate {
            if let row = try view.connection.records.pin(link.target, in: zone.key), zone.access.shows(share: row.share)
            {
                continue
            }
            if let entry, let deletion = entry.deletion,
                let target = try history.entry(named: link.target, inDeletion: deletion, in: zone.key),
                target.id > entry.id, target.isDeletedRecord, target.hasVersion
            {
                continue
            }
            // The reference may be in a field that the caller cannot read, so the error does not name its target.
            throw VirgaError(.validatingReferenceError, "A VALIDATE reference of that version has lost its target")
        }
    }
}
