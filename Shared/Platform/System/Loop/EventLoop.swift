import CLinux
import Glibc
import Synchronization

/// The one thread that does a process's network I/O and runs its handlers.
///
/// It is an epoll loop and this actor's executor, so a request goes from socket to handler to socket without
/// changing threads. Nothing on it may block: SQLite and file work go to a `WorkerPool`.
@globalActor
package actor EventLoop {
    package static let shared = EventLoop()
    package static let sharedUnownedExecutor = executor.asUnownedSerialExecutor()
    package nonisolated var unownedExecutor: UnownedSerialExecutor { Self.sharedUnownedExecutor }

    fileprivate static let executor = LoopExecutor()

    /// Turns the calling thread into the loop, and exits the process with the status that `main` returns.
    package static func run(_ main: @escaping @EventLoop @Sendable () async -> Int32) -> Never {
        executor.adoptCurrentThread()
        enter {
            start { CurrentProcess.exit(await main()) }
        }
        while true {
            executor.runJobs()
            enter { Reactor.shared.turn(executor) }
        }
    }

    /// Runs loop code from a C callback, which libraries make on the loop's own thread.
    @inline(__always) package static func enter<Result>(_ body: @EventLoop () -> Result) -> Result {
        withoutActuallyEscaping(body) { unsafeBitCast($0, to: (() -> Result).self)() }
    }

    /// Starts a task within this turn. Preferring the loop keeps even the task's
    /// unisolated code here, where it would otherwise pass through the global thread pool.
    @EventLoop package static func start(_ work: @escaping @EventLoop @Sendable () async -> Void) {
        Deadline.leaving { _ = Task.immediate(executorPreference: executor) { @EventLoop in await work() } }
    }

    /// A task whose outcome can be awaited. Use it in place of `Task {}`, which lets other tasks run at every `await`, and
    /// needs the global thread pool. That traps if it has to start while the process has no file descriptor left.
    package static func task<Value: Sendable>(_ work: @escaping @EventLoop @Sendable () async throws -> Value)
        -> Task<Value, any Error>
    {
        Deadline.leaving { Task(executorPreference: executor) { try await work() } }
    }

    @discardableResult
    package static func task<Value: Sendable>(_ work: @escaping @EventLoop @Sendable () async -> Value)
        -> Task<Value, Never>
    {
        Deadline.leaving { Task(executorPreference: executor) { await work() } }
    }

    /// Suspends until `enqueue`'s continuation is resumed, unless `isNeedless`. Other tasks may run on the way into a
    /// suspension, so a test that is made before it can be out of date by then.
    @EventLoop package static func wait(
        unless isNeedless: @autoclosure () -> Bool, _ enqueue: (UnsafeContinuation<Void, Never>) -> Void
    ) async {
        guard !isNeedless() else { return }
        await withUnsafeContinuation { if isNeedless() { $0.resume() } else { enqueue($0) } }
    }

    /// Runs `work` when every task that can run has run, before the loop waits again.
    @EventLoop package static func atEndOfTurn(_ work: @escaping @EventLoop () -> Void) {
        Reactor.shared.endOfTurn.append(work)
    }

    /// Calls `handler` with epoll's flags while the descriptor has any of `events`. Replaces an earlier watch.
    @EventLoop package static func watch(
        _ descriptor: Int32, for events: IOEvents, _ handler: @escaping @EventLoop (IOEvents) -> Void
    ) {
        Reactor.shared.watch(descriptor, for: events, handler)
    }

    @EventLoop package static func stopWatching(_ descriptor: Int32) { Reactor.shared.stopWatching(descriptor) }

    @EventLoop @discardableResult
    package static func after(milliseconds: Int, _ work: @escaping @EventLoop () -> Void) -> LoopTimer {
        Reactor.shared.timers.add(at: Clock.uptimeMilliseconds + Int64(milliseconds), work)
    }

    @EventLoop package static func sleep(milliseconds: Int) async {
        await withUnsafeContinuation { continuation in after(milliseconds: milliseconds) { continuation.resume() } }
    }
}

/// What a descriptor is watched for, or is ready for.
package struct IOEvents: OptionSet, Sendable {
    package let rawValue: UInt32

    package init(rawValue: UInt32) { self.rawValue = rawValue }

    package static let readable = IOEvents(rawValue: EPOLLIN.rawValue)
    package static let writable = IOEvents(rawValue: EPOLLOUT.rawValue)
    package static let peerClosed = IOEvents(rawValue: EPOLLRDHUP.rawValue)
    package static let failed = IOEvents(rawValue: EPOLLERR.rawValue | EPOLLHUP.rawValue)
}

/// Runs Swift's jobs on the loop's thread, and wakes that thread for jobs from others.
///
/// Unchecked because only the loop's thread touches `localJobs`, and `thread` is set before any job exists.
private final class LoopExecutor: SerialExecutor, TaskExecutor, @unchecked Sendable {
    let wakeUp = eventfd(0, Int32(EFD_NONBLOCK | EFD_CLOEXEC))
    private var thread: pthread_t?
    private var localJobs: [UnownedJob] = []
    private let remote = Mutex((jobs: [UnownedJob](), isAsleep: false))

    func adoptCurrentThread() { thread = pthread_self() }
    func isIsolatingCurrentContext() -> Bool? { thread == pthread_self() }
    func checkIsolated() { precondition(thread == pthread_self(), "not on the event loop") }

    func enqueue(_ job: consuming ExecutorJob) {
        let job = UnownedJob(job)
        guard thread != pthread_self() else { return localJobs.append(job) }
        let wasAsleep = remote.withLock { remote in
            remote.jobs.append(job)
            defer { remote.isAsleep = false }
            return remote.isAsleep
        }
        if wasAsleep { eventfd_write(wakeUp, 1) }
    }

    func runJobs() {
        remote.withLock { remote in
            remote.isAsleep = false
            localJobs += remote.jobs
            remote.jobs.removeAll(keepingCapacity: true)
        }
        var next = 0
        while next < localJobs.count {
            let job = localJobs[next]
            job.runSynchronously(isolatedTo: asUnownedSerialExecutor(), taskExecutor: asUnownedTaskExecutor())
            next += 1
        }
        localJobs.removeAll(keepingCapacity: true)
    }

    /// False if a job is waiting. After true, the next job from another thread wakes the loop.
    func prepareToSleep() -> Bool {
        localJobs.isEmpty
            && remote.withLock { remote in
                remote.isAsleep = remote.jobs.isEmpty
                return remote.isAsleep
            }
    }
}

/// Waits in epoll, then calls the handlers of ready descriptors and due timers.
@EventLoop
private final class Reactor {
    static let shared = Reactor()

    var endOfTurn: [@EventLoop () -> Void] = []
    let timers = TimerQueue()
    private var handlers: [Int32: @EventLoop (IOEvents) -> Void] = [:]
    private var ready = [epoll_event](repeating: epoll_event(), count: 256)
    private let epoll = epoll_create1(Int32(EPOLL_CLOEXEC))

    init() {
        // Edge-triggered, so that the counter never needs reading.
        watch(EventLoop.executor.wakeUp, for: [.readable, IOEvents(rawValue: EPOLLET.rawValue)]) { _ in }
    }

    func watch(_ descriptor: Int32, for events: IOEvents, _ handler: @escaping @EventLoop (IOEvents) -> Void) {
        var event = epoll_event(events: events.rawValue, data: epoll_data_t(fd: descriptor))
        let isNew = handlers.updateValue(handler, forKey: descriptor) == nil
        if isNew || epoll_ctl(epoll, EPOLL_CTL_MOD, descriptor, &event) != 0 {
            epoll_ctl(epoll, EPOLL_CTL_ADD, descriptor, &event)
        }
    }

    func stopWatching(_ descriptor: Int32) {
        if handlers.removeValue(forKey: descriptor) != nil { epoll_ctl(epoll, EPOLL_CTL_DEL, descriptor, nil) }
    }

    func turn(_ executor: LoopExecutor) {
        // A few rounds let one piece of work lead to the next without a poll between, and still leave I/O its turn.
        for _ in 0..<4 where !endOfTurn.isEmpty {
            let due = endOfTurn
            endOfTurn = []
            for work in due { work() }
            executor.runJobs()
        }
        let timeout = endOfTurn.isEmpty && executor.prepareToSleep() ? timers.millisecondsUntilNext : 0
        let count = Int(epoll_wait(epoll, &ready, Int32(ready.count), timeout))
        for index in 0..<max(count, 0) { handlers[ready[index].data.fd]?(IOEvents(rawValue: ready[index].events)) }
        timers.runDue()
    }
}
