import VirgaSystem

/// Connections to PostgreSQL, which open when transactions wait and close when they are not needed.
///
/// A transaction takes whichever connection is free first, so it never waits for one that is slow to open. Of those
/// that wait, the `Turn` that holds the fewest goes first, and the last few are kept for turns that hold none.
@EventLoop
final class PostgresPool {
    fileprivate struct Idle {
        let worker: PostgresWorker
        let connection: PostgresWorker.Connection
        let since: Int64
    }

    /// The right to a connection, which must be passed to `transaction` or `giveBack`.
    struct Lease {
        fileprivate let entry: Idle
        fileprivate let turn: Turn
    }

    private struct Waiter {
        let number: Int
        let since: Int64
        let deadline: Deadline?
        let isAwaited: Bool
        let continuation: UnsafeContinuation<Lease, any Error>
    }

    /// A transaction that has waited this long for a connection is refused unstarted: its caller is about to give up.
    private static let longestWait: Int64 = 12_000
    /// A little background work waits this long before another connection is opened, so that an idle service needs one.
    private static let backgroundPatience: Int64 = 100
    private static let tickMilliseconds = 50

    private let size: Int
    private var closed: [PostgresWorker]
    /// The one that was used last is used next, so that the others can expire.
    private var idle: [Idle] = []
    /// No turn's list is empty.
    private var waiting: [Turn: ArraySlice<Waiter>] = [:]
    private var leases: [Turn: Int] = [:]
    private var leaseCount = 0
    private var lastWaiter = 0
    private var isOpening = false
    private var failedOpenings: Int64 = 0
    private var mayOpenFrom: Int64 = 0
    private var isTicking = false

    /// `prepare` runs on each new connection, before its first transaction.
    nonisolated init(
        _ format: StoreFormat, at address: PostgresAddress, prepare: @escaping @Sendable (PostgresDriver) throws -> Void
    ) throws {
        size = address.poolSize
        closed = try (0..<size).map { _ in try PostgresWorker(address, schema: format.schemaName, prepare: prepare) }
    }

    var backlog: Int { waiting.values.reduce(0) { $0 + $1.count } }

    private var openCount: Int { size - closed.count - (isOpening ? 1 : 0) }

    func transaction<Value: Sendable>(
        _ access: PostgresDriver.Access, turn: Turn = .common, by deadline: Deadline?,
        askedAt start: Int64 = Clock.uptimeMilliseconds, _ work: @escaping @Sendable (SQLConnection) throws -> Value
    ) async throws -> Value {
        let isAwaited = Deadline.ofCaller != nil
        let lease = try await lease(for: turn, by: deadline, askedAt: start, isAwaited: isAwaited)
        return try await transaction(access, on: lease, by: deadline, isAwaited: isAwaited, work)
    }

    /// `isAwaited` is false for background work.
    func lease(for turn: Turn, by deadline: Deadline?, askedAt start: Int64, isAwaited: Bool) async throws -> Lease {
        if let refusal = Self.refusal(askedAt: start, by: deadline) { throw refusal }
        return try await withUnsafeThrowingContinuation { continuation in
            if mayLease(turn), let free = idle.popLast() { return continuation.resume(returning: lend(free, to: turn)) }
            lastWaiter += 1
            waiting[turn, default: []].append(
                Waiter(
                    number: lastWaiter, since: start, deadline: deadline, isAwaited: isAwaited,
                    continuation: continuation))
            openIfNeeded()
            keepTicking()
        }
    }

    func transaction<Value: Sendable>(
        _ access: PostgresDriver.Access, on lease: Lease, by deadline: Deadline?, isAwaited: Bool,
        _ work: @escaping @Sendable (SQLConnection) throws -> Value
    ) async throws -> Value {
        let (result, connection) = await lease.entry.worker.transaction(
            access, by: deadline, isAwaited: isAwaited, work)
        end(lease, with: connection)
        return try result.get()
    }

    func giveBack(_ lease: Lease) { end(lease, with: lease.entry.connection) }

    private func mayLease(_ turn: Turn) -> Bool {
        turn == .common || leases[turn] == nil || leaseCount < size - (size + 4) / 8
    }

    private func lend(_ entry: Idle, to turn: Turn) -> Lease {
        leases[turn, default: 0] += 1
        leaseCount += 1
        return Lease(entry: entry, turn: turn)
    }

    private func end(_ lease: Lease, with connection: PostgresWorker.Connection?) {
        leases[lease.turn] = leases[lease.turn].flatMap { $0 > 1 ? $0 - 1 : nil }
        leaseCount -= 1
        release(lease.entry.worker, with: connection)
    }

    /// The turn whose first waiter gets the next connection.
    private var nextTurn: Turn? {
        func rank(_ turn: Turn) -> (Int, Int) { (leases[turn] ?? 0, waiting[turn]?.first?.number ?? 0) }
        return waiting.keys.filter(mayLease).min { rank($0) < rank($1) }
    }

    static func refusal(askedAt start: Int64, by deadline: Deadline?) -> ServerFailure? {
        if deadline?.hasPassed == true { return .late }
        return Clock.uptimeMilliseconds - start < longestWait ? nil : .temporary("The database is busy")
    }

    /// A pooler's few server connections are shared by every replica, and only closing one gives another its turn.
    /// Without one, a spare connection's age counts too, since polls that happen to meet would keep it in use.
    private func hasExpired(_ entry: Idle, now: Int64) -> Bool {
        let (rest, age) = (now - entry.since, now - entry.connection.openedAt)
        return entry.connection.isPooled ? rest >= 100 || age >= 1000 : openCount > 1 && (rest >= 5000 || age >= 20_000)
    }

    private func release(_ worker: PostgresWorker, with connection: PostgresWorker.Connection?, isNew: Bool = false) {
        let now = Clock.uptimeMilliseconds
        if let entry = connection.map({ Idle(worker: worker, connection: $0, since: now) }),
            isNew || !hasExpired(entry, now: now)
        {
            idle.append(entry)
        } else {
            close(worker)
        }
        while !idle.isEmpty, let turn = nextTurn, let next = waiting[turn]?.popFirst() {
            if waiting[turn]?.isEmpty == true { waiting[turn] = nil }
            next.continuation.resume(returning: lend(idle.removeLast(), to: turn))
        }
        openIfNeeded()
        keepTicking()
    }

    private func close(_ worker: PostgresWorker) {
        worker.close()
        closed.append(worker)
    }

    /// One at a time, so that pools take turns at a pooler, and an outage costs one attempt at a time.
    private func openIfNeeded() {
        guard !isOpening, !closed.isEmpty, let first = nextTurn.flatMap({ waiting[$0]?.first }) else { return }
        let now = Clock.uptimeMilliseconds
        let isUrgent =
            backlog > 4 || now - first.since >= Self.backgroundPatience
            || waiting.values.joined().contains(where: \.isAwaited)
        guard openCount == 0 || isUrgent, now >= mayOpenFrom else { return }
        let (worker, lastConcerned) = (closed.removeLast(), lastWaiter)
        isOpening = true
        EventLoop.start { [self] in
            let (result, connection) = await worker.open()
            failedOpenings = connection == nil ? failedOpenings + 1 : 0
            mayOpenFrom = Clock.uptimeMilliseconds + min(failedOpenings * 25, 500)
            if case .failure(let error) = result {
                // Open connections can still serve those who wait, as when the server has no room for more.
                if openCount == 0 { refuseWaiters { $0.number <= lastConcerned ? error : nil } }
            }
            isOpening = false
            release(worker, with: connection, isNew: true)
        }
    }

    private func refuseWaiters(with error: (Waiter) -> (any Error)?) {
        waiting = waiting.compactMapValues { waiters in
            let kept = waiters.filter { waiter in
                guard let error = error(waiter) else { return true }
                waiter.continuation.resume(throwing: error)
                return false
            }
            return kept.isEmpty ? nil : ArraySlice(kept)
        }
    }

    private func keepTicking() {
        guard !isTicking, !waiting.isEmpty || idle.contains(where: { openCount > 1 || $0.connection.isPooled }) else {
            return
        }
        isTicking = true
        EventLoop.after(milliseconds: Self.tickMilliseconds) { [self] in
            isTicking = false
            refuseWaiters { Self.refusal(askedAt: $0.since, by: $0.deadline) }
            let now = Clock.uptimeMilliseconds
            while let index = idle.firstIndex(where: { hasExpired($0, now: now) }) {
                close(idle.remove(at: index).worker)
            }
            openIfNeeded()
            keepTicking()
        }
    }
}
