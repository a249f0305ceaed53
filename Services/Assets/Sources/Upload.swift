import VirgaCrypto
import VirgaModel
import VirgaSystem

/// A file on its way in. Unless it is moved into the store, it is removed when the last reference to it goes.
@EventLoop
final class Upload {
    nonisolated let file: File
    private(set) var size: Int64 = 0
    private let hash = SHA256()
    private let workers: WorkerPool<Void>

    init(file: File, workers: WorkerPool<Void>) {
        self.file = file
        self.workers = workers
    }

    // One that cannot be removed now is removed at the next start.
    deinit { try? FileSystem.remove(file.path) }

    func append(_ bytes: Bytes) async throws {
        size += Int64(bytes.count)
        try await workers.run { [file, hash] in
            hash.update(bytes)
            try file.write(bytes)
        }
    }

    /// Returns the content's SHA-256 once it is on disk.
    func finish() async throws -> Bytes {
        try await workers.run { [file, hash] in
            try file.sync()
            return hash.finish()
        }
    }
}
