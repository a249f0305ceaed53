/// A transaction on SQLite or PostgreSQL, used by one thread.
///
/// Services reach it through the table types in `Shared/Stores`, which hold every statement.
package struct SQLConnection {
    let driver: any SQLDriver
    var announcements: Announcements?

    package var dialect: Dialect { driver.dialect }
    var postgres: PostgresDriver? { dialect == .postgres ? unsafeDowncast(driver, to: PostgresDriver.self) : nil }

    /// Runs several statements that take no values, with no limit on their time.
    package func runScript(_ sql: SQL) throws { try driver.runScript(sql.text(for: dialect)) }

    package func run(_ sql: SQL, _ values: any SQLBindable...) throws {
        _ = try driver.execute(sql, values, for: .effect) { _ in true }
    }

    /// Returns how many rows the statement changed. On PostgreSQL that costs a round trip, which `run` does not.
    package func change(_ sql: SQL, _ values: any SQLBindable...) throws -> Int {
        Int(try driver.execute(sql, values, for: .changedRows) { _ in true })
    }

    /// Returns the new row's `id`.
    package func insert(_ sql: SQL, _ values: any SQLBindable...) throws -> Int64 {
        try driver.execute(sql, values, for: .newID) { _ in true }
    }

    /// PostgreSQL sends every row that matches, so a statement that can match several needs `LIMIT 1`.
    package func first<Value>(_ sql: SQL, _ values: any SQLBindable..., read: (SQLRow) throws -> Value) throws -> Value?
    {
        try first(sql, values, read)
    }

    /// Whether `first` finds a row.
    package func exists(_ sql: SQL, _ values: any SQLBindable...) throws -> Bool {
        try first(sql, values) { _ in } != nil
    }

    /// The first column of the row that `first` finds, or 0.
    package func integer(_ sql: SQL, _ values: any SQLBindable...) throws -> Int64 {
        try first(sql, values) { $0.integer(0) } ?? 0
    }

    package func all<Value>(_ sql: SQL, _ values: any SQLBindable..., read: (SQLRow) throws -> Value) throws -> [Value]
    {
        var rows: [Value] = []
        _ = try driver.execute(sql, values, for: .rows) { row in
            rows.append(try read(row))
            return true
        }
        return rows
    }

    /// Visits rows until `visit` returns false. It must not run the same statement. Citus reads all the rows before it
    /// gives the first, so a scan that may stop early should say how to resume it.
    package func scan(_ sql: SQL, _ values: any SQLBindable..., while visit: (SQLRow) throws -> Bool) throws {
        _ = try driver.execute(sql, values, for: .cursor, visit: visit)
    }

    /// As `scan`, and PostgreSQL is asked for a page at a time. `next` is given a page's last row, and returns the value
    /// for `$place` with which the statement goes on after it.
    package func scan(
        _ sql: SQL, _ values: any SQLBindable..., resumingAt place: Int, with next: (SQLRow) -> any SQLBindable,
        while visit: (SQLRow) throws -> Bool
    ) throws {
        guard let postgres else {
            _ = try driver.execute(sql, values, for: .cursor, visit: visit)
            return
        }
        var (values, limit, visited) = (values, PageSize.first(after: postgres.lastScans[sql]), 0)
        defer { postgres.lastScans[sql] = visited }
        while true {
            var count = 0
            var resumption: (any SQLBindable)?
            let bytes = try driver.execute(sql, values + [limit], for: .page) { row in
                visited += 1
                guard try visit(row) else { return false }
                count += 1
                if count == limit { resumption = next(row) }
                return true
            }
            guard let resumption else { return }
            (values[place - 1], limit) = (resumption, PageSize.after(limit, ofBytes: Int(bytes)))
        }
    }

    /// Runs `work` inside the current transaction. If it throws, its writes are undone and its `StoreLock`s let go.
    ///
    /// If a failure after writing `isRare`, SQLite's writer spares the savepoint, and runs the transaction again after one.
    package func undoingOnFailure<Value>(isRare: Bool = false, _ work: () throws -> Value) throws -> Value {
        if isRare, let driver = driver as? SQLiteDriver { return try driver.startingOverOnFailure(work) }
        return try driver.undoingOnFailure(work)
    }

    /// True when writing to PostgreSQL. Each statement then sees the latest commits, and what the transaction reads
    /// stays true only if it holds a lock: a `StoreLock`, or a row's, by `SQL.locking`.
    package var needsLocks: Bool { driver.needsLocks }

    /// True on Citus. A read then has a snapshot for each node, taken when it first goes there, and a write to several
    /// nodes shows on one a moment before the next.
    package var isDistributed: Bool { driver.isDistributed }

    /// Has the transaction run again from its start, for a read that has found its snapshots to disagree.
    package func startOver(because reason: String) throws {
        try driver.fail(with: SQLError(kind: .lostRace, description: reason))
    }

    /// Holds a lock until the transaction ends. It does nothing unless `needsLocks`.
    ///
    /// On PostgreSQL the request is only queued, and the next statement that returns something waits for it.
    package func hold(_ lock: some StoreLock, _ mode: LockMode) throws {
        if driver.needsLocks { try driver.lock(lock.name, mode) }
    }

    /// On PostgreSQL, holds the shared advisory lock `key` for as long as this process runs and is connected.
    package func holdWhileRunning(_ key: Int64) throws {
        guard let postgres else { return }
        try postgres.session.server.channel().hold(key)
        // The channel takes a moment, and the pool may close this connection at any time.
        try run("SELECT pg_advisory_lock_shared($1)", key)
    }

    /// Returns once every lock that has been asked for is held, for a caller that goes on to read something else than
    /// the store, such as the clock.
    package func waitForLocks() throws {
        if driver.needsLocks { _ = try exists("SELECT 1") }
    }

    /// The highest `id` that the table has ever given out, which may belong to a deleted row, or 0.
    package func lastID(of table: TableDefinition) throws -> Int64 { try driver.lastID(in: table.name) }

    /// Makes the table's next `id` the one after this.
    package func setLastID(_ id: Int64, of table: TableDefinition) throws { try driver.setLastID(id, in: table.name) }

    private func first<Value>(_ sql: SQL, _ values: [any SQLBindable], _ read: (SQLRow) throws -> Value) throws
        -> Value?
    {
        var value: Value?
        _ = try driver.execute(sql, values, for: .rows) { row in
            value = try read(row)
            return false
        }
        return value
    }
}
