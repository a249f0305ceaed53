/// What a `Range` header asks of a file, by RFC 9110.
enum ByteRange: Equatable {
    case whole
    case part(Range<Int64>)
    case unsatisfiable

    /// A header that is malformed, or asks for several ranges, is ignored, as the RFC allows.
    init(header: String?, size: Int64) {
        self = .whole
        guard let header, header.lowercased().hasPrefix("bytes=") else { return }
        let ends = header.utf8.dropFirst("bytes=".count).filter { $0 != 0x20 }.split(
            separator: UInt8(ascii: "-"), omittingEmptySubsequences: false)
        guard ends.count == 2, ends.joined().allSatisfy({ (0x30...0x39).contains($0) }) else { return }
        // Digits past Int64 are past any file.
        let numbers = ends.map { $0.isEmpty ? nil : Int64(String(decoding: $0, as: UTF8.self)) ?? .max }
        switch (numbers[0], numbers[1]) {
        case (nil, let length?):
            if length == 0 { self = .unsatisfiable } else if size > 0 { self = .part(max(0, size - length)..<size) }
        case (let first?, let last) where first <= last ?? .max:
            self = first < size ? .part(first..<min(last ?? .max, size - 1) + 1) : .unsatisfiable
        default: return
        }
    }
}
