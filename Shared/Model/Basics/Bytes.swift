package typealias Bytes = [UInt8]

extension Bytes {
    /// The order in which the databases sort blobs.
    package func precedes(_ other: Bytes) -> Bool {
        withUnsafeBufferPointer { left in
            other.withUnsafeBufferPointer { right in
                for index in 0..<Swift.min(left.count, right.count) where left[index] != right[index] {
                    return left[index] < right[index]
                }
                return left.count < right.count
            }
        }
    }
}
