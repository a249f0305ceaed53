import Foundation
import VirgaJSON
import VirgaKit

/// A way for a request to fail. Faults happen in the client, so other tests on the same suite never see them.
public enum Fault: Sendable {
    /// `requestRateLimited`, asking for a wait of this many seconds.
    case throttled(retryAfter: Int)
    /// `networkUnavailable`. The server never sees the request.
    case offline
    /// `networkFailure`, after the server has carried the request out.
    case replyLost
    /// `quotaExceeded`.
    case quotaExceeded

    public static let throttled = Fault.throttled(retryAfter: 0)
}

final class FaultQueue: RequestInterceptor {
    private let waiting = Locked([(fault: Fault, count: Int)]())

    func add(_ fault: Fault, count: Int) { waiting.withLock { if count > 0 { $0.append((fault, count)) } } }
    func clear() { waiting.value = [] }

    func intercept(_ proceed: @Sendable () async throws -> HTTPAnswer) async throws -> HTTPAnswer {
        let fault: Fault? = waiting.withLock { waiting in
            guard let next = waiting.first else { return nil }
            if next.count > 1 { waiting[0].count -= 1 } else { waiting.removeFirst() }
            return next.fault
        }
        switch fault {
        case nil: return try await proceed()
        case .throttled(let seconds): return refusal(429, "THROTTLED", retryAfter: seconds)
        case .quotaExceeded: return refusal(413, "QUOTA_EXCEEDED")
        case .offline: throw CKError(.networkUnavailable, "The network is unavailable (a test's fault)")
        case .replyLost:
            _ = try await proceed()
            throw CKError(.networkFailure, "The reply was lost (a test's fault)")
        }
    }

    private func refusal(_ status: Int, _ code: String, retryAfter: Int? = nil) -> HTTPAnswer {
        let body = JSON(["serverErrorCode": code, "reason": "\(code) (a test's fault)", "retryAfter": retryAfter])
        return HTTPAnswer(status: status, body: Data(body.bytes))
    }
}
