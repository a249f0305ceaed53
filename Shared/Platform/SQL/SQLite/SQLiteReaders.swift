import VirgaSystem

/// Read-only connections to a SQLite store, each on a thread of its own.
final class SQLiteReaders: Sendable {
    private final class Slot {
        var driver: SQLiteDriver?
    }

    private let pool: WorkerPool<Slot>
    private let turnstile: Turnstile
    private let path: String
    private let format: StoreFormat

    init(_ format: StoreFormat, path: String, threads: Int) throws {
        self.path = path
        self.format = format
        pool = try WorkerPool(threads: threads) { Slot() }
        // Each thread has its next read at hand, and the rest wait where they can be overtaken.
        turnstile = Turnstile(places: 2 * threads)
    }

    @EventLoop var backlog: Int { pool.backlog + turnstile.backlog }

    @EventLoop
    func read<Value: Sendable>(
        turn: Turn, by deadline: Deadline?, _ work: @escaping @Sendable (SQLConnection) throws -> Value
    )
        async throws -> Value
    {
        await turnstile.enter(turn)
        defer { turnstile.leave() }
        return try await pool.run { [self] slot in
            try deadline?.check()
            let driver = try slot.driver ?? open()
            slot.driver = driver
            try driver.connection.run("BEGIN")
            defer { if (try? driver.connection.run("COMMIT")) == nil { slot.driver = nil } }
            return try driver.reading(until: deadline, work)
        }
    }

    private func open() throws -> SQLiteDriver {
        guard FileSystem.exists(path) else { throw format.notReady }
        let driver = try SQLiteDriver(path: path, isReadOnly: true)
        try driver.configure(for: format)
        try format.requireUsable(driver.connection)
        try driver.syncRecoveredLog()
        return driver
    }
}
