import VirgaSystem

/// How much work a query may do.
struct Budget: Sendable {
    /// Thrown when a query has used up its budget.
    struct Exhausted: Error {}

    /// The most rows that one attempt at a plan may examine. A large record counts as several.
    let rows: Int
    let milliseconds: Int64

    /// After this many milliseconds, the rest of a batch of quick queries goes behind other tenants' batches.
    static let ofQuickBatch: Int64 = 25

    static func quick(within full: Budget) -> Budget { Budget(rows: min(full.rows, 4000), milliseconds: 25) }

    /// What a query spends on doing without an index that it could wait for.
    static func beforeWaiting(within full: Budget) -> Budget { Budget(rows: min(full.rows, 20_000), milliseconds: 100) }
}

/// Counts a query's work against its budget.
final class Meter {
    let budget: Budget
    private(set) var rowsExamined = 0
    /// What the current attempt may still spend.
    var allowance: Int
    private let deadline: Int64

    init(_ budget: Budget) {
        self.budget = budget
        allowance = budget.rows
        deadline = Clock.uptimeMilliseconds + budget.milliseconds
    }

    func chargeForSeek() throws(Budget.Exhausted) { try charge(1) }

    func chargeForRow(bytes: Int) throws(Budget.Exhausted) {
        rowsExamined += 1
        try charge(1 + bytes / 8192)
    }

    func checkDeadline() throws(Budget.Exhausted) {
        guard Clock.uptimeMilliseconds <= deadline else { throw Budget.Exhausted() }
    }

    private func charge(_ cost: Int) throws(Budget.Exhausted) {
        allowance -= cost
        guard allowance >= 0 else { throw Budget.Exhausted() }
        if cost > 1 || allowance.isMultiple(of: 8) { try checkDeadline() }
    }
}
