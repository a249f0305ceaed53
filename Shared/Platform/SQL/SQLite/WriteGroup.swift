import VirgaSystem

/// One item of a call to `SQLiteWriter.write`.
struct QueuedWrite: Sendable {
    let group: any QueuedWrites
    let index: Int
}

/// A call's items, without their types. Used on the writer's thread.
protocol QueuedWrites: AnyObject, Sendable {
    /// Keeps the outcome in place of any earlier one, and returns whether it is a success.
    func run(_ index: Int, on driver: SQLiteDriver, isUndoneAlone: Bool) -> Bool
    /// The item's transaction has ended. The caller hears the outcomes after the last.
    func finish(_ index: Int, transactionError: (any Error)?)
}

/// Unchecked because only the writer's thread touches it once it is queued.
final class WriteGroup<Item: Sendable, Value: Sendable>: QueuedWrites, @unchecked Sendable {
    typealias Outcomes = [Result<Value, any Error>]

    private let items: [Item]
    private let deadline: Deadline?
    private let work: @Sendable (SQLConnection, Item) throws -> Value
    private let continuation: UnsafeContinuation<Outcomes, Never>
    private var outcomes: Outcomes
    private var unfinished: Int

    init(
        _ items: [Item], by deadline: Deadline?, continuation: UnsafeContinuation<Outcomes, Never>,
        work: @escaping @Sendable (SQLConnection, Item) throws -> Value
    ) {
        self.items = items
        self.deadline = deadline
        self.work = work
        self.continuation = continuation
        outcomes = Outcomes(repeating: .failure(ServerFailure.late), count: items.count)
        unfinished = items.count
    }

    func run(_ index: Int, on driver: SQLiteDriver, isUndoneAlone: Bool) -> Bool {
        do {
            try deadline?.check()
            let item = items[index]
            let value =
                try isUndoneAlone
                ? driver.undoingOnFailure { try work(driver.connection, item) } : work(driver.connection, item)
            outcomes[index] = .success(value)
            return true
        } catch {
            outcomes[index] = .failure(error)
            return false
        }
    }

    func finish(_ index: Int, transactionError: (any Error)?) {
        if let transactionError, !hasOwnFault(index) { outcomes[index] = .failure(transactionError) }
        unfinished -= 1
        if unfinished == 0 { continuation.resume(returning: exchange(&outcomes, with: [])) }
    }

    /// An item's own database error, such as a damaged page, says more than the lost commit does.
    private func hasOwnFault(_ index: Int) -> Bool {
        if case .failure(let error as SQLError) = outcomes[index] { error.kind != .busy } else { false }
    }
}
