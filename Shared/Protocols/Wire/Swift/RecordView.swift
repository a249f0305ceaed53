import VirgaBasics
import VirgaDomain

/// An encoded record, read where it lies. A reply only passes a record's strings on, and unpacking it first would
/// be most of the cost.
///
/// The view and its buffers are valid only inside the closure that is given it.
package struct RecordView {
    package typealias UTF8 = UnsafeBufferPointer<UInt8>

    /// One field of the record that is being viewed.
    package struct FieldView {
        package private(set) var name = UTF8.empty
        package private(set) var isEncrypted = false
        package private(set) var hasEncryptedTag = false
        /// Without copying, if the value is a string.
        package private(set) var string: UTF8?
        private var encodedValue = UTF8.empty
        private var encodedExactValue: UTF8?

        fileprivate init(_ field: UTF8) throws(WireError) {
            var members = MemberReader(field)
            while let member = try members.next() {
                switch member.number {
                case MemberNumber.fieldName: name = member.content
                case MemberNumber.fieldValue: encodedValue = member.content
                case MemberNumber.fieldIsEncrypted: isEncrypted = member.value != 0
                case MemberNumber.fieldHasEncryptedTag: hasEncryptedTag = member.value != 0
                case MemberNumber.fieldExactValue: encodedExactValue = member.content
                default: break
                }
            }
            members = MemberReader(encodedValue)
            if let kind = try members.next(), kind.number == MemberNumber.stringValue { string = kind.content }
        }

        package func value() throws(WireError) -> FieldValue { try FieldValue(inPlace: encodedValue) }

        package func exactValue() throws(WireError) -> FieldValue? {
            try encodedExactValue.map(FieldValue.init(inPlace:))
        }
    }

    package private(set) var name = UTF8.empty
    package private(set) var type = UTF8.empty
    package private(set) var changeTag = UTF8.empty
    package private(set) var created: (timestamp: Int64, user: UTF8) = (0, .empty)
    package private(set) var modified: (timestamp: Int64, user: UTF8) = (0, .empty)
    /// Whether it has a parent, or is a share or a share's root.
    package private(set) var involvesSharing = false
    private let record: UTF8
    /// From the first field to the last.
    private var fields = 0..<0

    package static func read(_ bytes: Bytes, _ body: (RecordView) throws -> Void) throws {
        try bytes.withUnsafeBufferPointer { try body(RecordView($0)) }
    }

    init(_ record: UTF8) throws(WireError) {
        self.record = record
        var members = MemberReader(record)
        while case let start = members.place, let member = try members.next() {
            switch member.number {
            case MemberNumber.recordName: name = member.content
            case MemberNumber.recordType: type = member.content
            case MemberNumber.recordChangeTag: changeTag = member.content
            case MemberNumber.recordField: fields = (fields.isEmpty ? start : fields.lowerBound)..<members.place
            case MemberNumber.recordCreated: created = try Self.stamp(member.content)
            case MemberNumber.recordModified: modified = try Self.stamp(member.content)
            case MemberNumber.recordParent, MemberNumber.recordShortGUID: involvesSharing = true
            default: break
            }
        }
        // The last of the required members, which a damaged record that is cut short lacks.
        guard modified.user.baseAddress != nil else { throw WireError(in: "Record") }
    }

    package var bytes: Bytes { Bytes(record) }

    package func copied() throws(WireError) -> Record { try Record(wire: record) }

    /// The record with only the fields of these names, and nothing about sharing.
    func copied(withFields names: [String]) throws -> Record {
        var copies: [Field] = []
        try forEachEncodedField { field in
            let name = try MemberReader.content(of: MemberNumber.fieldName, in: field)
            if names.contains(where: { $0.utf8.elementsEqual(name) }) { copies.append(try Field(wire: field)) }
        }
        return Record(
            name: name.text, type: "", changeTag: changeTag.text.string, fields: copies,
            created: Stamp(timestamp: created.timestamp, user: created.user.text),
            modified: Stamp(timestamp: modified.timestamp, user: modified.user.text))
    }

    package func forEachField(_ visit: (FieldView) throws -> Void) throws {
        try forEachEncodedField { try visit(FieldView($0)) }
    }

    private func forEachEncodedField(_ visit: (UTF8) throws -> Void) throws {
        var members = MemberReader(UTF8(rebasing: record[fields]))
        while let member = try members.next() {
            if member.number == MemberNumber.recordField { try visit(member.content) }
        }
    }

    private static func stamp(_ encoded: UTF8) throws(WireError) -> (timestamp: Int64, user: UTF8) {
        var stamp: (timestamp: Int64, user: UTF8) = (0, .empty)
        var members = MemberReader(encoded)
        while let member = try members.next() {
            if member.number == MemberNumber.stampTimestamp { stamp.timestamp = Int64(bitPattern: member.value) }
            if member.number == MemberNumber.stampUser { stamp.user = member.content }
        }
        return stamp
    }
}

extension UnsafeBufferPointer<UInt8> {
    fileprivate static var empty: Self { Self(start: nil, count: 0) }
    fileprivate var text: Text { Text(String(decoding: self, as: UTF8.self)) }
}
