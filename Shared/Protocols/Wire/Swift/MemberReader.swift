/// Walks the members of an encoded message where it lies. It is for the few messages that are only passed on or
/// looked into, where having protobuf-c unpack them would be most of a request's work.
struct MemberReader {
    typealias Buffer = UnsafeBufferPointer<UInt8>

    struct Member {
        let number: UInt64
        /// A varint, the bits of a double, or the length of `content`.
        let value: UInt64
        let content: Buffer

        var signedValue: Int64 { Int64(bitPattern: value >> 1) ^ -Int64(bitPattern: value & 1) }
    }

    private let message: Buffer
    /// Where the next member begins.
    private(set) var place: Int

    init(_ message: Buffer, at place: Int = 0) { (self.message, self.place) = (message, place) }

    /// Virga's messages have only members that are varints, are doubles or have a length.
    @inline(__always) mutating func next() throws(WireError) -> Member? {
        guard place < message.count else { return nil }
        let tag = try varint()
        if tag & 7 == 1 {
            let bits = UnsafeRawBufferPointer(try take(8)).loadUnaligned(as: UInt64.self)
            return Member(number: tag >> 3, value: UInt64(littleEndian: bits), content: try take(0))
        }
        guard tag & 5 == 0 else { throw WireError(in: "encoded") }
        let value = try varint()
        return Member(number: tag >> 3, value: value, content: try take(tag & 7 == 0 ? 0 : value))
    }

    /// The content of a required member.
    static func content(of number: UInt64, in message: Buffer) throws(WireError) -> Buffer {
        var members = MemberReader(message)
        while let member = try members.next() {
            if member.number == number { return member.content }
        }
        throw WireError(in: "encoded")
    }

    @inline(__always) private mutating func take(_ length: UInt64) throws(WireError) -> Buffer {
        guard length <= message.count - place else { throw WireError(in: "encoded") }
        defer { place += Int(length) }
        return Buffer(start: message.baseAddress?.advanced(by: place), count: Int(length))
    }

    @inline(__always) private mutating func varint() throws(WireError) -> UInt64 {
        var (value, shift): (UInt64, UInt64) = (0, 0)
        while place < message.count, shift < 64 {
            let byte = message[place]
            place += 1
            value |= UInt64(byte & 0x7F) &<< shift
            if byte < 0x80 { return value }
            shift += 7
        }
        throw WireError(in: "encoded")
    }
}

/// The numbers that `model.proto` gives the members which `MemberReader`'s users look for.
enum MemberNumber {
    static let recordName: UInt64 = 1
    static let recordType: UInt64 = 2
    static let recordChangeTag: UInt64 = 3
    static let recordField: UInt64 = 4
    static let recordCreated: UInt64 = 5
    static let recordModified: UInt64 = 6
    static let recordParent: UInt64 = 7
    static let recordShortGUID: UInt64 = 9

    static let fieldName: UInt64 = 1
    static let fieldValue: UInt64 = 2
    static let fieldIsEncrypted: UInt64 = 3
    static let fieldHasEncryptedTag: UInt64 = 4
    static let fieldExactValue: UInt64 = 5

    static let stringValue: UInt64 = 1
    static let int64Value: UInt64 = 2
    static let doubleValue: UInt64 = 3
    static let timestampValue: UInt64 = 4
    static let locationValue: UInt64 = 6
    static let referenceValue: UInt64 = 7
    static let listValue: UInt64 = 9

    static let listKind: UInt64 = 1
    static let listElement: UInt64 = 2
    static let latitude: UInt64 = 1
    static let longitude: UInt64 = 2
    static let referenceName: UInt64 = 1
    static let referenceAction: UInt64 = 3

    static let stampTimestamp: UInt64 = 1
    static let stampUser: UInt64 = 2
}
