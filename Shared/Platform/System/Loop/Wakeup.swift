/// Lets tasks on the loop wait until another task signals that something has changed.
///
/// Read `signals` before checking for the change, then wait after that count: a signal in between is not missed.
@EventLoop
package final class Wakeup {
    package private(set) var signals = 0
    private var waiters: [Int: (continuation: UnsafeContinuation<Void, Never>, timer: LoopTimer)] = [:]
    private var nextWaiter = 0

    package init() {}

    package func signal() {
        signals += 1
        for waiter in Array(waiters.keys) { wake(waiter) }
    }

    /// Returns when there have been more signals than `seen`, or the time is up.
    package func wait(after seen: Int, milliseconds: Int) async {
        await EventLoop.wait(unless: signals != seen || milliseconds <= 0) { continuation in
            nextWaiter += 1
            let waiter = nextWaiter
            waiters[waiter] = (continuation, EventLoop.after(milliseconds: milliseconds) { self.wake(waiter) })
        }
    }

    private func wake(_ waiter: Int) {
        guard let (continuation, timer) = waiters.removeValue(forKey: waiter) else { return }
        timer.cancel()
        continuation.resume()
    }
}
