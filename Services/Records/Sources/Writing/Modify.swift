import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaWire

/// What a write needs from the service's settings.
struct WriteSettings: Sendable {
    let signer: Signer
    let cipher: Cipher
    let userQuota: Int64
}

/// How far a request has come. A heavy batch that need not be atomic is saved a part at a time.
struct BatchProgress: Sendable {
    /// With a result for each of the first operations.
    var reply: RecordsReply
    /// Once it has been checked.
    var batch: OperationBatch?
    var tagsBeforeBatch: [Text: String] = [:]
    /// Some results are from an earlier attempt and have no contents, so `RepeatedWrite` must make the reply.
    var isRemembered = false
}

extension DatabaseView {
    /// A save begins here. `BatchWriter` orders its operations, `OperationRunner` puts each to `SaveRules`, and
    /// `ZoneWriter` writes the rows.
    func modify(_ request: ModifyRequest, after earlier: BatchProgress? = nil, settings: WriteSettings) throws
        -> BatchProgress
    {
        try request.idempotency.map { try Names.checkIdempotencyKey($0.key) }
        try request.idempotency?.queue.map(Names.checkQueue)
        var earlier = earlier
        let outcome = try request.rememberedReply(in: self)
        if let outcome, outcome.results.count != earlier?.reply.results.count {
            let remembered = BatchProgress(reply: outcome, isRemembered: true)
            guard outcome.results.count < request.operations.count else { return remembered }
            earlier = remembered
        }
        var progress = try BatchWriter.modify(request, after: earlier, in: self, settings: settings)
        guard let earlier else {
            try request.remember(progress.reply, isFirstPart: true, in: self)
            return progress
        }
        let part = progress.reply.results
        // The remembered results are much cheaper to store again, having no contents.
        progress.reply.results = (outcome ?? earlier.reply).results + part
        try request.remember(progress.reply, isFirstPart: false, in: self)
        (progress.reply.results, progress.isRemembered) = (earlier.reply.results + part, earlier.isRemembered)
        return progress
    }
}
