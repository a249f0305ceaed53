import Synchronization
import VirgaDomain
import VirgaSystem
import VirgaWire

/// Bounds the reply to a batch of calls, whose size its sender could not know.
///
/// Once the replies so far are as large as a page, the remaining calls are put off, and the gateway sends them again.
package final class BatchAllowance: Sendable {
    private let spent = Atomic(0)

    private let end: Int64?
    private let hasBegun = Atomic(false)

    /// With `milliseconds`, calls after the first are also put off once that time has passed.
    package init(milliseconds: Int64? = nil) { end = milliseconds.map { Clock.uptimeMilliseconds + $0 } }

    /// `nil` for a call that is put off. Throwing would undo the batch's earlier writes, and they would then be put
    /// off too when they ran again.
    package func run<Reply>(size: (Reply) -> Int, _ call: () throws -> Reply) throws -> Reply? {
        guard spent.load(ordering: .relaxed) < Limits.pageBytes else { return nil }
        if let end, hasBegun.exchange(true, ordering: .relaxed), Clock.uptimeMilliseconds > end { return nil }
        let reply = try call()
        spent.add(size(reply), ordering: .relaxed)
        return reply
    }
}

extension CallOutcome {
    package init(_ result: Result<Reply?, any Error>, requestID: String? = nil) {
        switch result {
        case .success(let reply): self.init(reply: reply, error: reply == nil ? .putOff : nil)
        case .failure(let error): self.init(reply: nil, error: VirgaError(reporting: error, requestID: requestID))
        }
    }
}

extension VirgaError {
    package static let putOff = VirgaError(
        kind: .postponed, "The batch's reply is full, so this call was not carried out")
}
