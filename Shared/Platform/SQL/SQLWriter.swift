import VirgaSystem

/// Runs a store's writes, each all or nothing. Nobody hears an outcome before it is on disk.
///
/// A write's closure may be undone and run again, so it must do nothing outside the store that cannot be repeated.
/// A write is not begun after the caller's `Deadline`, and on PostgreSQL one that outlasts it is undone.
package final class SQLWriter: Sendable {
    private enum Engine {
        case sqlite(SQLiteWriter)
        case postgres(PostgresWriter)
    }

    private let engine: Engine
    /// Is given the topics that writes have announced, before their callers hear the outcome.
    @EventLoop package var didAnnounce: (@EventLoop (Set<Int>) -> Void)?

    /// Creates the store or upgrades it, and runs `check` in the transaction that ends that. If PostgreSQL cannot be reached
    /// yet, that happens as soon as it can, and a `UsageError` then ends the process.
    @EventLoop
    package init(_ format: StoreFormat, at location: StoreLocation, check: @escaping StoreFormat.Work = { _ in })
        throws
    {
        switch location {
        case .sqlite(let path): engine = .sqlite(try SQLiteWriter(format, path: path, check: check))
        case .postgres(let address): engine = .postgres(try PostgresWriter(format, at: address, check: check))
        }
    }

    @EventLoop
    package convenience init(
        _ format: StoreFormat, settings: Settings, check: @escaping StoreFormat.Work = { _ in }
    )
        throws
    {
        try self.init(format, at: StoreLocation(of: format, settings: settings), check: check)
    }

    /// Whether writes run side by side, and other processes may make them too.
    package var isShared: Bool { if case .postgres = engine { true } else { false } }

    /// A service is not ready before this passes, since the check may yet end its process.
    @EventLoop package func requireOpen() throws {
        guard case .postgres(let writer) = engine, !writer.hasOpened else { return }
        throw ServerFailure.temporary("The store is not ready yet")
    }

    /// Writes that have not started yet.
    @EventLoop package var backlog: Int {
        switch engine {
        case .sqlite(let writer): writer.backlog
        case .postgres(let writer): writer.backlog
        }
    }

    /// For background work that scatters its writes over many pages. If it went on while a checkpoint of SQLite's log is
    /// ending, every other write would wait until those pages had been copied too.
    @EventLoop package func waitForCheckpoint() async {
        guard case .sqlite(let writer) = engine else { return }
        while writer.checkpointer.isCatchingUp { await EventLoop.sleep(milliseconds: 2) }
    }

    /// On a full disk, a write is still made if the store does not grow by it, or if it `freesSpace`: a delete may
    /// first add rows, such as a tombstone.
    @EventLoop
    package func write<Value: Sendable>(
        turn: Turn = .common, freesSpace: Bool = false, _ work: @escaping @Sendable (SQLConnection) throws -> Value
    ) async throws -> Value {
        let outcome = await write(each: [()], turn: { _ in turn }, { connection, _ in try work(connection) })[0]
        return try await retrying(outcome, freesSpace: freesSpace, work).get()
    }

    /// Does for an outcome of `write(each:)` what `write` does by itself: if it found SQLite's disk full, `work` is
    /// tried again in the space that the store keeps for deletes.
    @EventLoop
    package func retrying<Value: Sendable>(
        _ outcome: Result<Value, any Error>, freesSpace: @autoclosure () -> Bool,
        _ work: @escaping @Sendable (SQLConnection) throws -> Value
    ) async -> Result<Value, any Error> {
        guard case .failure(let error as SQLError) = outcome, error.kind == .diskFull, case .sqlite(let writer) = engine
        else { return outcome }
        let freesSpace = freesSpace()
        let announcements = Announcements()
        defer { pass(announcements) }
        do {
            let value = try await writer.alone {
                try $0.writeInReserve(freesSpace: freesSpace) { try work($0.announcing(to: announcements)) }
            }
            return .success(value)
        } catch {
            return .failure(error)
        }
    }

    /// Runs `work` for each item. One that throws leaves no trace, and does not affect the others.
    ///
    /// Tenants take turns, so items keep their order only within a `turn`, and may be committed apart.
    ///
    /// Writes that would only wait for one another's lock should name the same `lane`: they then take turns on one
    /// PostgreSQL connection, and leave the rest of the pool to others.
    @EventLoop
    package func write<Item: Sendable, Value: Sendable>(
        each items: [Item], turn: (Item) -> Turn = { _ in .common }, lane: (Item) -> String? = { _ in nil },
        grouping: Grouping<Item>? = nil, _ work: @escaping @Sendable (SQLConnection, Item) throws -> Value
    ) async -> [Result<Value, any Error>] {
        let announcements = Announcements()
        defer { pass(announcements) }
        let work: @Sendable (SQLConnection, Item) throws -> Value = { try work($0.announcing(to: announcements), $1) }
        let results =
            switch engine {
            case .sqlite(let writer): await writer.write(each: items, turns: items.map(turn), by: .current, work)
            case .postgres(let writer):
                await writer.write(
                    each: items, turns: items.map(turn), lanes: items.map(lane), grouping: grouping, by: .current, work)
            }
        if results.contains(where: { if case .success = $0 { true } else { false } }) { Deadline.noteWrite() }
        return results
    }

    @EventLoop private func pass(_ announcements: Announcements) {
        if case let topics = announcements.topics, !topics.isEmpty { didAnnounce?(topics) }
    }
}
