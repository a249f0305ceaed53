import Synchronization
import VirgaBasics
import VirgaSystem

/// Carries a body from one writer to one reader in bounded memory: the writer stops while the pipe is full.
@EventLoop
package final class BytePipe {
    /// How a pipe was closed.
    package enum End {
        case finished
        /// One side gave up before the last byte.
        case broken
    }

    /// Thrown to one side when the other has given up.
    package struct Broken: Error {}

    private nonisolated static let alive = Atomic(0)

    /// A wide pipe is faster, but only the first few get one, so that thousands of slow transfers take little memory.
    package let capacity = BytePipe.alive.add(1, ordering: .relaxed).newValue <= 64 ? 1 << 20 : 64 << 10

    /// Set once, by the writer or by a reader that wants no more.
    package private(set) var end: End?
    /// Each is called once, when its side can go on or the pipe has ended.
    package var whenReadable: (@EventLoop () -> Void)?
    package var whenWritable: (@EventLoop () -> Void)?
    package var whenBroken: (@EventLoop () -> Void)?

    private var buffer = Bytes()
    private var start = 0

    package init() {}

    deinit { Self.alive.subtract(1, ordering: .relaxed) }

    package var isFull: Bool { buffer.count >= capacity }

    package func write(_ bytes: UnsafeRawBufferPointer) {
        guard end == nil else { return }
        buffer.append(contentsOf: bytes.assumingMemoryBound(to: UInt8.self))
        whenReadable.take()?()
    }

    /// Waits for room, then writes.
    package func send(_ bytes: Bytes) async throws(Broken) {
        try await waitForRoom()
        bytes.withUnsafeBytes { write($0) }
    }

    package func waitForRoom() async throws(Broken) {
        while isFull, end == nil {
            await EventLoop.wait(unless: !isFull || end != nil) { continuation in
                whenWritable = { continuation.resume() }
            }
        }
        guard end == nil else { throw Broken() }
    }

    /// Moves waiting bytes to `destination`, and returns how many.
    package func read(into destination: UnsafeMutableRawBufferPointer) -> Int {
        let count = min(destination.count, buffer.count - start)
        buffer[start..<start + count].withUnsafeBytes { destination.copyMemory(from: $0) }
        start += count
        if start == buffer.count {
            buffer.removeAll(keepingCapacity: true)
            start = 0
            whenWritable.take()?()
        }
        return count
    }

    /// The next bytes, or `nil` after the last.
    package func next() async throws(Broken) -> Bytes? {
        while buffer.isEmpty, end == nil {
            await EventLoop.wait(unless: !buffer.isEmpty || end != nil) { continuation in
                whenReadable = { continuation.resume() }
            }
        }
        if end == .broken { throw Broken() }
        guard !buffer.isEmpty else { return nil }
        return Bytes(unsafeUninitializedCapacity: buffer.count - start) { bytes, count in
            count = read(into: UnsafeMutableRawBufferPointer(bytes))
        }
    }

    package func close(_ end: End) {
        guard self.end == nil else { return }
        self.end = end
        whenReadable.take()?()
        whenWritable.take()?()
        let whenBroken = whenBroken.take()
        if end == .broken { whenBroken?() }
    }
}
