import VirgaBasics
import VirgaDomain

/// Files a range of values so that one stretch of an ordered index has exactly the ranges that hold a value.
///
/// A cell is the keys that share their first `depth` hexadecimal digits. A range is cut into cells so small that none has both
/// of its ends. It is then "up to" a key in its last cell, and "from" a key in each of the others. Within a cell the first
/// kind sorts before the second, so "up to this value or more" lies right before "from this value or less".
struct RangeCells {
    /// A key is cut here, which can only widen a range.
    private static let keyBytes = 64
    private static let upTo: Bytes = [0]
    private static let from: Bytes = [1]

    private(set) var depth = 0
    private(set) var entries: [Bytes] = []

    /// The ends are made by `key`, and a range that lacks one is open on that side.
    init(low: Bytes?, high: Bytes?) {
        guard let low, let high else {
            entries = [high.map { Self.upTo + $0 } ?? Self.from + (low ?? [])]
            return
        }
        guard !high.precedes(low) else {
            // Only bytes, which have another order than their Base64, can be in it.
            entries = [Self.from + [0xFF]]
            return
        }
        let length = 2 * max(low.count, high.count)
        let (first, last) = (Self.digits(of: low, count: length), Self.digits(of: high, count: length))
        var steps = 0
        while depth < length, case let finer = steps * 16 + Int(last[depth]) - Int(first[depth]), finer <= 16 {
            (steps, depth) = (finer, depth + 1)
        }
        var cell = Bytes(first.prefix(depth))
        entries = [cell + Self.from + low]
        for step in 0..<steps {
            for place in cell.indices.reversed() {
                cell[place] = (cell[place] + 1) % 16
                if cell[place] != 0 { break }
            }
            entries.append(cell + (step == steps - 1 ? Self.upTo + high : Self.from))
        }
    }

    init(stringsStarting text: Text) {
        let start = Bytes(OrderedKey.prefix(ofStringsStarting: text).prefix(Self.keyBytes))
        depth = 2 * start.count
        entries = [Self.digits(of: start, count: depth) + Self.from]
    }

    /// With a `nudge` of -1 or 1, the key is just below or just above the value's own. A place goes by its latitude.
    /// Bytes have no key.
    static func key(_ value: FieldValue, nudge: Int = 0) -> Bytes? {
        if case .bytes = value { return nil }
        let ordered: FieldValue =
            if case .location(let place) = value { .double(place.latitude) } else { value.untyped }
        return Bytes((OrderedKey.encode(ordered) + [UInt8(1 + nudge)]).prefix(keyBytes))
    }

    /// Where the entries are that hold the value, among those of one depth that follow `group`.
    static func range(holding value: FieldValue, depth: Int, under group: Bytes) -> TopicRange {
        guard let key = key(value) else { return TopicRange(prefix: group) }
        let cell = group + digits(of: key, count: depth)
        var end = cell + from + key
        end.append(0)
        return TopicRange(from: cell + upTo + key, to: end)
    }

    private static func digits(of key: Bytes, count: Int) -> Bytes {
        (0..<count).map { place -> UInt8 in
            guard place / 2 < key.count else { return 0 }
            return place % 2 == 0 ? key[place / 2] >> 4 : key[place / 2] & 15
        }
    }
}
