import VirgaBasics
import VirgaDomain

/// The part of a topic that stands for a zone and for the values of a shape's `equalFields`. It is 64-bit FNV-1a.
enum TopicHash {
    /// One for each way to take a value from every list.
    static func all(zone: ZoneID?, values: [[FieldValue]]) -> [Bytes] {
        let zoneValues: [[FieldValue]] = zone.map { [[.string($0.owner)], [.string($0.name)]] } ?? []
        var hashes: [UInt64] = [0xCBF2_9CE4_8422_2325]
        for choices in zoneValues + values {
            let keys = choices.map(key)
            hashes = hashes.flatMap { hash in keys.map { $0.reduce(hash) { ($0 ^ UInt64($1)) &* 0x100_0000_01B3 } } }
        }
        return hashes.map { hash in (0..<8).map { UInt8(truncatingIfNeeded: hash >> ($0 * 8)) } }
    }

    /// A string may yet be read as bytes, so all the spellings of one Base64 text have the same key.
    private static func key(_ value: FieldValue) -> Bytes {
        let untyped = value.untyped
        var key = OrderedKey.encode(untyped)
        guard case .string = untyped else { return key }
        key.removeAll { $0 == UInt8(ascii: "=") }
        return key.map {
            $0 == UInt8(ascii: "-") ? UInt8(ascii: "+") : $0 == UInt8(ascii: "_") ? UInt8(ascii: "/") : $0
        }
    }
}

extension FieldValue {
    /// A subscription can be older than its field, so a value is filed as its JSON would be read without a type.
    var untyped: FieldValue {
        switch self {
        case .timestamp(let milliseconds): .int64(milliseconds)
        case .bytes(let bytes): .string(Text(Base64.encode(bytes)))
        case .reference(let reference): .string(reference.name)
        default: self
        }
    }
}
