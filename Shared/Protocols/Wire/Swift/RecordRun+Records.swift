import VirgaBasics
import VirgaDomain

extension RecordRun {
    /// That of a member 1 which has a length.
    private static let tag: UInt8 = 0x0A

    package init(zone: ZoneID, expectingBytes bytes: Int = 0) {
        self.init(zone: zone, encodedRecords: [])
        encodedRecords.reserveCapacity(bytes)
    }

    package mutating func append(_ record: Bytes) {
        encodedRecords.append(Self.tag)
        var length = record.count
        while length >= 0x80 {
            encodedRecords.append(UInt8(truncatingIfNeeded: length) | 0x80)
            length >>= 7
        }
        encodedRecords.append(UInt8(length))
        encodedRecords += record
    }

    /// Visits the records from `place` on, which begins at 0, until `visit` returns false. Returns the place of the rest.
    @discardableResult
    package func scan(from place: Int = 0, while visit: (RecordView) throws -> Bool) throws -> Int? {
        try encodedRecords.withUnsafeBufferPointer { records in
            var members = MemberReader(records, at: place)
            while let member = try members.next() {
                guard try visit(RecordView(member.content)) else { return members.place }
            }
            return nil
        }
    }
}

extension QueryReply {
    package func recordCount() throws -> Int {
        var count = 0
        for run in runs {
            try run.scan { _ in
                count += 1
                return true
            }
        }
        return count
    }

    package var recordBytes: Int { runs.reduce(0) { $0 + $1.encodedRecords.count } }
}
