/// The last thing that a transaction read from each of a few tables, until a statement writes to that table.
///
/// The writes that share a SQLite transaction mostly begin by reading the same rows.
final class TableMemo {
    private var entries: [(table: String, entry: AnyObject)] = []

    fileprivate final class Entry<Key, Value> {
        let key: Key
        let value: Value

        init(key: Key, value: Value) { (self.key, self.value) = (key, value) }
    }

    func forgetAll() { entries.removeAll(keepingCapacity: true) }

    /// `words` are those of a statement that writes.
    func forget(tablesAmong words: Set<String>) { entries.removeAll { words.contains($0.table) } }

    fileprivate subscript(table: String) -> AnyObject? {
        get { entries.first { $0.table == table }?.entry }
        set {
            entries.removeAll { $0.table == table }
            if let newValue { entries.append((table, newValue)) }
        }
    }
}

/// Only SQLite's writer remembers anything, since nobody else can change what it has read.
extension SQLConnection {
    /// What `read` gives, which must follow from `key` and that one table. Each use of a table needs its own types.
    package func remembered<Key: Equatable, Value>(_ key: Key, from table: TableDefinition, read: () throws -> Value)
        rethrows -> Value
    {
        if let known: Value = recall(key, from: table) { return known }
        let value = try read()
        remember(value, for: key, from: table)
        return value
    }

    package func recall<Key: Equatable, Value>(_ key: Key, from table: TableDefinition) -> Value? {
        guard let entry = driver.memo?[table.name] as? TableMemo.Entry<Key, Value>, entry.key == key else { return nil }
        return entry.value
    }

    /// For a caller that knows what its own write has made of a value.
    package func remember<Key: Equatable, Value>(_ value: Value, for key: Key, from table: TableDefinition) {
        driver.memo?[table.name] = TableMemo.Entry(key: key, value: value)
    }
}
