import VirgaBasics

/// A value that is bound to a statement.
package enum SQLValue: Hashable {
    case null
    case integer(Int64)
    case text(String)
    case blob(Bytes)
    /// Users' text is stored as a blob, which may hold NUL and compares byte by byte in any database.
    case utf8(Text)
}

/// A type whose values can be bound to a statement.
package protocol SQLBindable {
    var sqlValue: SQLValue { get }
}

extension Int64: SQLBindable { package var sqlValue: SQLValue { .integer(self) } }
extension Int: SQLBindable { package var sqlValue: SQLValue { .integer(Int64(self)) } }
extension Bool: SQLBindable { package var sqlValue: SQLValue { .integer(self ? 1 : 0) } }
extension String: SQLBindable { package var sqlValue: SQLValue { .text(self) } }
extension Text: SQLBindable { package var sqlValue: SQLValue { .utf8(self) } }
extension Bytes: SQLBindable { package var sqlValue: SQLValue { .blob(self) } }

extension Optional: SQLBindable where Wrapped: SQLBindable {
    package var sqlValue: SQLValue { self?.sqlValue ?? .null }
}

extension SQLValue: SQLBindable { package var sqlValue: SQLValue { self } }
