import Foundation

/// A value behind a lock. Unchecked because the lock guards every access.
package final class Locked<Value>: @unchecked Sendable {
    private let lock = NSLock()
    private var guarded: Value

    package init(_ value: Value) { guarded = value }

    package var value: Value {
        get { withLock { $0 } }
        set { withLock { $0 = newValue } }
    }

    package func withLock<Result>(_ body: (inout Value) throws -> Result) rethrows -> Result {
        lock.lock()
        defer { lock.unlock() }
        return try body(&guarded)
    }
}

/// Runs async work for a completion handler, which as in CloudKit is called once, on a background thread.
///
/// Handlers are not `@Sendable`, so that code from before Swift 6 compiles. That is safe in the way CloudKit's are:
/// the caller has handed the closure over, and only this task calls it.
func complete<Value>(
    _ handler: @escaping (Result<Value, any Error>) -> Void, with work: @escaping () async throws -> Value
) {
    nonisolated(unsafe) let (handler, work) = (handler, work)
    Task { @concurrent in
        do { handler(.success(try await work())) } catch { handler(.failure(error)) }
    }
}

func complete<Value>(_ handler: @escaping (Value?, (any Error)?) -> Void, with work: @escaping () async throws -> Value)
{
    complete({ (result: Result<Value, any Error>) in handler(result.value, result.error) }, with: work)
}

extension Result {
    var value: Success? { try? get() }
    var error: Failure? { if case .failure(let error) = self { error } else { nil } }
}
