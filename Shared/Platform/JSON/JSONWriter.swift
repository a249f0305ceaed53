/// Writes JSON straight into a buffer, adding the commas itself.
///
/// The small writes are inlinable, so that a constant key becomes a few moves in the caller.
@usableFromInline
package struct JSONWriter: ~Copyable {
    @usableFromInline var storage: UnsafeMutablePointer<UInt8>
    @usableFromInline var capacity: Int
    @usableFromInline var count = 0
    @usableFromInline package var needsComma: Bool
    /// For JSON that is sent in pieces: the size at which one `isFull`.
    package var pieceBytes = Int.max

    /// With another writer's `needsComma`, it goes on where that one stopped.
    package init(capacity: Int = 512, needsComma: Bool = false) {
        self.capacity = capacity
        self.needsComma = needsComma
        storage = .allocate(capacity: capacity)
    }

    deinit { storage.deallocate() }

    package static func bytes(of write: (inout JSONWriter) throws -> Void) rethrows -> [UInt8] {
        var writer = JSONWriter()
        try write(&writer)
        return writer.bytes
    }

    package var isFull: Bool { count >= pieceBytes }
    package var bytes: [UInt8] { Array(UnsafeBufferPointer(start: storage, count: count)) }

    package func withBytes(_ use: (UnsafeRawBufferPointer) -> Void) {
        use(UnsafeRawBufferPointer(start: storage, count: count))
    }

    /// Drops what has been written, for a caller that has sent it on.
    package mutating func removeBytes() { count = 0 }

    @inlinable @inline(__always) package mutating func beginObject() { begin(UInt8(ascii: "{")) }
    @inlinable @inline(__always) package mutating func endObject() { end(UInt8(ascii: "}")) }
    @inlinable @inline(__always) package mutating func beginArray() { begin(UInt8(ascii: "[")) }
    @inlinable @inline(__always) package mutating func endArray() { end(UInt8(ascii: "]")) }

    /// Writes a key that needs no escaping.
    @inlinable @inline(__always) package mutating func key(_ key: StaticString) {
        separate(reserving: key.utf8CodeUnitCount + 3)
        put(UInt8(ascii: "\""))
        put(key.utf8Start, count: key.utf8CodeUnitCount)
        put(UInt8(ascii: "\""))
        put(UInt8(ascii: ":"))
        needsComma = false
    }

    package mutating func key(utf8: UnsafeBufferPointer<UInt8>) {
        string(utf8: utf8)
        reserve(1)
        put(UInt8(ascii: ":"))
        needsComma = false
    }

    /// Writes a value, or whole members of an object, that the source code spells as JSON.
    @inlinable @inline(__always) package mutating func literal(_ json: StaticString) {
        separate(reserving: json.utf8CodeUnitCount)
        put(json.utf8Start, count: json.utf8CodeUnitCount)
    }

    package mutating func bool(_ value: Bool) { literal(value ? "true" : "false") }

    package mutating func integer(_ value: Int64) {
        separate(reserving: 20)
        if value < 0 { put(UInt8(ascii: "-")) }
        var rest = value.magnitude
        var (length, power): (Int, UInt64) = (1, 10)
        while rest >= power { (length, power) = (length &+ 1, power &* 10) }
        count += length
        // Two digits at a time halves the divisions that wait for each other.
        var end = storage + count
        while rest >= 10 {
            let pair = UInt8(truncatingIfNeeded: rest % 100)
            (end, rest) = (end - 2, rest / 100)
            (end[0], end[1]) = (UInt8(ascii: "0") &+ pair / 10, UInt8(ascii: "0") &+ pair % 10)
        }
        if length & 1 == 1 { end[-1] = UInt8(ascii: "0") &+ UInt8(truncatingIfNeeded: rest) }
    }

    /// Writes the shortest text that reads back as the same double. JSON has no infinity or NaN, so they become null.
    package mutating func double(_ value: Double) {
        guard value.isFinite else { return literal("null") }
        var text = value.description
        text.withUTF8 { utf8 in
            separate(reserving: utf8.count)
            for byte in utf8 { put(byte) }
        }
    }

    package mutating func string(_ value: String) {
        var value = value
        value.withUTF8 { string(utf8: $0) }
    }

    package mutating func value(_ json: JSON) {
        switch json {
        case .null: literal("null")
        case .bool(let value): bool(value)
        case .integer(let value): integer(value)
        case .double(let value): double(value)
        case .string(let value): string(value)
        case .array(let elements):
            beginArray()
            for element in elements { value(element) }
            endArray()
        case .encoded(let bytes): encoded(bytes)
        case .object:
            beginObject()
            members(of: json)
            endObject()
        }
    }

    /// Writes a value that another writer has spelt.
    package mutating func encoded(_ bytes: [UInt8]) {
        separate(reserving: bytes.count)
        put(bytes, count: bytes.count)
    }

    /// Adds an object's members to the object being written.
    package mutating func members(of json: JSON) {
        guard case .object(let members) = json else { return }
        for member in members {
            var name = member.key
            name.withUTF8 { key(utf8: $0) }
            value(member.value)
        }
    }

    package mutating func string(utf8: UnsafeBufferPointer<UInt8>) {
        let needsEscapes = Self.needsEscapes(UnsafeRawBufferPointer(utf8))
        separate(reserving: utf8.count * (needsEscapes ? 6 : 1) + 2)
        put(UInt8(ascii: "\""))
        if !needsEscapes, let start = utf8.baseAddress {
            put(start, count: utf8.count)
        } else {
            for byte in utf8 { putEscaped(byte) }
        }
        put(UInt8(ascii: "\""))
    }

    /// Tests eight bytes at a time for a control character, a quotation mark or a backslash.
    @inline(__always) private static func needsEscapes(_ bytes: UnsafeRawBufferPointer) -> Bool {
        guard bytes.count >= 8 else { return bytes.contains { $0 < 0x20 || $0 == 0x22 || $0 == 0x5C } }
        let ones: UInt64 = 0x0101_0101_0101_0101
        func below(_ limit: UInt64, _ word: UInt64) -> UInt64 { (word &- ones &* limit) & ~word }
        var found: UInt64 = 0
        for offset in stride(from: 0, to: bytes.count, by: 8) {
            let word = bytes.loadUnaligned(fromByteOffset: min(offset, bytes.count - 8), as: UInt64.self)
            found |= below(0x20, word) | below(1, word ^ (ones &* 0x22)) | below(1, word ^ (ones &* 0x5C))
        }
        return found & (ones &* 0x80) != 0
    }

    private mutating func putEscaped(_ byte: UInt8) {
        guard byte < 0x20 || byte == 0x22 || byte == 0x5C else { return put(byte) }
        put(UInt8(ascii: "\\"))
        switch byte {
        case 0x22, 0x5C: put(byte)
        case 0x0A: put(UInt8(ascii: "n"))
        default:
            let digits: StaticString = "0123456789abcdef"
            put(("u00" as StaticString).utf8Start, count: 3)
            put(digits.utf8Start[Int(byte >> 4)])
            put(digits.utf8Start[Int(byte & 15)])
        }
    }

    @inlinable @inline(__always) mutating func begin(_ bracket: UInt8) {
        separate(reserving: 1)
        put(bracket)
        needsComma = false
    }

    @inlinable @inline(__always) mutating func end(_ bracket: UInt8) {
        reserve(1)
        put(bracket)
        needsComma = true
    }

    @inlinable @inline(__always) mutating func separate(reserving length: Int) {
        reserve(length + 1)
        if needsComma { put(UInt8(ascii: ",")) }
        needsComma = true
    }

    @inlinable @inline(__always) mutating func reserve(_ length: Int) {
        if count + length > capacity { grow(to: max(capacity * 2, count + length)) }
    }

    @usableFromInline mutating func grow(to newCapacity: Int) {
        let larger = UnsafeMutablePointer<UInt8>.allocate(capacity: newCapacity)
        larger.initialize(from: storage, count: count)
        storage.deallocate()
        storage = larger
        capacity = newCapacity
    }

    /// The caller has reserved the room.
    @inlinable @inline(__always) mutating func put(_ byte: UInt8) {
        storage[count] = byte
        count &+= 1
    }

    @inlinable @inline(__always) mutating func put(_ bytes: UnsafePointer<UInt8>, count length: Int) {
        (storage + count).initialize(from: bytes, count: length)
        count &+= length
    }
}
