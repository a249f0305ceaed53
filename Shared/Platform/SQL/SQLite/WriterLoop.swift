import VirgaSystem

/// What the writer's thread does: it takes the waiting writes in turn, and commits them a few milliseconds' worth at a time.
struct WriterLoop {
    enum Entry: Sendable {
        case shared(QueuedWrite)
        /// Runs outside any transaction.
        case alone(@Sendable (StoreSpace) -> Void)
    }

    /// In microseconds. Within these, a transaction may work for twice as long as the last commit took, so that a disk with
    /// slow syncs does not spend all its time on them.
    private static let workTimes: ClosedRange<Int64> = 4000...20_000

    private let driver: SQLiteDriver
    private let space: StoreSpace
    private let willBegin: () -> Void
    private var waiting = FairQueue<Entry>()
    private var workTime = WriterLoop.workTimes.lowerBound

    /// `willBegin` is called as each entry leaves the queue.
    init(driver: SQLiteDriver, space: StoreSpace, willBegin: @escaping () -> Void) {
        self.driver = driver
        self.space = space
        self.willBegin = willBegin
    }

    mutating func run(taking arrivals: BlockingQueue<[(turn: Turn, entry: Entry)]>) {
        while true {
            if waiting.isEmpty || arrivals.count > 0 {
                for (turn, entry) in arrivals.take(upTo: .max).joined() { waiting.add(entry, turn: turn) }
            }
            guard let next = waiting.next else { continue }
            switch next.item {
            case .shared: transact()
            case .alone(let work):
                let start = Clock.uptimeMicroseconds
                willBegin()
                work(space)
                waiting.finish(next.turn, cost: Clock.uptimeMicroseconds - start)
            }
        }
    }

    private mutating func transact() {
        do { try driver.begin() } catch { return refuseWaitingWrites(with: error) }
        var writes: [QueuedWrite] = []
        var failure: (any Error)?
        do {
            try runDueWrites(&writes)
            let start = Clock.uptimeMicroseconds
            try space.commit()
            workTime = min(
                max(2 * (Clock.uptimeMicroseconds - start), Self.workTimes.lowerBound), Self.workTimes.upperBound)
        } catch {
            driver.rollBack()
            failure = driver.fullDiskError ?? error
        }
        for write in writes { write.group.finish(write.index, transactionError: failure) }
        space.didCommit()
    }

    /// No write has a savepoint. If one fails after it has written, the others are run again without it.
    private mutating func runDueWrites(_ writes: inout [QueuedWrite]) throws {
        var now = Clock.uptimeMicroseconds
        let end = now + workTime
        while now < end, driver.isInTransaction, let next = waiting.next, case .shared(let write) = next.item {
            // Those that are done should not wait for one that is likely to be long.
            guard writes.isEmpty || next.lastCost < workTime else { return }
            willBegin()
            writes.append(write)
            defer {
                let start = exchange(&now, with: Clock.uptimeMicroseconds)
                waiting.finish(next.turn, cost: now - start)
            }
            let before = driver.writeCount
            driver.canStartOver = true
            let hasSucceeded = write.group.run(write.index, on: driver, isUndoneAlone: false)
            driver.canStartOver = false
            let needsSavepoints = driver.mustStartOver
            guard driver.isInTransaction, needsSavepoints || (!hasSucceeded && driver.writeCount != before) else {
                continue
            }
            try driver.startOver()
            for write in writes.dropLast(needsSavepoints ? 0 : 1) {
                _ = write.group.run(write.index, on: driver, isUndoneAlone: true)
            }
            return
        }
    }

    /// Each would wait as long for the same answer.
    private mutating func refuseWaitingWrites(with error: any Error) {
        while let next = waiting.next, case .shared(let write) = next.item {
            willBegin()
            waiting.finish(next.turn, cost: 0)
            write.group.finish(write.index, transactionError: error)
        }
    }
}
