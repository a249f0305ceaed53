import CGatheredLog
import CSQLite
import VirgaSystem

extension SQLError {
    fileprivate init(sqlite code: Int32, _ description: String) {
        let kind: Kind =
            switch code & 0xFF {
            case SQLITE_FULL: .diskFull
            // SQLITE_IOERR_SHMSIZE: the log's index could not be made longer.
            case SQLITE_IOERR where code >> 8 == 19: .diskFull
            case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL: .busy
            case SQLITE_IOERR, SQLITE_CANTOPEN, SQLITE_READONLY: .inaccessible
            case SQLITE_CORRUPT, SQLITE_NOTADB: .damaged
            case SQLITE_INTERRUPT: .late
            default: .fault
            }
        self.init(kind: kind, description: description)
    }

    fileprivate static let rolledBack = SQLError(kind: .busy, description: "an earlier failure ended the transaction")
}

/// One SQLite connection, used by one thread.
final class SQLiteDriver: SQLDriver {
    /// A prepared statement. SQLite numbers parameters in the order in which they appear, whatever their names.
    private final class Statement {
        let handle: OpaquePointer
        /// SQLite's number for each of `$1`, `$2` and so on, or 0 for one that the statement does not use.
        let positions: [Int32]
        /// The words of its text if it writes. No store has triggers or views, so those name every table that it changes.
        let writtenWords: Set<String>?

        init(_ handle: OpaquePointer, text: String, valueCount: Int) {
            self.handle = handle
            writtenWords =
                sqlite3_stmt_readonly(handle) != 0
                ? nil : Set(text.split { !$0.isLetter && !$0.isNumber && $0 != "_" }.map(String.init))
            positions = (0..<valueCount).map { sqlite3_bind_parameter_index(handle, "$\($0 + 1)") }
        }
    }

    static let busyMilliseconds: Int32 = 5000

    let handle: OpaquePointer
    private let path: String
    private var statements = StatementCache<Statement>(for: .sqlite)
    /// After some errors SQLite rolls back by itself, and would then commit each later statement on its own.
    private var requiresTransaction = false
    private var logPages = 0
    private var changedRowsAtBegin: Int64 = 0
    /// The error, if a statement has found the disk full since `begin`.
    private(set) var fullDiskError: SQLError?
    private let tableMemo = TableMemo()
    /// How many statements it has begun that may write.
    private(set) var writeCount = 0
    /// Set while the transaction's owner is ready to run it again, if it finds that it `mustStartOver`.
    var canStartOver = false
    private(set) var mustStartOver = false

    /// Statistics take a process-wide lock on every allocation.
    private static let configuration = virga_sqlite_disable_memory_statistics()

    private static let gatheringRegistration = virga_register_gathered_log()

    /// A connection that `gathersLog` writes a commit's pages together when it syncs them, so it must sync every commit.
    init(path: String, isReadOnly: Bool, gathersLog: Bool = false) throws {
        _ = Self.configuration
        if gathersLog { _ = Self.gatheringRegistration }
        var opened: OpaquePointer?
        let access = isReadOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
        let flags = access | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE
        let code = sqlite3_open_v2(path, &opened, flags, gathersLog ? virga_gathered_log_name() : nil)
        guard code == SQLITE_OK, let opened else {
            sqlite3_close(opened)
            throw SQLError(sqlite: code, "cannot open \(path): \(String(cString: sqlite3_errstr(code)))")
        }
        handle = opened
        self.path = path
        sqlite3_busy_timeout(handle, Self.busyMilliseconds)
        // Otherwise a statement is compiled again at every run, if one of its values might suit a partial index.
        _ = virga_sqlite_keep_plans(handle)
    }

    deinit {
        for statement in statements.all { sqlite3_finalize(statement.handle) }
        sqlite3_close(handle)
    }

    var connection: SQLConnection { SQLConnection(driver: self) }
    var dialect: Dialect { .sqlite }
    var needsLocks: Bool { false }
    var memo: TableMemo? { requiresTransaction ? tableMemo : nil }
    var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }
    /// Since the connection opened, with those that were rolled back.
    var changedRows: Int64 { sqlite3_total_changes64(handle) }
    var hasChangedRows: Bool { changedRows != changedRowsAtBegin }

    /// Turns off SQLite's own checkpoints, and has it report the log's length after each commit instead.
    func countLogPages() {
        sqlite3_wal_hook(
            handle,
            { context, _, _, pages in
                if let context {
                    Unmanaged<SQLiteDriver>.fromOpaque(context).takeUnretainedValue().logPages = Int(pages)
                }
                return SQLITE_OK
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    /// The log's length, or 0 if nothing has been committed since the last call.
    func takeLogPages() -> Int { exchange(&logPages, with: 0) }

    /// Returns how many of the log's pages are now in the database, or `nil` if another connection was in the way.
    /// With a time to wait, in milliseconds, it also sees to it that the next write starts the log over.
    func checkpoint(waitingForReaders wait: Int32?) throws -> Int? {
        try checkpoint(wait == nil ? SQLITE_CHECKPOINT_PASSIVE : SQLITE_CHECKPOINT_RESTART, waiting: wait)
    }

    /// Copies the whole log, and gives its space back. False if another connection was in the way.
    func truncateLog(waitingForReaders wait: Int32) throws -> Bool {
        try checkpoint(SQLITE_CHECKPOINT_TRUNCATE, waiting: wait) != nil
    }

    private func checkpoint(_ mode: Int32, waiting wait: Int32?) throws -> Int? {
        sqlite3_busy_timeout(handle, wait ?? 0)
        defer { sqlite3_busy_timeout(handle, Self.busyMilliseconds) }
        var copied: Int32 = 0
        let code = sqlite3_wal_checkpoint_v2(handle, "main", mode, nil, &copied)
        guard code == SQLITE_OK || code & 0xFF == SQLITE_BUSY else { throw error(code, "a checkpoint") }
        return code == SQLITE_OK ? Int(copied) : nil
    }

    /// Begins a write, which `commit` or `rollBack` must end.
    func begin() throws {
        (changedRowsAtBegin, fullDiskError) = (changedRows, nil)
        try connection.run("BEGIN IMMEDIATE")
        requiresTransaction = true
    }

    /// A COMMIT that fails may leave the transaction open, so this rolls it back.
    func commit() throws {
        virga_begin_gathering()
        defer {
            virga_end_gathering()
            rollBack()
        }
        try connection.run("COMMIT")
    }

    /// Commits what `work` does, or undoes it.
    func write(_ work: (SQLConnection) throws -> Void) throws {
        try begin()
        defer { rollBack() }
        try work(connection)
        try commit()
    }

    /// Interrupts the statements of `work` at the deadline. That would undo a whole transaction that had written.
    func reading<Value>(until deadline: Deadline?, _ work: (SQLConnection) throws -> Value) throws -> Value {
        guard var deadline else { return try work(connection) }
        return try withUnsafeMutablePointer(to: &deadline) { pointer in
            sqlite3_progress_handler(handle, 10_000, { $0?.load(as: Deadline.self).hasPassed == true ? 1 : 0 }, pointer)
            defer { sqlite3_progress_handler(handle, 0, nil, nil) }
            return try work(connection)
        }
    }

    func rollBack() {
        (requiresTransaction, mustStartOver) = (false, false)
        tableMemo.forgetAll()
        if isInTransaction { try? connection.run("ROLLBACK") }
    }

    func configure(for format: StoreFormat) throws {
        try runScript("PRAGMA temp_store = MEMORY; PRAGMA cache_size = \(format.isLarge ? -32768 : -2048)")
    }

    /// Call it after the connection's first read, and before anybody hears what was read.
    ///
    /// The first connection to a store takes every whole commit in the log for done, also one whose writer was killed
    /// before it could sync. SQLite keeps no lock on the log, so opening and closing that here drops none.
    func syncRecoveredLog() throws {
        // If the store is a link, its log lies beside the real file.
        let log = String(cString: sqlite3_filename_wal(sqlite3_db_filename(handle, "main")))
        for path in [log, FileSystem.folder(of: log)] { try FileSystem.syncIfPossible(path) }
    }

    func runScript(_ sql: String) throws {
        writeCount += 1
        tableMemo.forgetAll()
        let code = sqlite3_exec(handle, sql, nil, nil, nil)
        guard code == SQLITE_OK else { throw error(code, sql) }
    }

    var isDistributed: Bool { false }

    func lock(_ name: String, _ mode: LockMode) {}

    func fail(with error: SQLError) throws { throw error }

    func execute(
        _ sql: SQL, _ values: [any SQLBindable], for use: StatementUse, visit: (SQLRow) throws -> Bool
    ) throws -> Int64 {
        try step(sql, values, visit)
        return use == .newID ? sqlite3_last_insert_rowid(handle) : Int64(sqlite3_changes(handle))
    }

    /// Copies the database as the open transaction sees it, page by page. The target must be empty.
    func copy(to target: SQLiteDriver, afterPages: (_ done: Int64, _ total: Int64) -> Void) throws {
        guard let copy = sqlite3_backup_init(target.handle, "main", handle, "main") else {
            throw target.error(sqlite3_errcode(target.handle), "a backup")
        }
        defer { sqlite3_backup_finish(copy) }
        var code = SQLITE_OK
        while code != SQLITE_DONE {
            code = sqlite3_backup_step(copy, 1024)
            guard code == SQLITE_OK || code == SQLITE_DONE else {
                throw SQLError(sqlite: code, "cannot copy a database: \(String(cString: sqlite3_errstr(code)))")
            }
            let total = Int64(sqlite3_backup_pagecount(copy))
            afterPages(total - Int64(sqlite3_backup_remaining(copy)), total)
        }
    }

    func undoingOnFailure<Value>(_ work: () throws -> Value) throws -> Value {
        try connection.run("SAVEPOINT work")
        do {
            let value = try work()
            try connection.run("RELEASE work")
            return value
        } catch {
            // After some errors SQLite has already rolled the whole transaction back. If the work cannot be undone
            // alone, everything must be.
            if isInTransaction, (try? runScript("ROLLBACK TO work; RELEASE work")) == nil {
                try connection.run("ROLLBACK")
            }
            throw error
        }
    }

    /// Does for its caller what `undoingOnFailure` does. A savepoint copies every page that is changed under it.
    func startingOverOnFailure<Value>(_ work: () throws -> Value) throws -> Value {
        guard canStartOver else { return try undoingOnFailure(work) }
        let before = writeCount
        do { return try work() } catch {
            guard writeCount != before, isInTransaction else { throw error }
            mustStartOver = true
            throw SQLError.rolledBack
        }
    }

    /// Undoes the whole transaction, and begins another.
    func startOver() throws {
        mustStartOver = false
        try connection.run("ROLLBACK")
        try runScript("BEGIN IMMEDIATE")
    }

    private func step(_ sql: SQL, _ values: [any SQLBindable], _ visit: (SQLRow) throws -> Bool) throws {
        guard !requiresTransaction || isInTransaction, !mustStartOver else { throw SQLError.rolledBack }
        let prepared = try statements[sql] ?? prepare(sql, valueCount: values.count)
        if let words = prepared.writtenWords {
            writeCount += 1
            tableMemo.forget(tablesAmong: words)
        }
        let statement = prepared.handle
        defer { sqlite3_reset(statement) }
        for (value, position) in zip(values, prepared.positions) where position > 0 {
            let code = bind(value.sqlValue, at: position, in: statement)
            guard code == SQLITE_OK else { throw error(code, sql.text(for: .sqlite)) }
        }
        while true {
            let code = sqlite3_step(statement)
            if code == SQLITE_DONE { return }
            guard code == SQLITE_ROW else { throw error(code, sql.text(for: .sqlite)) }
            guard try visit(SQLRow(source: .sqlite(statement: statement))) else { return }
        }
    }

    private func prepare(_ sql: SQL, valueCount: Int) throws -> Statement {
        var prepared: OpaquePointer?
        let text = sql.text(for: .sqlite)
        let code = sqlite3_prepare_v3(handle, text, -1, UInt32(SQLITE_PREPARE_PERSISTENT), &prepared, nil)
        guard let prepared else { throw error(code, text) }
        let statement = Statement(prepared, text: text, valueCount: valueCount)
        // SQLite would take a parameter without a value for NULL, where PostgreSQL refuses the statement.
        guard statement.positions.count(where: { $0 > 0 }) == sqlite3_bind_parameter_count(prepared) else {
            sqlite3_finalize(prepared)
            throw SQLError(kind: .fault, description: "a parameter has no value in \(text.quoted)")
        }
        statements[sql] = statement
        return statement
    }

    private func bind(_ value: SQLValue, at index: Int32, in statement: OpaquePointer) -> Int32 {
        switch value {
        case .null: return sqlite3_bind_null(statement, index)
        case .integer(let integer): return sqlite3_bind_int64(statement, index, integer)
        case .blob(let bytes): return virga_sqlite_bind_blob(statement, index, bytes, bytes.count)
        case .text(var string):
            return string.withUTF8 { virga_sqlite_bind_text(statement, index, $0.baseAddress, $0.count) }
        case .utf8(let text):
            var string = text.string
            return string.withUTF8 { virga_sqlite_bind_blob(statement, index, $0.baseAddress, $0.count) }
        }
    }

    private func error(_ code: Int32, _ sql: String) -> SQLError {
        let message = String(cString: sqlite3_errmsg(handle))
        let error = SQLError(sqlite: code, "SQLite error \(code) on \(path), \(message), in \(sql.quoted)")
        if error.kind == .diskFull { fullDiskError = error }
        return error
    }
}
