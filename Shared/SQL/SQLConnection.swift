import CSQLite
import VirgaModel
import VirgaSystem

/// Keeps the code and the SQL, and never the bound values.
package struct SQLError: ClientFacingError, CustomStringConvertible {
    let code: Int32
    package let description: String

    static let rolledBack = SQLError(code: SQLITE_BUSY, description: "another write's failure ended the transaction")

    package var forClient: VirgaError {
        switch code & 0xFF {
        case SQLITE_FULL: .diskFull
        case SQLITE_BUSY, SQLITE_LOCKED, SQLITE_PROTOCOL: VirgaError(.tryAgainLater, "The database is busy")
        case SQLITE_IOERR, SQLITE_CANTOPEN, SQLITE_READONLY:
            VirgaError(.tryAgainLater, "The server cannot read or write its database")
        case SQLITE_CORRUPT, SQLITE_NOTADB: VirgaError(.internalError, "The server's database file is damaged")
        default: .serverFault
        }
    }
}

/// One SQLite connection, used by one thread.
///
/// SQL is a `StaticString`, so users' text can reach the database only as a bound value (`?1`, `?2`, …).
package final class SQLConnection {
    private let handle: OpaquePointer
    /// By the address of their SQL.
    private var statements: [UInt: OpaquePointer] = [:]

    private var logPages = 0

    /// Statistics take a process-wide lock on every allocation.
    private static let configuration = virga_sqlite_disable_memory_statistics()

    init(path: String, isReadOnly: Bool) throws {
        _ = Self.configuration
        var opened: OpaquePointer?
        let access = isReadOnly ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE
        let code = sqlite3_open_v2(path, &opened, access | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_EXRESCODE, nil)
        guard code == SQLITE_OK, let opened else {
            sqlite3_close(opened)
            throw SQLError(code: code, description: "cannot open \(path): \(String(cString: sqlite3_errstr(code)))")
        }
        handle = opened
        sqlite3_busy_timeout(handle, 5000)
    }

    deinit {
        for statement in statements.values { sqlite3_finalize(statement) }
        sqlite3_close(handle)
    }

    var isInTransaction: Bool { sqlite3_get_autocommit(handle) == 0 }

    /// Turns off SQLite's own checkpoints, and has it report the log's length after each commit instead.
    func countLogPages() {
        sqlite3_wal_hook(
            handle,
            { context, _, _, pages in
                if let context {
                    Unmanaged<SQLConnection>.fromOpaque(context).takeUnretainedValue().logPages = Int(pages)
                }
                return SQLITE_OK
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    /// The log's length, or 0 if nothing has been committed since the last call.
    func takeLogPages() -> Int { exchange(&logPages, with: 0) }

    /// Runs several statements that take no values.
    package func runScript(_ sql: StaticString) throws {
        let code = sqlite3_exec(handle, sql.description, nil, nil, nil)
        guard code == SQLITE_OK else { throw error(code, sql) }
    }

    /// Returns how many rows the statement changed.
    @discardableResult
    package func run(_ sql: StaticString, _ values: any SQLBindable...) throws -> Int {
        try step(sql, values) { _ in true }
        return Int(sqlite3_changes(handle))
    }

    /// Returns the new row's `id`.
    package func insert(_ sql: StaticString, _ values: any SQLBindable...) throws -> Int64 {
        try step(sql, values) { _ in true }
        return sqlite3_last_insert_rowid(handle)
    }

    package func first<Value>(
        _ sql: StaticString, _ values: any SQLBindable..., read: (SQLRow) throws -> Value
    ) throws -> Value? {
        var value: Value?
        try step(sql, values) { row in
            value = try read(row)
            return false
        }
        return value
    }

    package func exists(_ sql: StaticString, _ values: any SQLBindable...) throws -> Bool {
        var isFound = false
        try step(sql, values) { _ in
            isFound = true
            return false
        }
        return isFound
    }

    /// The first column of the first row, or 0.
    package func integer(_ sql: StaticString, _ values: any SQLBindable...) throws -> Int64 {
        var integer: Int64 = 0
        try step(sql, values) { row in
            integer = row.integer(0)
            return false
        }
        return integer
    }

    package func all<Value>(
        _ sql: StaticString, _ values: any SQLBindable..., read: (SQLRow) throws -> Value
    ) throws -> [Value] {
        var rows: [Value] = []
        try step(sql, values) { row in
            rows.append(try read(row))
            return true
        }
        return rows
    }

    /// Visits rows until `visit` returns false. It must not run the same statement.
    package func scan(_ sql: StaticString, _ values: any SQLBindable..., while visit: (SQLRow) throws -> Bool) throws {
        try step(sql, values, visit)
    }

    /// Runs `work` inside the current transaction, and undoes it if it throws.
    package func undoingOnFailure<Value>(_ work: () throws -> Value) throws -> Value {
        try run("SAVEPOINT work")
        do {
            let value = try work()
            try run("RELEASE work")
            return value
        } catch {
            // After some errors SQLite has already rolled the whole transaction back. If the work cannot be undone
            // alone, everything must be.
            if isInTransaction, (try? runScript("ROLLBACK TO work; RELEASE work")) == nil { try run("ROLLBACK") }
            throw error
        }
    }

    /// Undoes the whole transaction, and begins another.
    func startOver() throws {
        try run("ROLLBACK")
        try run("BEGIN IMMEDIATE")
    }

    private func step(_ sql: StaticString, _ values: [any SQLBindable], _ visit: (SQLRow) throws -> Bool) throws {
        let statement = try prepared(sql)
        defer { sqlite3_reset(statement) }
        for index in values.indices {
            let code = bind(values[index].sqlValue, at: Int32(index + 1), in: statement)
            guard code == SQLITE_OK else { throw error(code, sql) }
        }
        while true {
            let code = sqlite3_step(statement)
            if code == SQLITE_DONE { return }
            guard code == SQLITE_ROW else { throw error(code, sql) }
            guard try visit(SQLRow(statement: statement)) else { return }
        }
    }

    private func prepared(_ sql: StaticString) throws -> OpaquePointer {
        let key = UInt(bitPattern: sql.utf8Start)
        if let statement = statements[key] { return statement }
        var statement: OpaquePointer?
        let code = sqlite3_prepare_v3(handle, sql.description, -1, UInt32(SQLITE_PREPARE_PERSISTENT), &statement, nil)
        guard let statement else { throw error(code, sql) }
        statements[key] = statement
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

    private func error(_ code: Int32, _ sql: StaticString) -> SQLError {
        let message = String(cString: sqlite3_errmsg(handle))
        return SQLError(code: code, description: "SQLite error \(code), \(message), in \(sql.description.quoted)")
    }
}
