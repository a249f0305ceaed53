import Glibc
import VirgaBasics
import VirgaDomain

/// The path and query of a request line.
package struct RequestTarget: Sendable {
    private let bytes: Bytes
    private let pathEnd: Int
    /// The path's decoded segments.
    package let segments: [String]

    package init(_ bytes: Bytes) {
        self.bytes = bytes
        pathEnd = bytes.place(of: "?", in: bytes.indices)
        var segments: [String] = []
        segments.reserveCapacity(8)
        var start = 0
        while start < pathEnd {
            let end = bytes.place(of: "/", in: start..<pathEnd)
            if end > start { segments.append(String(percentEncoded: bytes[start..<end])) }
            start = end + 1
        }
        self.segments = segments
    }

    /// As the client sent them.
    package var rawPath: Bytes { Bytes(bytes[..<pathEnd]) }
    package var rawPathAndQuery: Bytes { bytes }

    /// The first query parameter with this name, unless it is empty. As in a form, `+` stands for a space.
    package func query(_ name: String) -> String? {
        var start = pathEnd + 1
        while start < bytes.count {
            let end = bytes.place(of: "&", in: start..<bytes.count)
            let value = start + name.utf8.count + 1
            if value < end, bytes[value - 1] == UInt8(ascii: "="), bytes[start...].starts(with: name.utf8) {
                guard bytes.place(of: "+", in: value..<end) < end else {
                    return String(percentEncoded: bytes[value..<end])
                }
                return String(percentEncoded: bytes[value..<end].map { $0 == UInt8(ascii: "+") ? 0x20 : $0 }[...])
            }
            start = end + 1
        }
        return nil
    }
}

extension Bytes {
    /// Where the character first is in the range, or else the range's end.
    fileprivate func place(of character: Unicode.Scalar, in range: Range<Int>) -> Int {
        withUnsafeBytes { bytes in
            guard let start = bytes.baseAddress,
                let found = memchr(start + range.lowerBound, Int32(character.value), range.count)
            else { return range.upperBound }
            return UnsafeRawPointer(found) - start
        }
    }
}
