import CProtobuf
import VirgaBasics
import VirgaDomain

/// Bytes that are not the message they should be.
package struct WireError: Error, CustomStringConvertible {
    package let description: String

    init(in type: String) { description = "The bytes are not a valid \(type) message." }
}

/// A value that can be a member of a protobuf-c struct. Reading one copies it: nothing points into C memory after.
package protocol WireMember {
    associatedtype Member

    init(member: Member) throws(WireError)
    func member(in arena: Arena) -> Member
}

/// A value with a message of its own. `Shared/Protocols/Wire/generate` writes the conformances.
package protocol WireMessage: WireMember, Sendable {
    associatedtype Message

    static func initialize(_ message: UnsafeMutablePointer<Message>)
    init(copying message: Message) throws(WireError)
    func fill(_ message: inout Message, in arena: Arena)

    /// Checks the form of a request that has arrived over RPC. `RequestValidation.swift` has every implementation.
    func validateRequest() throws
}

extension WireMessage {
    package init(member: UnsafeMutablePointer<Message>?) throws(WireError) {
        guard let member else { throw WireError(in: "\(Self.self)") }
        try self.init(copying: member.pointee)
    }

    package func member(in arena: Arena) -> UnsafeMutablePointer<Message>? { filledMessage(in: arena) }

    package init(wire bytes: Bytes) throws(WireError) { try self.init(unpacking: bytes, count: bytes.count) }

    init(wire bytes: UnsafeBufferPointer<UInt8>) throws(WireError) {
        try self.init(unpacking: bytes.baseAddress, count: bytes.count)
    }

    private init(unpacking bytes: UnsafePointer<UInt8>?, count: Int) throws(WireError) {
        let arena = Arena()
        defer { withExtendedLifetime(arena) {} }
        var allocator = arena.allocator
        let descriptor = Self.header(of: Self.blankMessage(in: arena)).pointee.descriptor
        let message = protobuf_c_message_unpack(descriptor, &allocator, count, bytes)
        try self.init(member: UnsafeMutableRawPointer(message)?.assumingMemoryBound(to: Message.self))
    }

    package var wire: Bytes {
        let arena = Arena()
        defer { withExtendedLifetime(arena) {} }
        return Self.pack(filledMessage(in: arena))
    }

    private static func pack(_ filled: UnsafeMutablePointer<Message>) -> Bytes {
        let message = header(of: filled)
        let size = protobuf_c_message_get_packed_size(message)
        return Bytes(unsafeUninitializedCapacity: size) { buffer, count in
            count = protobuf_c_message_pack(message, buffer.baseAddress)
        }
    }

    private func filledMessage(in arena: Arena) -> UnsafeMutablePointer<Message> {
        let message = Self.blankMessage(in: arena)
        fill(&message.pointee, in: arena)
        return message
    }

    private static func blankMessage(in arena: Arena) -> UnsafeMutablePointer<Message> {
        let message = arena.allocate(Message.self, count: 1)
        initialize(message)
        return message
    }

    /// Every protobuf-c struct starts with a `ProtobufCMessage`.
    private static func header(of message: UnsafeMutablePointer<Message>) -> UnsafePointer<ProtobufCMessage> {
        UnsafeRawPointer(message).assumingMemoryBound(to: ProtobufCMessage.self)
    }
}

/// What the generated code calls to copy members out of protobuf-c's structs.
enum Wire {
    static func read<Value: WireMember>(_ member: Value.Member) throws(WireError) -> Value { try Value(member: member) }

    static func read<Value: WireMember>(
        _ members: UnsafeMutablePointer<Value.Member>?, count: Int
    ) throws(WireError) -> [Value] {
        guard let members else { return [] }
        var values: [Value] = []
        values.reserveCapacity(count)
        for index in 0..<count { values.append(try Value(member: members[index])) }
        return values
    }
}
