import VirgaSystem

/// A store's one writing connection, on a thread of its own.
///
/// Writes that arrive while a commit is being synced share the next transaction and its sync. Each still succeeds
/// or fails alone, and nobody hears an outcome before it is on disk.
package final class SQLWriter: Sendable {
    /// Does its work, and returns what to call with the commit's error, if there is one.
    private typealias Job = @Sendable (Result<SQLConnection, any Error>) -> ((any Error)?) -> Void

    private let queue = BlockingQueue<Job>()

    /// Creates the store or migrates it.
    package init(path: String, format: StoreFormat) throws {
        try FileSystem.createFolder(FileSystem.folder(of: path))
        let opened = try SQLConnection(path: path, isReadOnly: false)
        try opened.runScript(
            """
            PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA temp_store = MEMORY;
            PRAGMA cache_size = -32768; PRAGMA wal_autocheckpoint = 4000; PRAGMA journal_size_limit = 67108864
            """)
        try format.migrate(opened)
        // From here on, only the new thread touches the connection.
        nonisolated(unsafe) let connection = opened
        try startThread { [queue] in
            while true { Self.commit(queue.take(upTo: 64), on: connection) }
        }
    }

    package var backlog: Int { queue.count }

    @EventLoop
    package func write<Value: Sendable>(_ work: @escaping @Sendable (SQLConnection) throws -> Value) async throws
        -> Value
    {
        try await write(each: [()]) { connection, _ in try work(connection) }[0].get()
    }

    /// Runs `work` for each item, in order. One that throws leaves no trace, and does not affect the others.
    @EventLoop
    package func write<Item: Sendable, Value: Sendable>(
        each items: [Item], _ work: @escaping @Sendable (SQLConnection, Item) throws -> Value
    ) async -> [Result<Value, any Error>] {
        await withUnsafeContinuation { continuation in
            queue.add { transaction in
                var lost: (any Error)?
                let results = items.map { item in
                    Result {
                        if let lost { throw lost }
                        let connection = try transaction.get()
                        do { return try connection.undoingOnFailure { try work(connection, item) } } catch {
                            if !connection.isInTransaction { lost = error }
                            throw error
                        }
                    }
                }
                return { commitError in
                    continuation.resume(
                        returning: (lost ?? commitError).map { error in items.map { _ in .failure(error) } } ?? results)
                }
            }
        }
    }

    private static func commit(_ jobs: [Job], on connection: SQLConnection) {
        var transaction = Result {
            try connection.run("BEGIN IMMEDIATE")
            return connection
        }
        var completions: [((any Error)?) -> Void] = []
        for job in jobs {
            completions.append(job(transaction))
            if case .success = transaction, !connection.isInTransaction { transaction = .failure(SQLError.rolledBack) }
        }
        var failure: (any Error)?
        do { try transaction.get().run("COMMIT") } catch {
            failure = error
            if connection.isInTransaction { _ = try? connection.run("ROLLBACK") }
        }
        for complete in completions { complete(failure) }
    }
}
