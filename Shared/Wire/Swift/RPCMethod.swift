import VirgaModel

/// One method of a service: its Connect path, and the messages that it takes and returns.
package struct RPCMethod<Request: WireMessage, Reply: WireMessage>: Sendable {
    package let path: String
}

/// The request of a hot method, which carries several calls in one message.
package protocol CallBatch: WireMessage {
    associatedtype Call: Sendable

    var calls: [Call] { get }
    init(calls: [Call])
}

/// The reply of a hot method: an outcome for each call, in order.
package protocol OutcomeBatch: WireMessage {
    associatedtype Outcome: CallOutcome

    var outcomes: [Outcome] { get }
    init(outcomes: [Outcome])
}

package protocol CallOutcome: Sendable {
    associatedtype Reply: Sendable

    var reply: Reply? { get }
    var error: VirgaError? { get }
    init(reply: Reply?, error: VirgaError?)
}

extension LookupBatch: CallBatch {}
extension ModifyBatch: CallBatch {}
extension QueryBatch: CallBatch {}
extension TakeBatch: CallBatch {}

extension LookupOutcomes: OutcomeBatch {}
extension ModifyOutcomes: OutcomeBatch {}
extension QueryOutcomes: OutcomeBatch {}
extension TakeOutcomes: OutcomeBatch {}

extension RecordsOutcome: CallOutcome {}
extension QueryOutcome: CallOutcome {}
extension TakeOutcome: CallOutcome {}
