/// What one transaction on PostgreSQL knows of a table, so that it need not ask again.
///
/// A write may put here only what its locks keep true. The driver empties the memory when a statement other than a
/// `RowWrite` changes the table, and when a write is undone.
package final class Memory<Key: Hashable, Value>: Forgetful {
    /// Names a memory in every transaction.
    package final class Kind: Sendable {
        fileprivate let table: String?

        package init(of table: TableDefinition) { self.table = table.name }

        /// For notes that stay true whatever the transaction does.
        package init() { table = nil }
    }

    let table: String?
    private var values: [Key: Value] = [:]

    fileprivate init(_ kind: Kind) { table = kind.table }

    package subscript(key: Key) -> Value? {
        get { values[key] }
        _modify { yield &values[key] }
    }

    package func forget() { values = [:] }
}

protocol Forgetful: AnyObject {
    var table: String? { get }
    func forget()
}

/// One transaction's memories.
final class Memories {
    private var byKind: [ObjectIdentifier: any Forgetful] = [:]

    fileprivate func memory<Key, Value>(_ kind: Memory<Key, Value>.Kind) -> Memory<Key, Value> {
        if let known = byKind[ObjectIdentifier(kind)] { return unsafeDowncast(known, to: Memory<Key, Value>.self) }
        let memory = Memory<Key, Value>(kind)
        byKind[ObjectIdentifier(kind)] = memory
        return memory
    }

    /// With `nil`, of every table.
    func forget(table: String? = nil) {
        for memory in byKind.values where memory.table != nil && (table == nil || memory.table == table) {
            memory.forget()
        }
    }
}

extension SQLConnection {
    /// `nil` on SQLite, where asking costs no round trip.
    package func memory<Key, Value>(_ kind: Memory<Key, Value>.Kind) -> Memory<Key, Value>? {
        postgres?.memories?.memory(kind)
    }
}
