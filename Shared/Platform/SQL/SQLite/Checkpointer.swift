import Glibc
import Synchronization
import VirgaSystem

/// Copies the write-ahead log into the database on a thread of its own, so that writes do not wait for that.
///
/// The log starts over only once a checkpoint has caught up with the writer, which one running beside it never does.
/// So this thread copies the bulk, and the writer itself the little that has been added meanwhile.
///
/// This thread must never begin a checkpoint of a log that is wholly copied. A commit may start such a log over at
/// that moment, and SQLite before 3.51.3 then takes the new pages for copied, which loses them ("the WAL-reset bug").
final class Checkpointer: Sendable {
    private enum Phase {
        case resting, copying, catchingUp, copied
        /// A long read has kept the thread from copying the bulk, which must not fall to the writer when that read ends.
        case heldBack
    }

    private struct State {
        var phase = Phase.resting
        /// The log's length after the last commit.
        var logPages = 0
        /// Its length when the writer last waited for readers, since it last started over.
        var pagesAtLastWait = 0
    }

    /// Longer than nearly every read. The log has to outlast the others, such as a backup's.
    private static let waitForReadersMilliseconds: Int32 = 100

    private let fullLog: Int
    private let requests = BlockingQueue<Void>()
    private let state = Mutex(State())

    /// Takes the connection over. A longer log saves copying a page that is written again and again, and slows every
    /// read of a page.
    init(on driver: SQLiteDriver, fullLog pages: Int = 6000, mostLeftToWriter: Int = 3000) throws {
        fullLog = pages
        // A connection finds the log at its first read.
        try driver.runScript("PRAGMA synchronous = FULL; SELECT 1 FROM sqlite_schema LIMIT 1")
        // Only the new thread touches it.
        nonisolated(unsafe) let driver = driver
        try startThread { [self] in
            while true {
                _ = requests.take(upTo: .max)
                let (copied, pages) = (Self.checkpoint(driver), state.withLock { $0.logPages })
                var left = 0
                // A second pass takes what was written during the first.
                if let copied, copied < pages {
                    state.withLock { $0.phase = .catchingUp }
                    left = pages - (Self.checkpoint(driver) ?? pages)
                }
                state.withLock { [left] in $0.phase = left > mostLeftToWriter ? .heldBack : .copied }
            }
        }
    }

    var isCopying: Bool { state.withLock { $0.phase == .copying || $0.phase == .catchingUp } }

    /// Whatever is written now, the writer will have to copy itself.
    var isCatchingUp: Bool { state.withLock { $0.phase == .catchingUp } }

    /// Called on the writer's thread, outside any transaction.
    func didCommit(on writer: SQLiteDriver) {
        let pages = writer.takeLogPages()
        guard pages > 0 else { return }
        let phase = state.withLock { state in
            if pages < state.logPages { state.pagesAtLastWait = 0 }
            state.logPages = pages
            return state.phase
        }
        switch phase {
        case .resting where pages >= fullLog:
            state.withLock { $0.phase = .copying }
            requests.add(())
        case .copied:
            if pages >= fullLog { finish(logOf: pages, on: writer) }
            state.withLock { $0.phase = .resting }
        case .heldBack: state.withLock { $0.phase = .resting }
        default: break
        }
    }

    /// Copies the whole log and cuts it to nothing. False if a reader was in the way. Called as `didCommit` is.
    func emptyLog(on writer: SQLiteDriver) throws -> Bool {
        // The thread must not find the log wholly copied.
        while isCopying { usleep(1000) }
        _ = writer.takeLogPages()
        state.withLock { $0 = State() }
        return try writer.truncateLog(waitingForReaders: Self.waitForReadersMilliseconds)
    }

    /// Reads that always overlap would keep the log from ever starting over, so now and then the writer waits for them.
    private func finish(logOf pages: Int, on writer: SQLiteDriver) {
        let isOverdue = state.withLock { state in
            guard pages >= max(4 * fullLog, state.pagesAtLastWait + fullLog) else { return false }
            state.pagesAtLastWait = pages
            return true
        }
        Self.checkpoint(writer, waitingForReaders: isOverdue ? Self.waitForReadersMilliseconds : nil)
    }

    /// After a failure everything is still in the log, and a later checkpoint copies it.
    @discardableResult private static func checkpoint(_ driver: SQLiteDriver, waitingForReaders wait: Int32? = nil)
        -> Int?
    {
        do { return try driver.checkpoint(waitingForReaders: wait) } catch {
            Log.error("a checkpoint failed", ["error": "\(error)"])
            return nil
        }
    }
}
