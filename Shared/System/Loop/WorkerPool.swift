import Glibc

/// A queue that threads block on. Unchecked because `mutex` guards `items`.
package final class BlockingQueue<Item: Sendable>: @unchecked Sendable {
    private let mutex = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)
    private let arrival = UnsafeMutablePointer<pthread_cond_t>.allocate(capacity: 1)
    private var items: [Item] = []

    package init() {
        pthread_mutex_init(mutex, nil)
        pthread_cond_init(arrival, nil)
    }

    deinit {
        mutex.deallocate()
        arrival.deallocate()
    }

    package var count: Int {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        return items.count
    }

    package func add(_ item: Item) {
        pthread_mutex_lock(mutex)
        items.append(item)
        pthread_mutex_unlock(mutex)
        pthread_cond_signal(arrival)
    }

    /// Waits for an item, then takes as many as are there, up to `limit`.
    package func take(upTo limit: Int) -> [Item] {
        pthread_mutex_lock(mutex)
        defer { pthread_mutex_unlock(mutex) }
        while items.isEmpty { pthread_cond_wait(arrival, mutex) }
        let taken = Array(items.prefix(limit))
        items.removeFirst(taken.count)
        return taken
    }
}

/// Threads for blocking work, each with a state of its own, such as a database connection.
package final class WorkerPool<State>: Sendable {
    private let queue = BlockingQueue<@Sendable (State) -> Void>()

    package init(threads: Int, makeState: @escaping @Sendable () -> State) throws {
        for _ in 0..<threads {
            try startThread { [queue] in
                let state = makeState()
                while true { for job in queue.take(upTo: 1) { job(state) } }
            }
        }
    }

    /// Jobs that no thread has started yet.
    package var backlog: Int { queue.count }

    @EventLoop
    package func run<Value: Sendable>(_ work: @escaping @Sendable (State) throws -> Value) async throws -> Value {
        try await withUnsafeThrowingContinuation { continuation in
            queue.add { state in continuation.resume(with: Result { try work(state) }) }
        }
    }
}

/// Starts a thread that lasts as long as the process.
package func startThread(_ body: @escaping @Sendable () -> Void) throws {
    final class Box {
        let body: () -> Void
        init(_ body: @escaping () -> Void) { self.body = body }
    }
    var thread = pthread_t()
    let status = pthread_create(
        &thread, nil,
        { context in
            if let context { Unmanaged<Box>.fromOpaque(context).takeRetainedValue().body() }
            return nil
        }, Unmanaged.passRetained(Box(body)).toOpaque())
    guard status == 0 else { throw SystemError("start a thread", code: status) }
}
