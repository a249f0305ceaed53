import VirgaBasics
import VirgaDomain

/// What a topic is made from. An app's subscriptions differ in their values and have few shapes, however many they are.
package struct TopicShape: Sendable {
    /// A bit for each kind of change.
    private let kinds: UInt8
    let namesZone: Bool
    let equalFields: [String]
    let rangeField: String?
    /// That of the range's cells.
    let depth: Int

    init(kinds: [ChangeKind], namesZone: Bool, equalFields: [String] = [], rangeField: String? = nil, depth: Int = 0) {
        self.kinds = kinds.reduce(0) { $0 | Self.bit(for: $1) }
        (self.namesZone, self.equalFields, self.rangeField, self.depth) = (namesZone, equalFields, rangeField, depth)
    }

    /// From the start of `bytes`.
    init(reading bytes: ArraySlice<UInt8>) {
        var rest = bytes
        kinds = rest.popFirst() ?? 0
        namesZone = rest.popFirst() == 1
        depth = Int(rest.popFirst() ?? 0)
        let names = rest.prefix { $0 != 0 }.split(separator: UInt8(ascii: ","), omittingEmptySubsequences: false)
            .map { String(decoding: $0, as: UTF8.self) }
        rangeField = names.first?.isEmpty == false ? names.first : nil
        equalFields = Array(names.dropFirst())
    }

    /// No shape's bytes start with another's.
    var bytes: Bytes {
        var bytes: Bytes = [kinds, namesZone ? 1 : 0, UInt8(depth)]
        bytes += ([rangeField ?? ""] + equalFields).joined(separator: ",").utf8
        bytes.append(0)
        return bytes
    }

    func fires(on kind: ChangeKind) -> Bool { kinds & Self.bit(for: kind) != 0 }

    private static func bit(for kind: ChangeKind) -> UInt8 {
        switch kind {
        case .create: 1
        case .update: 2
        case .delete: 4
        }
    }
}
