import VirgaDomain
import VirgaSystem

/// Waits for a large change to a zone by asking again, which holds no thread and no batch, and works across replicas.
@EventLoop
package enum ZoneWait {
    /// It leaves a call between services the time to run.
    private static let longestWait: Int64 = 12_000
    private static let longestPause = 200

    /// Repeats `attempt` for as long as it finds its zone busy. The refusal at the end has no kind, so that no caller
    /// further out begins to wait again.
    package static func retrying<Value>(_ attempt: @EventLoop () async throws -> Value) async throws -> Value {
        let left = Deadline.ofCaller.map { $0.remainingMilliseconds - 1000 } ?? .max
        let end = Clock.uptimeMilliseconds + min(longestWait, left)
        var pause = 5
        while true {
            do { return try await attempt() } catch let busy as VirgaError where busy.kind == .zoneBusy {
                guard Clock.uptimeMilliseconds < end else { throw VirgaError(.tryAgainLater, busy.reason.string) }
            }
            await EventLoop.sleep(milliseconds: pause)
            pause = min(2 * pause, longestPause)
        }
    }
}
