/// Reads that travel to PostgreSQL together, for work that is about to need them. Their visitors put what they find into
/// a `Memory`. They are called in the order of the reads, once all have been answered.
package final class ReadAhead {
    package let connection: SQLConnection
    private let driver: PostgresDriver
    private var visits: [() throws -> Void] = []

    fileprivate init(_ connection: SQLConnection, _ driver: PostgresDriver) {
        (self.connection, self.driver) = (connection, driver)
    }

    /// Whether the transaction gives up rather than wait for a lock. It may then take locks out of their order.
    package var isHurried: Bool { driver.isHurried }

    /// As `SQLConnection.hold` for each, in one statement.
    package func share(_ locks: [some StoreLock]) throws {
        let keys = try driver.keysToShare(among: locks.map(\.name))
        try first("SELECT pg_advisory_xact_lock_shared($1)", forEach: keys.map { [$0] }) { _, _ in }
    }

    package func all(_ sql: SQL, _ values: any SQLBindable..., visit: @escaping (SQLRow) throws -> Void) throws {
        try driver.queueRead(sql, values)
        visitAnswer { result in
            _ = try result.visitRows { row in
                try visit(row)
                return true
            }
        }
    }

    /// Runs a SELECT of at most one row with each list of values, none of which is NULL. That is one statement, or on Citus
    /// one for each shard key, which must then be the first value. `visit` gets each list's index, and its row if it has one.
    package func first(
        _ sql: SQL, forEach lists: [[any SQLBindable]], visit: @escaping (Int, SQLRow?) throws -> Void
    ) throws {
        guard let sample = lists.first else { return }
        let isSharded = driver.isDistributed && sample.first is any ShardKey
        let parts = isSharded ? Array(lists.indices).grouped { lists[$0][0].sqlValue } : [Array(lists.indices)]
        for indices in parts {
            if indices.count > 1 {
                let rows = indices.map { lists[$0].map(\.sqlValue) }
                try driver.queueRead(sql, forEach: rows, sharing: isSharded ? 1 : 0)
            } else {
                try driver.queueRead(sql, lists[indices[0]])
            }
            visitAnswer { result in
                var isFound = indices.map { _ in false }
                _ = try result.visitRows { row in
                    let place = indices.count > 1 ? Int(row.integer(result.columnCount - 1)) - 1 : 0
                    isFound[place] = true
                    try visit(indices[place], row)
                    return true
                }
                for (index, isFound) in zip(indices, isFound) where !isFound { try visit(index, nil) }
            }
        }
    }

    fileprivate func finish() throws {
        guard !visits.isEmpty else { return }
        try driver.awaitQueued()
        for visit in exchange(&visits, with: []) { try visit() }
    }

    /// To the read that was just queued.
    private func visitAnswer(_ visit: @escaping (PostgresResult) throws -> Void) {
        var result: PostgresResult?
        driver.session.whenAnswered { result = $0 }
        visits.append { if let result { try visit(result) } }
    }
}

extension SQLConnection {
    /// Makes the reads that `ask` adds in one round trip. On SQLite it does nothing.
    package func readAhead(_ ask: (ReadAhead) throws -> Void) throws {
        guard let postgres else { return }
        let ahead = ReadAhead(self, postgres)
        try ask(ahead)
        try ahead.finish()
    }
}

extension Array {
    /// The groups are in the order of their first elements.
    func grouped<Key: Hashable>(by key: (Element) -> Key) -> [[Element]] {
        var (groups, places) = ([[Element]](), [Key: Int]())
        for element in self {
            let own = key(element)
            if let place = places[own] {
                groups[place].append(element)
            } else {
                places[own] = groups.count
                groups.append([element])
            }
        }
        return groups
    }
}
