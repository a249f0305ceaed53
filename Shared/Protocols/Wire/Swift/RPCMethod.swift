import VirgaDomain

/// One method of a service: its Connect path, and the messages that it takes and returns.
package struct RPCMethod<Request: WireMessage, Reply: WireMessage>: Sendable {
    package let path: String
    /// Whether carrying out a request twice does no harm, which the method's `idempotency_level` declares.
    package let isRepeatable: Bool
}

/// The request of a hot method, which carries several calls in one message.
package protocol CallBatch: WireMessage {
    associatedtype Call: Sendable

    var calls: [Call] { get }
    /// Whether these calls are safe to repeat, although not every call of their method is.
    var isRepeatable: Bool { get }
    init(calls: [Call])
}

extension CallBatch {
    package var isRepeatable: Bool { false }
}

/// The reply of a hot method: an outcome for each call, in order.
package protocol OutcomeBatch: WireMessage {
    associatedtype Outcome: CallOutcome

    var outcomes: [Outcome] { get }
    var mayWaitForLocks: Bool { get }
}

extension OutcomeBatch {
    package var mayWaitForLocks: Bool { false }
}

/// The reply or the error of one call in a batch.
package protocol CallOutcome: Sendable {
    associatedtype Reply: Sendable

    var reply: Reply? { get }
    var error: VirgaError? { get }
    init(reply: Reply?, error: VirgaError?)
}

extension LookupBatch: CallBatch {}
extension ModifyBatch: CallBatch {
    package var isRepeatable: Bool { calls.allSatisfy { $0.idempotency != nil } }
}
extension QueryBatch: CallBatch {}
extension TakeBatch: CallBatch {
    package var isRepeatable: Bool { calls.allSatisfy { $0.after != nil } }
}

extension LookupOutcomes: OutcomeBatch {}
extension ModifyOutcomes: OutcomeBatch {}
extension QueryOutcomes: OutcomeBatch {}
extension TakeOutcomes: OutcomeBatch {}

extension RecordsOutcome: CallOutcome {}
extension QueryOutcome: CallOutcome {}
extension TakeOutcome: CallOutcome {}
