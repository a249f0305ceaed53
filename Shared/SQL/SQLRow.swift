import CSQLite
import VirgaModel

/// The current row of a statement. Each read copies its column, and the row is valid only inside its callback.
package struct SQLRow {
    let statement: OpaquePointer

    package func isNull(_ column: Int32) -> Bool { sqlite3_column_type(statement, column) == SQLITE_NULL }
    package func integer(_ column: Int32) -> Int64 { sqlite3_column_int64(statement, column) }
    package func bool(_ column: Int32) -> Bool { integer(column) != 0 }

    package func bytes(_ column: Int32, from start: Int = 0) -> Bytes {
        Bytes(UnsafeBufferPointer(rebasing: buffer(column).dropFirst(start)))
    }

    package func string(_ column: Int32) -> String { String(decoding: buffer(column), as: UTF8.self) }
    package func text(_ column: Int32) -> Text { Text(string(column)) }
    package func optionalText(_ column: Int32) -> Text? { isNull(column) ? nil : text(column) }

    private func buffer(_ column: Int32) -> UnsafeBufferPointer<UInt8> {
        let start = sqlite3_column_blob(statement, column)?.assumingMemoryBound(to: UInt8.self)
        return UnsafeBufferPointer(start: start, count: start == nil ? 0 : Int(sqlite3_column_bytes(statement, column)))
    }
}
