import Glibc
import Synchronization
import VirgaSystem

/// A store's one writing connection, on a thread of its own.
///
/// Writes that arrive while a commit is being synced share the next transaction and its sync. Each still succeeds
/// or fails alone, and nobody hears an outcome before it is on disk.
final class SQLiteWriter: Sendable {
    private static let spaceTurn = Turn("space")

    let checkpointer: Checkpointer
    private let arrivals = BlockingQueue<[(turn: Turn, entry: WriterLoop.Entry)]>()
    private let waitingCount = Atomic(0)

    @EventLoop init(_ format: StoreFormat, path: String, check: @escaping StoreFormat.Work) throws {
        try FileSystem.createFolder(FileSystem.folder(of: path))
        let reservePath = DataFolder.reserve(besideStore: path)
        // If the folder cannot be written, SQLite's own error names the store.
        let reserve = try (try? File(creating: reservePath)).map { try Self.take($0, beside: path) }
        let opened = try Self.open(format, at: path, check: check)
        // From here on, only the new thread touches these.
        nonisolated(unsafe) let driver = opened
        nonisolated(unsafe) let space = try StoreSpace(
            of: opened, at: path, reserve: reserve ?? Self.take(File(creating: reservePath), beside: path))
        checkpointer = space.checkpointer
        try startThread { [self] in
            var loop = WriterLoop(driver: driver, space: space) { self.waitingCount.subtract(1, ordering: .relaxed) }
            loop.run(taking: arrivals)
        }
        EventLoop.start { [self] in await keepReturningSpace() }
    }

    /// Locks the reserve, since two writers' checkpoints could damage the store, and lets its space go, since opening
    /// a store takes some.
    private static func take(_ file: File, beside path: String) throws -> SpaceReserve {
        // One that was killed a moment ago may not have ended yet.
        let deadline = Clock.uptimeMilliseconds + Int64(SQLiteDriver.busyMilliseconds)
        while !file.tryLock() {
            guard Clock.uptimeMilliseconds < deadline else {
                throw UsageError("another service is writing \(path). Replicas need \(Flag.databaseURL.label)")
            }
            usleep(10_000)
        }
        let reserve = try SpaceReserve(in: file)
        reserve.resize(to: 0)
        return reserve
    }

    private static func open(_ format: StoreFormat, at path: String, check: @escaping StoreFormat.Work) throws
        -> SQLiteDriver
    {
        let driver = try SQLiteDriver(path: path, isReadOnly: false, gathersLog: true)
        try driver.runScript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864")
        // Debian's default also writes zeros over every freed page, and the outbox frees pages all the time.
        try driver.runScript("PRAGMA secure_delete = FAST")
        try driver.configure(for: format)
        try format.prepare(check: check, by: driver.write)
        try driver.syncRecoveredLog()
        try driver.makeShrinkable(at: path)
        return driver
    }

    var backlog: Int { waitingCount.load(ordering: .relaxed) }

    /// Runs `work` for each item, in order within each turn. One that throws leaves no trace, and does not affect the
    /// others, though their work may be undone and done again.
    @EventLoop
    func write<Item: Sendable, Value: Sendable>(
        each items: [Item], turns: [Turn], by deadline: Deadline?,
        _ work: @escaping @Sendable (SQLConnection, Item) throws -> Value
    ) async -> [Result<Value, any Error>] {
        guard !items.isEmpty else { return [] }
        return await withUnsafeContinuation { continuation in
            let group = WriteGroup(items, by: deadline, continuation: continuation, work: work)
            add(turns.enumerated().map { (turn: $1, entry: .shared(QueuedWrite(group: group, index: $0))) })
        }
    }

    /// Runs `work` on the writer's thread, between transactions.
    @EventLoop func alone<Value: Sendable>(_ work: @escaping @Sendable (StoreSpace) throws -> Value) async throws
        -> Value
    {
        try await withUnsafeThrowingContinuation { continuation in
            add([(Self.spaceTurn, .alone { space in continuation.resume(with: Result { try work(space) }) })])
        }
    }

    @EventLoop private func keepReturningSpace() async {
        while true {
            await EventLoop.sleep(milliseconds: 1000)
            do {
                var left = try await alone { try $0.pagesToReturn() }
                guard left > 0 else { continue }
                while left > 0, case let count = try await alone({ try $0.returnSlice() }), count > 0 { left -= count }
                _ = try await alone { $0.cutFile() }
            } catch {
                Log.error("free space cannot be returned", ["error": "\(error)"])
                await EventLoop.sleep(milliseconds: 60_000)
            }
        }
    }

    private func add(_ entries: [(turn: Turn, entry: WriterLoop.Entry)]) {
        waitingCount.add(entries.count, ordering: .relaxed)
        arrivals.add(entries)
    }
}
