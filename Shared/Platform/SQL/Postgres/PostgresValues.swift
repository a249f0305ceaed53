import CPostgres
import VirgaBasics

/// A statement's values, in PostgreSQL's binary format.
struct PostgresValues {
    /// The OIDs of a type and of its arrays.
    struct ValueType {
        static let integer = ValueType(single: 20, array: 1016)
        static let text = ValueType(single: 25, array: 1009)
        static let blob = ValueType(single: 17, array: 1001)
        /// The server works it out.
        static let unknown = ValueType(single: 0, array: 0)

        let single: Oid
        let array: Oid
    }

    private(set) var types: [Oid] = []
    /// Never empty, since a null pointer stands for NULL.
    private var buffer: Bytes = [0]
    private var ranges: [Range<Int>?] = []

    init() {}

    init(_ values: [any SQLBindable]) {
        for value in values { append(value.sqlValue) }
    }

    mutating func append(_ value: SQLValue, as type: ValueType? = nil) {
        let start = buffer.count
        types.append((type ?? value.postgresType).single)
        write(value)
        if case .null = value { ranges.append(nil) } else { ranges.append(start..<buffer.count) }
    }

    /// Appends one column of the rows as an array.
    mutating func append(column: Int, of rows: [[SQLValue]], as type: ValueType) {
        let start = buffer.count
        // Dimensions, a flag for NULLs that the server does not rely on, the elements' type, their count, the first index.
        for word in [1, 1, Int(type.single), rows.count, 1] { write(word: word) }
        for row in rows {
            write(word: row[column].byteCount ?? -1)
            write(row[column])
        }
        types.append(type.array)
        ranges.append(start..<buffer.count)
    }

    /// Gives libpq's arrays of values, lengths and formats.
    func withArguments(_ send: ([UnsafePointer<CChar>?], [Int32], [Int32]) -> Int32) -> Int32 {
        buffer.withUnsafeBytes { bytes in
            let start = bytes.assumingMemoryBound(to: CChar.self).baseAddress
            return send(
                ranges.map { range in range.flatMap { start?.advanced(by: $0.lowerBound) } },
                ranges.map { Int32(clamping: $0?.count ?? 0) }, ranges.map { _ in 1 })
        }
    }

    private mutating func write(word: Int) {
        withUnsafeBytes(of: Int32(truncatingIfNeeded: word).bigEndian) { buffer.append(contentsOf: $0) }
    }

    private mutating func write(_ value: SQLValue) {
        switch value {
        case .null: break
        case .integer(let integer): buffer.append(bigEndian: UInt64(bitPattern: integer))
        // PostgreSQL refuses text with a NUL. No stored identifier has one, or a byte 1, so it still matches nothing.
        case .text(let string): buffer += string.utf8.lazy.map { max($0, 1) }
        case .blob(let bytes): buffer += bytes
        case .utf8(let text): buffer += text.utf8
        }
    }
}

extension SQLValue {
    var postgresType: PostgresValues.ValueType {
        switch self {
        case .null: .unknown
        case .integer: .integer
        case .text: .text
        case .blob, .utf8: .blob
        }
    }

    /// `nil` for NULL.
    var byteCount: Int? {
        switch self {
        case .null: nil
        case .integer: 8
        case .text(let string): string.utf8.count
        case .blob(let bytes): bytes.count
        case .utf8(let text): text.utf8.count
        }
    }
}

extension TableDefinition.Column {
    var postgresType: PostgresValues.ValueType {
        switch kind {
        case .id, .integer: .integer
        case .text: .text
        case .blob: .blob
        }
    }
}
