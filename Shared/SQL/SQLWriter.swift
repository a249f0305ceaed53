import VirgaSystem

/// A store's one writing connection, on a thread of its own.
///
/// Writes that arrive while a commit is being synced share the next transaction and its sync. Each still succeeds
/// or fails alone, and nobody hears an outcome before it is on disk.
package final class SQLWriter: Sendable {
    /// Does its work, and returns what to call with the commit's error, if there is one.
    private typealias Job = @Sendable (Result<SQLConnection, any Error>, _ isFirst: Bool) -> ((any Error)?) -> Void

    private let queue = BlockingQueue<Job>()

    /// Creates the store or migrates it.
    package init(path: String, format: StoreFormat) throws {
        try FileSystem.createFolder(FileSystem.folder(of: path))
        let opened = try SQLConnection(path: path, isReadOnly: false)
        try opened.runScript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864")
        // Debian's default also writes zeros over every freed page, and the outbox frees pages all the time.
        try opened.runScript("PRAGMA secure_delete = FAST")
        try format.configure(opened)
        try format.migrate(opened)
        let checkpointer = try Checkpointer(path: path)
        opened.countLogPages()
        // From here on, only the new thread touches the connection.
        nonisolated(unsafe) let connection = opened
        try startThread { [queue] in
            while true {
                Self.commit(queue.take(upTo: 64), on: connection)
                checkpointer.didCommit(on: connection)
            }
        }
    }

    @EventLoop
    package func write<Value: Sendable>(_ work: @escaping @Sendable (SQLConnection) throws -> Value) async throws
        -> Value
    {
        try await write(each: [()]) { connection, _ in try work(connection) }[0].get()
    }

    /// Runs `work` for each item, in order. One that throws leaves no trace, and does not affect the others,
    /// though their work may be undone and done again.
    @EventLoop
    package func write<Item: Sendable, Value: Sendable>(
        each items: [Item], _ work: @escaping @Sendable (SQLConnection, Item) throws -> Value
    ) async -> [Result<Value, any Error>] {
        await withUnsafeContinuation { continuation in
            queue.add { transaction, isFirst in
                let results = Self.run(items, in: transaction, isFirst: isFirst, work)
                return { commitError in
                    guard let commitError else { return continuation.resume(returning: results) }
                    // An item's own database error, such as a full disk, says more than the lost commit does.
                    let cause = results.lazy.compactMap {
                        if case .failure(let error as SQLError) = $0 { error } else { nil }
                    }.first
                    continuation.resume(returning: items.map { _ in .failure(cause ?? commitError) })
                }
            }
        }
    }

    /// A savepoint copies every page that is changed under it, so the items share one unless some item throws.
    /// The first job of a transaction needs none: the transaction itself can start over.
    private static func run<Item, Value>(
        _ items: [Item], in transaction: Result<SQLConnection, any Error>, isFirst: Bool = false,
        _ work: (SQLConnection, Item) throws -> Value
    ) -> [Result<Value, any Error>] {
        do {
            let connection = try transaction.get()
            func runAll() throws -> [Result<Value, any Error>] { try items.map { .success(try work(connection, $0)) } }
            guard isFirst else { return try connection.undoingOnFailure(runAll) }
            do { return try runAll() } catch {
                if connection.isInTransaction { try connection.startOver() }
                throw error
            }
        } catch {
            guard items.count > 1, case .success(let connection) = transaction else {
                return items.map { _ in .failure(error) }
            }
            return items.flatMap { connection.isInTransaction ? run([$0], in: transaction, work) : [.failure(error)] }
        }
    }

    private static func commit(_ jobs: [Job], on connection: SQLConnection) {
        var transaction = Result {
            try connection.run("BEGIN IMMEDIATE")
            return connection
        }
        var completions: [((any Error)?) -> Void] = []
        for job in jobs {
            completions.append(job(transaction, completions.isEmpty))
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
