import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Carries out one `records/modify` request, or the next part of a heavy one that can be cut.
///
/// `VALIDATE` references are checked when the batch ends, so that source and target can come in either order.
/// If one fails, the batch is undone and run again without the operations at fault.
struct BatchWriter {
    /// Thrown to roll a run back.
    private struct Undo: Error {}

    private let batch: OperationBatch
    private let view: DatabaseView
    private let zone: Zone
    private let runner: OperationRunner
    /// The first operation of this part, and the size of the records in the earlier ones.
    private let start: (index: Int, replyBytes: Int)
    private var failures: [Int: VirgaError] = [:]
    /// Of the runs that were undone, as `WriteWork` counts.
    private var undoneWork = 0

    /// The reply has the results of this part alone.
    static func modify(
        _ request: ModifyRequest, after earlier: BatchProgress? = nil, in view: DatabaseView, settings: WriteSettings
    ) throws -> BatchProgress {
        var writer = try BatchWriter(request, after: earlier, view: view, settings: settings)
        let reply = try writer.runUntilValid()
        return BatchProgress(reply: reply, batch: writer.batch, tagsBeforeBatch: writer.runner.tagsBeforeBatch)
    }

    private init(_ request: ModifyRequest, after earlier: BatchProgress?, view: DatabaseView, settings: WriteSettings)
        throws
    {
        let user = try request.caller.signedInUser()
        try view.catalog.limits.checkBatchSize(request.operations.count, of: "operations", isNative: request.isNative)
        self.view = view
        zone = try view.zone(request.zone)
        batch = try earlier?.batch ?? OperationBatch(request.operations, in: zone.id, isAtomic: request.isAtomic)
        start = (earlier?.reply.results.count ?? 0, earlier?.reply.recordBytes ?? 0)
        if batch.isAtomic { try WriteWork.check(WriteWork.least(of: batch.operations.dropLast())) }
        // Any other zone is held as a whole.
        if zone.id.owner == ZoneID.publicOwner, batch.operations.count > 1 {
            try view.connection.records.claimInOrder(
                Set(batch.operations.dropFirst(start.index).map(\.name)), in: zone.key)
        }
        var tags = earlier?.tagsBeforeBatch ?? [:]
        for name in earlier?.batch == nil ? batch.namesWithTagsAtRisk : [] {
            let row = try view.connection.records.find(name, in: zone.key)
            if let row, zone.access.shows(share: row.share) { tags[name] = try row.decoded().changeTag }
        }
        runner = OperationRunner(view: view, user: user, settings: settings, tagsBeforeBatch: tags)
    }

    private mutating func runUntilValid() throws -> RecordsReply {
        guard batch.mayBeUndone else { return try run(isLast: true) }
        // A lone save is nearly always refused before it writes, if at all.
        let isLoneSave = batch.operations.count == 1 && !batch.operations[0].kind.isDeletion
        let connection = view.connection
        for count in 1... {
            let isLast = count == ValidatedReferences.maximumRuns || undoneWork > WriteWork.limit
            do { return try connection.undoingOnFailure(isRare: isLoneSave) { try run(isLast: isLast) } } catch is Undo
            {
                if batch.isAtomic { break }
            }
        }
        var size = 0
        let results = try batch.operations.indices.map {
            try refusal(of: $0, failures[$0] ?? .cancelledWithBatch).counted(in: &size, limit: replyLimit)
        }
        return RecordsReply(zone: zone.id, results: results)
    }

    /// The first part has seen to it that the whole fits, unless records have grown since.
    private var replyLimit: Int { start.index == 0 ? Limits.modifyBytes : Limits.modifyBytes + 2 * Limits.requestBytes }

    private mutating func run(isLast: Bool) throws -> RecordsReply {
        var writer = view.writer(for: zone)
        var applied = [AppliedOperation?](repeating: nil, count: batch.operations.count)
        var cut = BatchCut(batch, in: zone.id)
        var (size, end) = (start.replyBytes, batch.operations.count)
        for index in RecordOperation.executionOrder(of: batch.operations).dropFirst(start.index)
        where failures[index] == nil {
            try Limits.checkRecordsInReply(bytes: size, limit: replyLimit)
            if cut.comes(before: index, afterWork: writer.operationsWork) {
                end = index
                break
            }
            try WriteWork.check(writer.operationsWork)
            do { applied[index] = try runner.run(batch.operations[index], with: &writer) } catch let error
                as VirgaError
            {
                failures[index] = error
            }
            size += applied[index]?.row?.bytes.count ?? 0
            cut.didRun(index, validating: applied[index]?.validatedNames ?? [])
        }
        let failureCount = failures.count
        for (name, refusal) in try writer.refusalsOfLongDeletions() {
            if let index = batch.operations.firstIndex(where: { $0.name == name }) { failures[index] = refusal }
        }
        try checkValidatedReferences(applied, in: writer, refusingAllOnFailure: isLast)
        if failures.count > failureCount || (batch.isAtomic && !failures.isEmpty) {
            undoneWork += writer.operationsWork
            throw Undo()
        }
        try writer.finish()

        let needsRereading = applied.contains { $0?.touchedOthers == true }
        let results = try (start.index..<end).map { index in
            let operation = batch.operations[index]
            if let failure = failures[index] {
                return try refusal(of: index, failure).counted(in: &size, limit: replyLimit)
            }
            guard let saved = applied[index]?.row else { return RecordResult(name: operation.name) }
            let row = try (needsRereading ? writer.existing(id: saved.id)?.row : nil) ?? saved
            let bytes = try shown(row, after: operation, catalog: writer.catalog)
            return RecordResult(
                name: operation.name, record: try runner.settings.cipher.readable(row.with(bytes: bytes)))
        }
        // A request that passes a limit must write nothing, so the first part looks ahead.
        for operation in start.index == 0 ? batch.operations[end...] : [] where !operation.kind.isDeletion {
            try Limits.checkRecordsInReply(bytes: size, limit: replyLimit)
            size += try view.connection.records.size(of: operation.name, in: zone.key)
        }
        return RecordsReply(
            zone: zone.id, results: results, syncToken: try view.syncToken(of: writer.zone),
            isUnfinished: writer.zone.backlog == .records)
    }

    private mutating func checkValidatedReferences(
        _ applied: [AppliedOperation?], in writer: ZoneWriter, refusingAllOnFailure: Bool
    ) throws {
        let pending = applied.indices.filter { applied[$0]?.validatedNames.isEmpty == false }
        for index in pending {
            let isDeletion = batch.operations[index].kind.isDeletion
            let dangling = try applied[index]?.validatedNames.first { name in
                let isReferenced =
                    try isDeletion
                    ? writer.isKept(name, from: runner.user)
                    : writer.connection.links.hasSource(of: Link(target: name, kind: .validate), in: zone.key)
                // What a participant cannot see does not exist for them, so they cannot keep the owner from deleting it.
                return try isReferenced
                    && view.connection.records.pin(name, in: zone.key).map {
                        zone.access.shows(share: $0.share)
                    } != true
            }
            guard let dangling else { continue }
            failures[index] = ValidatedReferences.refusal(dangling: dangling, isDeletion: isDeletion)
        }
        guard refusingAllOnFailure, pending.contains(where: { failures[$0] != nil }) else { return }
        for index in applied.indices where failures[index] == nil { failures[index] = ValidatedReferences.chainTooLong }
    }

    /// A conflict comes with the server's record, if the caller may read it.
    private func refusal(of index: Int, _ error: VirgaError) throws -> RecordResult {
        let name = batch.operations[index].name
        let current = error.code == .conflict ? try? view.readableRow(name, in: zone) : nil
        return RecordResult(name: name, record: try current.map(runner.settings.cipher.readable), error: error)
    }

    private func shown(_ row: RecordRow, after operation: RecordOperation, catalog: Catalog) throws -> Bytes {
        let type = catalog.type(named: row.type)
        do {
            return try view.access.checkRead(
                row.decoded(), ofType: row.type, declared: type, share: nil, in: .wholeZone)?.wire
                ?? row.bytes
        } catch is VirgaError {
            var record = try row.decoded().limited(toFieldsOf: operation)
            record.fields.removeAll { field in type?.counts.contains { $0.field == field.name } == true }
            return record.wire
        }
    }
}

extension RecordResult {
    /// A conflict carries the stored record, which adds to the size of the reply.
    fileprivate func counted(in size: inout Int, limit: Int) throws -> RecordResult {
        try Limits.checkRecordsInReply(bytes: size, limit: limit)
        size += record?.count ?? 0
        return self
    }
}
