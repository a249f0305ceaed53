/// Writes JSON straight into a buffer, adding the commas itself.
package struct JSONWriter: ~Copyable {
    private var storage: UnsafeMutablePointer<UInt8>
    private var capacity: Int
    private var count = 0
    private var needsComma = false

    package init(capacity: Int = 512) {
        self.capacity = capacity
        storage = .allocate(capacity: capacity)
    }

    deinit { storage.deallocate() }

    package var bytes: [UInt8] { Array(UnsafeBufferPointer(start: storage, count: count)) }

    package mutating func beginObject() { begin(UInt8(ascii: "{")) }
    package mutating func endObject() { end(UInt8(ascii: "}")) }
    package mutating func beginArray() { begin(UInt8(ascii: "[")) }
    package mutating func endArray() { end(UInt8(ascii: "]")) }

    /// Writes a key that needs no escaping.
    package mutating func key(_ key: StaticString) {
        separate(reserving: key.utf8CodeUnitCount + 3)
        put(UInt8(ascii: "\""))
        put(key.utf8Start, count: key.utf8CodeUnitCount)
        put(UInt8(ascii: "\""))
        put(UInt8(ascii: ":"))
        needsComma = false
    }

    package mutating func key(escaping key: String) {
        string(key)
        reserve(1)
        put(UInt8(ascii: ":"))
        needsComma = false
    }

    /// Writes a value, or whole members of an object, that the source code spells as JSON.
    package mutating func literal(_ json: StaticString) {
        separate(reserving: json.utf8CodeUnitCount)
        put(json.utf8Start, count: json.utf8CodeUnitCount)
    }

    package mutating func bool(_ value: Bool) { literal(value ? "true" : "false") }

    package mutating func integer(_ value: Int64) {
        separate(reserving: 20)
        if value < 0 { put(UInt8(ascii: "-")) }
        let start = count
        var rest = value.magnitude
        repeat {
            put(UInt8(ascii: "0") &+ UInt8(truncatingIfNeeded: rest % 10))
            rest /= 10
        } while rest > 0
        var digits = UnsafeMutableBufferPointer(start: storage + start, count: count - start)
        digits.reverse()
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
        case .encoded(let bytes):
            separate(reserving: bytes.count)
            put(bytes, count: bytes.count)
        case .object:
            beginObject()
            members(of: json)
            endObject()
        }
    }

    /// Adds an object's members to the object being written.
    package mutating func members(of json: JSON) {
        guard case .object(let members) = json else { return }
        for member in members {
            key(escaping: member.key)
            value(member.value)
        }
    }

    private mutating func string(utf8: UnsafeBufferPointer<UInt8>) {
        // Without branches, so that the compiler can test many bytes at once.
        var special: UInt8 = 0
        for byte in utf8 { special |= (byte < 0x20 ? 1 : 0) | (byte == 0x22 ? 1 : 0) | (byte == 0x5C ? 1 : 0) }
        separate(reserving: utf8.count * (special == 0 ? 1 : 6) + 2)
        put(UInt8(ascii: "\""))
        if special == 0, let start = utf8.baseAddress {
            put(start, count: utf8.count)
        } else {
            for byte in utf8 { putEscaped(byte) }
        }
        put(UInt8(ascii: "\""))
    }

    private mutating func putEscaped(_ byte: UInt8) {
        guard byte < 0x20 || byte == 0x22 || byte == 0x5C else { return put(byte) }
        put(UInt8(ascii: "\\"))
        switch byte {
        case 0x22, 0x5C: put(byte)
        case 0x0A: put(UInt8(ascii: "n"))
        default: for digit in ((byte < 16 ? "u000" : "u00") + String(byte, radix: 16)).utf8 { put(digit) }
        }
    }

    private mutating func begin(_ bracket: UInt8) {
        separate(reserving: 1)
        put(bracket)
        needsComma = false
    }

    private mutating func end(_ bracket: UInt8) {
        reserve(1)
        put(bracket)
        needsComma = true
    }

    @inline(__always) private mutating func separate(reserving length: Int) {
        reserve(length + 1)
        if needsComma { put(UInt8(ascii: ",")) }
        needsComma = true
    }

    @inline(__always) private mutating func reserve(_ length: Int) {
        if count + length > capacity { grow(to: max(capacity * 2, count + length)) }
    }

    private mutating func grow(to newCapacity: Int) {
        let larger = UnsafeMutablePointer<UInt8>.allocate(capacity: newCapacity)
        larger.initialize(from: storage, count: count)
        storage.deallocate()
        storage = larger
        capacity = newCapacity
    }

    /// The caller has reserved the room.
    @inline(__always) private mutating func put(_ byte: UInt8) {
        storage[count] = byte
        count &+= 1
    }

    @inline(__always) private mutating func put(_ bytes: UnsafePointer<UInt8>, count length: Int) {
        (storage + count).initialize(from: bytes, count: length)
        count &+= length
    }
}
