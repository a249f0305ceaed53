import CProtobuf
import VirgaBasics
import VirgaDomain

extension Bool: WireMember {
    package init(member: protobuf_c_boolean) { self = member != 0 }
    package func member(in arena: Arena) -> protobuf_c_boolean { self ? 1 : 0 }
}

extension Int: WireMember {
    package init(member: Int32) { self.init(member) }
    package func member(in arena: Arena) -> Int32 { Int32(clamping: self) }
}

extension Int64: WireMember {
    package init(member: Int64) { self = member }
    package func member(in arena: Arena) -> Int64 { self }
}

extension Double: WireMember {
    /// JSON has no infinity or NaN, and no rule in the model expects one.
    package init(member: Double) throws(WireError) {
        guard member.isFinite else { throw WireError(in: "finite double") }
        self = member
    }

    package func member(in arena: Arena) -> Double { self }
}

extension String: WireMember {
    package init(member: UnsafeMutablePointer<CChar>?) { self = member.map { String(cString: $0) } ?? "" }

    package func member(in arena: Arena) -> UnsafeMutablePointer<CChar>? {
        var string = self
        return UnsafeMutableRawPointer(string.withUTF8(arena.copy)).assumingMemoryBound(to: CChar.self)
    }
}

extension Text: WireMember {
    package init(member: ProtobufCBinaryData) {
        self.init(String(decoding: UnsafeBufferPointer(start: member.data, count: member.len), as: UTF8.self))
    }

    package func member(in arena: Arena) -> ProtobufCBinaryData {
        var string = string
        return string.withUTF8 { ProtobufCBinaryData(len: $0.count, data: arena.copy($0)) }
    }
}

extension Bytes: WireMember {
    package init(member: ProtobufCBinaryData) { self.init(UnsafeBufferPointer(start: member.data, count: member.len)) }

    package func member(in arena: Arena) -> ProtobufCBinaryData {
        ProtobufCBinaryData(len: count, data: arena.keep(self))
    }
}
