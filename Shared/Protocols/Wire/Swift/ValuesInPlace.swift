import CMessages
import VirgaBasics
import VirgaDomain

/// Reads a field's value with a `MemberReader`, and leaves only the rarer kinds to protobuf-c.
extension FieldValue {
    init(inPlace value: MemberReader.Buffer) throws(WireError) {
        var members = MemberReader(value)
        guard let list = try members.next(), list.number == MemberNumber.listValue else {
            self = try FieldValue(element: value)
            return
        }
        var read = ValueList(kind: nil, elements: [])
        read.elements.reserveCapacity(8)
        members = MemberReader(list.content)
        while let member = try members.next() {
            switch member.number {
            case MemberNumber.listKind: read.kind = try ValueKind(member: .init(UInt32(clamping: member.value)))
            case MemberNumber.listElement: read.elements.append(try FieldValue(element: member.content))
            default: break
            }
        }
        self = .list(read)
    }

    private init(element: MemberReader.Buffer) throws(WireError) {
        var members = MemberReader(element)
        guard let kind = try members.next() else { throw WireError(in: "FieldValue") }
        switch kind.number {
        case MemberNumber.stringValue: self = .string(kind.text)
        case MemberNumber.int64Value: self = .int64(kind.signedValue)
        case MemberNumber.timestampValue: self = .timestamp(kind.signedValue)
        case MemberNumber.doubleValue: self = .double(try kind.double())
        case MemberNumber.locationValue:
            self = if let point = try Self.point(kind.content) { .location(point) } else { try Self(wire: element) }
        case MemberNumber.referenceValue:
            self = if let link = try Self.link(kind.content) { .reference(link) } else { try Self(wire: element) }
        default: self = try FieldValue(wire: element)
        }
    }

    /// `nil` if the location has more than its coordinates.
    private static func point(_ location: MemberReader.Buffer) throws(WireError) -> Location? {
        guard let (latitude, longitude) = try pair(MemberNumber.latitude, MemberNumber.longitude, in: location) else {
            return nil
        }
        return Location(latitude: try latitude.double(), longitude: try longitude.double())
    }

    /// `nil` if the reference names a zone.
    private static func link(_ reference: MemberReader.Buffer) throws(WireError) -> Reference? {
        guard let (name, action) = try pair(MemberNumber.referenceName, MemberNumber.referenceAction, in: reference)
        else { return nil }
        return Reference(name: name.text, action: try ReferenceAction(member: .init(UInt32(clamping: action.value))))
    }

    /// `nil` unless the message has just these two members.
    private static func pair(_ first: UInt64, _ second: UInt64, in message: MemberReader.Buffer) throws(WireError)
        -> (MemberReader.Member, MemberReader.Member)?
    {
        var members = MemberReader(message)
        guard let one = try members.next(), one.number == first, let other = try members.next(),
            other.number == second, members.place == message.count
        else { return nil }
        return (one, other)
    }
}

extension MemberReader.Member {
    fileprivate var text: Text { Text(String(decoding: content, as: UTF8.self)) }

    fileprivate func double() throws(WireError) -> Double { try Double(member: Double(bitPattern: value)) }
}
