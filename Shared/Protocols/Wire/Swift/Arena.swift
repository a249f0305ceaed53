import CProtobuf
import VirgaBasics

/// The memory of one message's C structs, freed all at once.
package final class Arena {
    private var blocks: [UnsafeMutableRawPointer] = []
    private var pinned: [PinnedBytes] = []
    private let firstBlock: UnsafeMutableRawPointer
    // Only one thread ever has an arena, and the checks would cost more than the allocation.
    @exclusivity(unchecked) private var next: UnsafeMutableRawPointer
    @exclusivity(unchecked) private var room: Int

    /// Small enough for malloc's per-thread cache.
    private static let firstBlockSize = 1024

    package init() {
        firstBlock = .allocate(byteCount: Self.firstBlockSize, alignment: 8)
        next = firstBlock
        room = Self.firstBlockSize
    }

    deinit {
        firstBlock.deallocate()
        for block in blocks { block.deallocate() }
    }

    @inline(__always) func allocate(bytes: Int) -> UnsafeMutableRawPointer {
        let size = (bytes + 7) & ~7
        if size > room {
            // The largest blocks are mapped, so malloc gives them back to the kernel, and keeps none for each thread.
            room = max(size, 4096 << min(blocks.count, 10))
            next = .allocate(byteCount: room, alignment: 8)
            blocks.append(next)
        }
        defer {
            next += size
            room -= size
        }
        return next
    }

    func allocate<Element>(_ type: Element.Type, count: Int) -> UnsafeMutablePointer<Element> {
        allocate(bytes: MemoryLayout<Element>.stride * count).bindMemory(to: Element.self, capacity: count)
    }

    /// A repeated field's pointer and count.
    func members<Value: WireMember>(_ values: [Value]) -> (UnsafeMutablePointer<Value.Member>?, Int) {
        let members = allocate(Value.Member.self, count: values.count)
        for index in values.indices { (members + index).initialize(to: values[index].member(in: self)) }
        return (members, values.count)
    }

    /// Copies bytes, and ends them with NUL for the sake of C strings.
    func copy(_ bytes: UnsafeBufferPointer<UInt8>) -> UnsafeMutablePointer<UInt8> {
        let copy = allocate(UInt8.self, count: bytes.count + 1)
        if let start = bytes.baseAddress { copy.initialize(from: start, count: bytes.count) }
        copy[bytes.count] = 0
        return copy
    }

    /// Where the bytes are for as long as the arena lives. Only a few are copied.
    func keep(_ bytes: Bytes) -> UnsafeMutablePointer<UInt8>? {
        guard bytes.count > Self.firstBlockSize else { return bytes.withUnsafeBufferPointer(copy) }
        pinned.append(PinnedBytes(bytes))
        return pinned.last?.start
    }

    /// Lets protobuf-c unpack into the arena. Valid while the arena lives.
    var allocator: ProtobufCAllocator {
        ProtobufCAllocator(
            alloc: { context, size in
                context.map { Unmanaged<Arena>.fromOpaque($0)._withUnsafeGuaranteedRef { $0.allocate(bytes: size) } }
            },
            free: { _, _ in }, allocator_data: Unmanaged.passUnretained(self).toOpaque())
    }
}
