/// Threads for reading and writing large messages. On the loop, that work would hold up every other request.
@EventLoop
package enum LargeWork {
    /// A smaller message takes the loop a few milliseconds at most.
    package nonisolated static let bytes = 256 << 10

    /// Most processes never need them.
    private static var threads: WorkerPool<Void>?

    package static func run<Value: Sendable>(_ work: @escaping @Sendable () throws -> Value) async throws -> Value {
        let pool = try threads ?? WorkerPool(threads: CurrentProcess.parallelism) {}
        threads = pool
        return try await pool.run { try work() }
    }
}
