import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Carries out one `records/modify` request.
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
    private var failures: [Int: VirgaError] = [:]

    /// The records in the reply are as stored, with encrypted fields still sealed.
    static func modify(_ request: ModifyRequest, in view: DatabaseView, settings: WriteSettings) throws -> RecordsReply
    {
        var writer = try BatchWriter(request, view: view, settings: settings)
        guard writer.batch.mayBeUndone else { return try writer.run(isLast: true) }
        for run in 1... {
            do {
                return try view.connection.undoingOnFailure {
                    try writer.run(isLast: run == ValidatedReferences.maximumRuns)
                }
            } catch is Undo {
                if writer.batch.isAtomic { break }
            }
        }
        var size = 0
        let results = try request.operations.indices.map {
            try writer.refusal(of: $0, writer.failures[$0] ?? .cancelledWithBatch).counted(in: &size)
        }
        return RecordsReply(zone: writer.zone.id, results: results)
    }

    private init(_ request: ModifyRequest, view: DatabaseView, settings: WriteSettings) throws {
        let user = try request.caller.signedInUser()
        try view.catalog.limits.checkBatchSize(request.operations.count, of: "operations", isNative: request.isNative)
        self.view = view
        zone = try view.zone(request.zone)
        batch = try OperationBatch(request.operations, in: zone.id, isAtomic: request.isAtomic)
        // Any other zone is held as a whole.
        if zone.id.owner == ZoneID.publicOwner, batch.operations.count > 1 {
            try view.connection.records.claimInOrder(Set(batch.operations.map(\.name)), in: zone.key)
        }
        var tags: [Text: String] = [:]
        for name in batch.namesWithTagsAtRisk {
            let row = try view.connection.records.find(name, in: zone.key)
            if let row, zone.access.shows(share: row.share) { tags[name] = try row.decoded().changeTag }
        }
        runner = OperationRunner(view: view, user: user, settings: settings, tagsBeforeBatch: tags)
    }

    private mutating func run(isLast: Bool) throws -> RecordsReply {
        var writer = view.writer(for: zone)
        var applied = [AppliedOperation?](repeating: nil, count: batch.operations.count)
        var size = 0
        for index in RecordOperation.executionOrder(of: batch.operations) where failures[index] == nil {
            try Limits.checkRecordsInReply(bytes: size)
            do { applied[index] = try runner.run(batch.operations[index], with: &writer) } catch let error
                as VirgaError
            {
                failures[index] = error
            }
            size += applied[index]?.row?.bytes.count ?? 0
        }
        let failureCount = failures.count
        for (name, refusal) in try writer.refusalsOfLongDeletions() {
            if let index = batch.operations.firstIndex(where: { $0.name == name }) { failures[index] = refusal }
        }
        try checkValidatedReferences(applied, in: writer, refusingAllOnFailure: isLast)
        if failures.count > failureCount || (batch.isAtomic && !failures.isEmpty) { throw Undo() }
        try writer.finish()

        let needsRereading = applied.contains { $0?.touchedOthers == true }
        let results = try batch.operations.enumerated().map { index, operation in
            if let failure = failures[index] { return try refusal(of: index, failure).counted(in: &size) }
            guard let saved = applied[index]?.row else { return RecordResult(name: operation.name) }
            let row = try (needsRereading ? writer.existing(id: saved.id)?.row : nil) ?? saved
            return RecordResult(name: operation.name, record: try shown(row, after: operation, catalog: writer.catalog))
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
        return RecordResult(name: name, record: current?.bytes, error: error)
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
    fileprivate func counted(in size: inout Int) throws -> RecordResult {
        try Limits.checkRecordsInReply(bytes: size)
        size += record?.count ?? 0
        return self
    }
}
