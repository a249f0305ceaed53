/// An INSERT, UPDATE or DELETE of one row, which PostgreSQL's driver may hold back and send with others as one statement.
///
/// Any other statement sends those that are held first, so nobody can tell. They go table by table, and not in the order
/// given. So a `RowWrite` cannot serve as a lock, and it may read only what an earlier step of its own has written.
/// It leaves each `Memory` as it is, and its table's type must keep those true.
package final class RowWrite: Sendable {
    /// Makes one write of two to the same row, or returns `nil` if both must run.
    package typealias Merge = @Sendable (_ earlier: [SQLValue], _ later: [SQLValue]) -> [SQLValue]?

    package static let keepingLater: Merge = { _, later in later }

    let steps: [SQL]
    let table: String
    let columns: [TableDefinition.Column]
    let keyCount: Int
    let goesLast: Bool
    let merge: Merge?
    let action: SetwiseForm.Action

    /// - Parameters:
    ///   - steps: Statements that run one after another with the same values. An `ON CONFLICT` clause takes none.
    ///   - binding: The column that each value is for. The first is the one by which Citus spreads the table.
    ///   - keyCount: How many of the first values name the row, alike for all writes to the table. It is 0 for a log, whose
    ///     rows get their `id` in the order given, after the writes to other tables.
    ///   - goesLast: It follows even the logs, for a row that many transactions wait for.
    package init(
        _ steps: SQL..., of table: TableDefinition, binding: [String], keyCount: Int, goesLast: Bool = false,
        merge: Merge? = nil
    ) {
        self.steps = steps
        self.table = table.name
        columns = table.columns(named: binding)
        self.keyCount = keyCount
        self.goesLast = goesLast
        self.merge = merge
        action = SetwiseForm.Action(of: steps.last?.text(for: .postgres) ?? "")
    }
}

extension SQLConnection {
    package func run(_ write: RowWrite, _ values: any SQLBindable...) throws {
        if let postgres { return try postgres.gather(write, values) }
        for step in write.steps { _ = try driver.execute(step, values, for: .effect) { _ in true } }
    }
}
