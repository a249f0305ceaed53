/// What the caller wants of a statement, which lets a driver fetch no more than that.
enum StatementUse: UInt8 {
    /// Only its effect. It may run later, and then a later statement or the commit throws its error.
    case effect
    case changedRows, newID, rows
    /// Rows until the visitor stops, of which there may be very many.
    case cursor
    /// Rows up to a limit, which is the last value and is not in the statement's text. The number is their size in bytes.
    case page
}

/// One connection to SQLite or PostgreSQL.
protocol SQLDriver: AnyObject {
    var dialect: Dialect { get }
    /// Whether the current transaction writes while others do.
    var needsLocks: Bool { get }
    var isDistributed: Bool { get }
    var memo: TableMemo? { get }

    /// Returns the number that `.changedRows` or `.newID` asks for.
    func execute(_ sql: SQL, _ values: [any SQLBindable], for use: StatementUse, visit: (SQLRow) throws -> Bool) throws
        -> Int64
    func runScript(_ sql: String) throws
    func lock(_ name: String, _ mode: LockMode) throws
    /// Dooms the transaction, even if its work catches the error.
    func fail(with error: SQLError) throws
    func undoingOnFailure<Value>(_ work: () throws -> Value) throws -> Value

    // Each database keeps these facts about its tables in its own way. Their names must come from a format.
    func hasTable(_ name: String) throws -> Bool
    func columns(of table: String) throws -> [String]
    /// The columns of the primary key, in order.
    func key(of table: String) throws -> [String]
    func lastID(in table: String) throws -> Int64
    func setLastID(_ id: Int64, in table: String) throws
    /// Renames a table, and frees the names of its indexes too. Only its primary key is sure to be left.
    func setAside(_ table: String, as name: String) throws
}

extension SQLDriver {
    var memo: TableMemo? { nil }
}
