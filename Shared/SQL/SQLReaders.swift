import VirgaSystem

/// Read-only connections, each on a thread of its own. A read sees every commit made before it began.
package final class SQLReaders: Sendable {
    private final class Slot {
        var connection: SQLConnection?
    }

    private let pool: WorkerPool<Slot>
    private let path: String
    private let format: StoreFormat

    /// Connections open on first use, so the store need not exist yet.
    package init(path: String, format: StoreFormat, threads: Int) throws {
        self.path = path
        self.format = format
        pool = try WorkerPool(threads: threads) { Slot() }
    }

    package var backlog: Int { pool.backlog }

    /// Runs `work` on one snapshot.
    @EventLoop
    package func read<Value: Sendable>(_ work: @escaping @Sendable (SQLConnection) throws -> Value) async throws
        -> Value
    {
        try await pool.run { [self] slot in
            let connection = try slot.connection ?? open()
            slot.connection = connection
            try connection.run("BEGIN")
            defer { if (try? connection.run("COMMIT")) == nil { slot.connection = nil } }
            return try work(connection)
        }
    }

    private func open() throws -> SQLConnection {
        guard FileSystem.exists(path) else { throw format.notReady }
        let connection = try SQLConnection(path: path, isReadOnly: true)
        try format.configure(connection)
        try format.requireCurrent(connection)
        return connection
    }
}
