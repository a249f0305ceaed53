import Synchronization
import VirgaSystem

/// Gives each write a transaction and a connection of its own, so that it waits only for the locks that it needs. Those
/// that come with a `Grouping` share them while that holds nobody up.
@EventLoop
final class PostgresWriter {
    private let pool: PostgresPool
    private let groups: WriteGroups
    /// For each lane that is in use, the writes that wait for it.
    private var lanes: [String: ArraySlice<UnsafeContinuation<Void, Never>>] = [:]
    /// Whether the store has been prepared, and has passed its check.
    private(set) var hasOpened = false

    init(_ format: StoreFormat, at address: PostgresAddress, check: @escaping StoreFormat.Work) throws {
        // A server that has started anew may have other data.
        let preparedStart = Mutex<String?>(nil)
        pool = try PostgresPool(format, at: address) { driver in
            let start = driver.session.serverStart
            guard preparedStart.withLock({ $0 }) != start else {
                return try driver.transaction(.write, format.requireUsable)
            }
            try format.prepare(check: check) { try driver.transaction(.write, $0) }
            preparedStart.withLock { $0 = start }
        }
        groups = WriteGroups(pool)
        EventLoop.start(openStore)
    }

    var backlog: Int { pool.backlog + groups.backlog + lanes.values.reduce(0) { $0 + $1.count } }

    func write<Item: Sendable, Value: Sendable>(
        each items: [Item], turns: [Turn], lanes: [String?], grouping: Grouping<Item>?, by deadline: Deadline?,
        _ work: @escaping @Sendable (SQLConnection, Item) throws -> Value
    ) async -> [Result<Value, any Error>] {
        if let grouping {
            return await groups.write(each: items, turns: turns, lanes: lanes, grouping: grouping, by: deadline, work)
        }
        let writes = items.indices.map { index in
            let (item, turn, lane) = (items[index], turns[index], lanes[index])
            return Task.immediate { @EventLoop in
                try await self.write(in: lane, turn: turn, by: deadline) { try work($0, item) }
            }
        }
        var results: [Result<Value, any Error>] = []
        for write in writes { results.append(await write.result) }
        return results
    }

    private func write<Value: Sendable>(
        in lane: String?, turn: Turn, by deadline: Deadline?,
        _ work: @escaping @Sendable (SQLConnection) throws -> Value
    ) async throws -> Value {
        guard let lane else { return try await pool.transaction(.write, turn: turn, by: deadline, work) }
        let start = Clock.uptimeMilliseconds
        func takeIfFree() -> Bool {
            guard lanes[lane] == nil else { return false }
            lanes[lane] = []
            return true
        }
        await EventLoop.wait(unless: takeIfFree()) { lanes[lane]?.append($0) }
        defer { if let next = lanes[lane]?.popFirst() { next.resume() } else { lanes[lane] = nil } }
        return try await pool.transaction(.write, turn: turn, by: deadline, askedAt: start, work)
    }

    /// Readers wait for the store to be created, so that cannot be left to the first write.
    private func openStore() async {
        for attempt in 1... {
            do {
                groups.isDistributed = try await pool.transaction(.write, by: nil) { $0.isDistributed }
                hasOpened = true
                return
            } catch let error as UsageError {
                CurrentProcess.stop(because: error)
            } catch {
                if attempt == 1, !(error is ServerFailure) {
                    Log.error("the store cannot be opened", ["error": "\(error)"])
                }
                await EventLoop.sleep(milliseconds: min(attempt * 50, 1000))
            }
        }
    }
}
