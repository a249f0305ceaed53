import VirgaSystem

/// Puts the writes that wait together into one transaction, where each still succeeds or fails alone.
///
/// A group is hurried: it is undone if it has to wait for a lock, or if one of its writes is slow, and each then has a
/// transaction of its own. So a group is in no lasting deadlock, and nobody waits for a lock that only another needs.
@EventLoop
final class WriteGroups {
    /// Hands over one write's outcome, once its transaction has ended.
    private typealias Delivery = @EventLoop @Sendable () -> Void

    private struct Write: Sendable {
        let item: any Sendable
        let lane: String?
        let rows: Int
        let since: Int64
        let deadline: Deadline?
        let isAwaited: Bool
        /// Whether its caller waits for other writes too, and so cannot wait long for this one.
        let hasCompany: Bool
        var goesAlone = false
        let run: @Sendable (SQLConnection) throws -> Delivery
        let fail: @EventLoop @Sendable (any Error) -> Void
    }

    private struct Key: Hashable {
        let kind: ObjectIdentifier
        let turn: Turn
        let owner: String?
    }

    /// The writes that may share transactions.
    @EventLoop private final class Queue {
        let key: Key
        let readAhead: @Sendable (SQLConnection, [any Sendable]) throws -> Void
        var waiting: [Write] = []
        /// Those of the running writes. Another write in one of them would only wait for its lock.
        var busyLanes: Set<String> = []
        /// When each running transaction began.
        var starts: [Int64] = []
        var isLeasing = false

        init(_ key: Key, readAhead: @escaping @Sendable (SQLConnection, [any Sendable]) throws -> Void) {
            (self.key, self.readAhead) = (key, readAhead)
        }
    }

    /// The outcomes of one call's writes.
    @EventLoop private final class Outcomes<Value: Sendable> {
        private var results: [Result<Value, any Error>?]
        private var missing: Int
        private let continuation: UnsafeContinuation<[Result<Value, any Error>], Never>

        init(count: Int, _ continuation: UnsafeContinuation<[Result<Value, any Error>], Never>) {
            results = Array(repeating: nil, count: count)
            missing = count
            self.continuation = continuation
        }

        func set(_ index: Int, to result: Result<Value, any Error>) {
            results[index] = result
            missing -= 1
            if missing == 0 { continuation.resume(returning: results.compactMap { $0 }) }
        }
    }

    /// Each write may hold a lock of its own, in a table that all of PostgreSQL's sessions share.
    private static let mostWrites = 64
    private static let mostRows = 256
    /// While this many transactions are running that began within the last tick, writes gather until a group is full.
    private static let freshTransactions = 2
    private static let tickMilliseconds: Int64 = 10
    /// How long a group waits for a lock, and after how long it begins no further write.
    private nonisolated static let hurryMilliseconds: Int64 = 50
    /// How long one write of a group may take, and how long one with company may wait to begin.
    private nonisolated static let patienceMilliseconds: Int64 = 100

    var isDistributed = true
    private let pool: PostgresPool
    private var queues: [Key: Queue] = [:]
    private var isTicking = false

    init(_ pool: PostgresPool) { self.pool = pool }

    var backlog: Int { queues.values.reduce(0) { $0 + $1.waiting.count } }

    func write<Item: Sendable, Value: Sendable>(
        each items: [Item], turns: [Turn], lanes: [String?], grouping: Grouping<Item>, by deadline: Deadline?,
        _ work: @escaping @Sendable (SQLConnection, Item) throws -> Value
    ) async -> [Result<Value, any Error>] {
        guard !items.isEmpty else { return [] }
        let (now, isAwaited) = (Clock.uptimeMilliseconds, Deadline.ofCaller != nil)
        return await withUnsafeContinuation { continuation in
            let outcomes = Outcomes<Value>(count: items.count, continuation)
            var used: [Queue] = []
            for (index, item) in items.enumerated() {
                let write = Write(
                    item: item, lane: lanes[index], rows: grouping.rows(item), since: now, deadline: deadline,
                    isAwaited: isAwaited, hasCompany: items.count > 1,
                    run: { connection in
                        let value = try work(connection, item)
                        return { outcomes.set(index, to: .success(value)) }
                    }, fail: { outcomes.set(index, to: .failure($0)) })
                let key = Key(
                    kind: ObjectIdentifier(Item.self), turn: turns[index],
                    owner: isDistributed ? grouping.owner(item) : nil)
                let queue =
                    queues[key] ?? Queue(key) { try grouping.readAhead($0, $1.compactMap { item in item as? Item }) }
                if used.last !== queue {
                    queues[key] = queue
                    used.append(queue)
                }
                if let write = write.rows > Self.mostRows ? separated(write) : write { queue.waiting.append(write) }
            }
            for queue in used { advance(queue) }
        }
    }

    /// The write as one that shares no transaction, unless its caller must bring it again for that.
    private func separated(_ write: Write) -> Write? {
        guard !write.hasCompany else {
            write.fail(MustGoAlone())
            return nil
        }
        var alone = write
        alone.goesAlone = true
        return alone
    }

    /// The places of the writes for the next transaction, and whether waiting could add no more.
    private func nextGroup(in queue: Queue) -> (places: [Int], isFull: Bool) {
        var (places, rows, closedLanes) = ([Int](), 0, queue.busyLanes)
        for (place, write) in queue.waiting.enumerated() where write.lane.map(closedLanes.contains) != true {
            if write.goesAlone {
                if places.isEmpty { return ([place], true) }
                if let lane = write.lane { closedLanes.insert(lane) }
                continue
            }
            rows += write.rows
            guard rows <= Self.mostRows, places.count < Self.mostWrites else { return (places, true) }
            places.append(place)
        }
        return (places, false)
    }

    private func advance(_ queue: Queue) {
        guard !queue.waiting.isEmpty else {
            if queue.starts.isEmpty, !queue.isLeasing, queues[queue.key] === queue { queues[queue.key] = nil }
            return
        }
        keepTicking()
        guard !queue.isLeasing, case let next = nextGroup(in: queue), let first = next.places.first else { return }
        let now = Clock.uptimeMilliseconds
        let fresh = queue.starts.count { now - $0 < Self.tickMilliseconds }
        guard next.isFull || fresh < Self.freshTransactions else { return }
        queue.isLeasing = true
        EventLoop.start { [self, isAwaited = queue.waiting[first].isAwaited] in
            // The group is chosen only once there is a connection, so a busy pool makes larger ones.
            do {
                let lease = try await pool.lease(for: queue.key.turn, by: nil, askedAt: now, isAwaited: isAwaited)
                await run(takeGroup(from: queue), of: queue, on: lease)
            } catch {
                for write in takeGroup(from: queue) { write.fail(error) }
            }
            advance(queue)
        }
    }

    private func takeGroup(from queue: Queue) -> [Write] {
        queue.isLeasing = false
        refuseOverdue(in: queue)
        let places = nextGroup(in: queue).places
        guard places.count < queue.waiting.count else { return exchange(&queue.waiting, with: []) }
        let (group, taken) = (places.map { queue.waiting[$0] }, Set(places))
        queue.waiting = queue.waiting.indices.filter { !taken.contains($0) }.map { queue.waiting[$0] }
        return group
    }

    private func run(_ group: [Write], of queue: Queue, on lease: PostgresPool.Lease) async {
        guard let first = group.first else { return pool.giveBack(lease) }
        let (start, lanes) = (Clock.uptimeMilliseconds, Set(group.compactMap(\.lane)))
        queue.starts.append(start)
        queue.busyLanes.formUnion(lanes)
        advance(queue)
        let isHurried = group.count > 1 || first.hasCompany
        let deadline = group.compactMap(\.deadline).min { $0.remainingMilliseconds < $1.remainingMilliseconds }
        var again: [Write] = []
        do {
            let deliveries = try await pool.transaction(
                .write, on: lease, by: deadline, isAwaited: group.contains(where: \.isAwaited)
            ) { [readAhead = queue.readAhead] connection -> [Delivery] in
                let driver = isHurried ? connection.postgres : nil
                try driver?.hurry(milliseconds: Self.hurryMilliseconds)
                try readAhead(connection, group.map(\.item))
                return try driver.map { Self.attempt(group, on: $0) } ?? [first.run(connection)]
            }
            for deliver in deliveries { deliver() }
            again = Array(group.dropFirst(deliveries.count))
        } catch {
            // Any other failure is the server's as a whole, and may even have come after the commit.
            if isHurried, (error as? ServerFailure ?? .late) == .late {
                again = group.compactMap(separated)
            } else {
                for write in group { write.fail(error) }
            }
        }
        queue.waiting.insert(contentsOf: again, at: 0)
        queue.busyLanes.subtract(lanes)
        if let place = queue.starts.firstIndex(of: start) { queue.starts.remove(at: place) }
    }

    /// Runs the first writes, or all of them if they are quick.
    private nonisolated static func attempt(_ group: [Write], on driver: PostgresDriver) -> [Delivery] {
        let end = Clock.uptimeMilliseconds + hurryMilliseconds
        var deliveries: [Delivery] = []
        for write in group {
            do {
                deliveries.append(try driver.attempt(within: patienceMilliseconds) { try write.run(driver.connection) })
            } catch {
                deliveries.append { write.fail(error) }
            }
            if Clock.uptimeMilliseconds > end { break }
        }
        return deliveries
    }

    private func refuseOverdue(in queue: Queue) {
        let now = Clock.uptimeMilliseconds
        queue.waiting.removeAll { write in
            if let refusal = PostgresPool.refusal(askedAt: write.since, by: write.deadline) {
                write.fail(refusal)
            } else if write.hasCompany, now - write.since > Self.patienceMilliseconds {
                write.fail(MustGoAlone())
            } else {
                return false
            }
            return true
        }
    }

    private func keepTicking() {
        guard !isTicking else { return }
        isTicking = true
        EventLoop.after(milliseconds: Int(Self.tickMilliseconds)) { [self] in
            isTicking = false
            for queue in queues.values {
                refuseOverdue(in: queue)
                advance(queue)
            }
        }
    }
}
