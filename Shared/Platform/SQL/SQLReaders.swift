import VirgaSystem

/// Read-only connections, each on a thread of its own. A read sees every commit made before it began.
package final class SQLReaders: Sendable {
    private enum Engine {
        case sqlite(SQLiteReaders)
        case postgres(PostgresPool)
    }

    private let engine: Engine

    /// Connections open on first use, so the store need not exist yet. `threads` is for SQLite, whose readers
    /// never wait; PostgreSQL's pool has the size that its address gives.
    package init(_ format: StoreFormat, at location: StoreLocation, threads: Int) throws {
        switch location {
        case .sqlite(let path): engine = .sqlite(try SQLiteReaders(format, path: path, threads: threads))
        case .postgres(let address):
            engine = .postgres(
                try PostgresPool(format, at: address) { try $0.transaction(.write, format.requireUsable) })
        }
    }

    package convenience init(_ format: StoreFormat, settings: Settings, threads: Int) throws {
        try self.init(format, at: StoreLocation(of: format, settings: settings), threads: threads)
    }

    /// Reads that have not started yet.
    @EventLoop package var backlog: Int {
        switch engine {
        case .sqlite(let readers): readers.backlog
        case .postgres(let pool): pool.backlog
        }
    }

    /// Runs `work` on one snapshot, and again if the connection was lost. It stops at the caller's `Deadline`.
    @EventLoop
    package func read<Value: Sendable>(
        turn: Turn = .common, _ work: @escaping @Sendable (SQLConnection) throws -> Value
    ) async throws -> Value {
        switch engine {
        case .sqlite(let readers): try await readers.read(turn: turn, by: .current, work)
        case .postgres(let pool): try await pool.transaction(.snapshot, turn: turn, by: .current, work)
        }
    }
}
