/// Lets writes of one kind and one `Turn` share transactions on PostgreSQL, as all writes do on SQLite. An item may
/// then fail with `MustGoAlone`.
package struct Grouping<Item: Sendable>: Sendable {
    let owner: @Sendable (Item) -> String
    let rows: @Sendable (Item) -> Int
    let readAhead: @Sendable (SQLConnection, [Item]) throws -> Void

    /// - Parameters:
    ///   - owner: Whose rows an item writes. On Citus a transaction keeps to one owner, and so to one worker.
    ///   - rows: About how many records it writes.
    ///   - readAhead: Begins each transaction, and is given all of its items.
    package init(
        owner: @escaping @Sendable (Item) -> String, rows: @escaping @Sendable (Item) -> Int,
        readAhead: @escaping @Sendable (SQLConnection, [Item]) throws -> Void
    ) {
        (self.owner, self.rows, self.readAhead) = (owner, rows, readAhead)
    }
}
