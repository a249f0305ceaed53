import Glibc
import VirgaBasics

/// A `Record` message that is still bytes, in which fields are found by their lengths and nothing is unpacked.
struct EncodedRecord {
    private typealias Buffer = UnsafeBufferPointer<UInt8>

    let bytes: Bytes

    init(_ bytes: Bytes) { self.bytes = bytes }

    func wasCreated(by user: Bytes) throws -> Bool {
        try bytes.withUnsafeBufferPointer { record in
            let stamp = try MemberReader.content(of: MemberNumber.recordCreated, in: record)
            return try Self.isEqual(MemberReader.content(of: MemberNumber.stampUser, in: stamp), user)
        }
    }

    /// The encodings of the fields that have these names, one after another.
    func fields(named names: [Bytes]) throws -> Bytes {
        try names.isEmpty ? [] : copy(capacity: 0, membersAmong: true, names)
    }

    func without(fields names: [Bytes]) throws -> Bytes {
        try names.isEmpty ? bytes : copy(capacity: bytes.count, membersAmong: false, names)
    }

    /// Copies either the fields of these names, or every other member.
    private func copy(capacity: Int, membersAmong isWanted: Bool, _ names: [Bytes]) throws -> Bytes {
        try bytes.withUnsafeBufferPointer { record in
            var copied = Bytes()
            copied.reserveCapacity(capacity)
            var (runStart, members) = (0, MemberReader(record))
            func endRun(at end: Int) {
                if runStart < end { copied.append(contentsOf: Buffer(rebasing: record[runStart..<end])) }
            }
            while case let start = members.place, let member = try members.next() {
                let isField = member.number == MemberNumber.recordField
                let name = isField ? try MemberReader.content(of: MemberNumber.fieldName, in: member.content) : nil
                let isNamed = name.map { name in names.contains { Self.isEqual(name, $0) } } ?? false
                guard isNamed != isWanted else { continue }
                endRun(at: start)
                runStart = members.place
            }
            endRun(at: members.place)
            return copied
        }
    }

    private static func isEqual(_ buffer: Buffer, _ bytes: Bytes) -> Bool {
        buffer.count == bytes.count && buffer.baseAddress.map { memcmp($0, bytes, buffer.count) == 0 } == true
    }
}
