/// Lends bytes to a C library for longer than one call, where a copy would be large. An array's storage stays where it
/// is for as long as somebody holds it unchanged.
package struct PinnedBytes {
    private let bytes: Bytes
    /// Valid while this value lives. Nothing may be written there.
    package let start: UnsafeMutablePointer<UInt8>?

    package init(_ bytes: Bytes) {
        self.bytes = bytes
        start = bytes.withUnsafeBufferPointer { UnsafeMutablePointer(mutating: $0.baseAddress) }
    }
}
