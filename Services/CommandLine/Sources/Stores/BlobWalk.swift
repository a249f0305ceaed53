import VirgaAssetStore
import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSystem

extension BlobTable.Row {
    /// What reading a blob's bytes showed.
    enum Condition {
        case intact, missing, altered
    }

    /// Reads the whole object.
    @EventLoop func condition(in storage: any ObjectStorage) async throws -> Condition {
        do {
            guard size >= 0 else { return .altered }
            guard let found = try await storage.scan(object, size: size) else { return .missing }
            return found == blob.digest ? .intact : .altered
        } catch let error as VirgaError where error.kind == .damagedAsset {
            return .altered
        }
    }
}

/// Visits every blob of an asset store, several at a time and in constant memory.
@EventLoop
final class BlobWalk {
    private static let concurrency = 8

    let count: Int64
    private let connection: SQLConnection
    private var progress: Progress
    private var page: ArraySlice<BlobTable.Row> = []
    private var last: BlobTable.Row?
    private var failure: (any Error)?

    init(_ step: String, listedIn connection: SQLConnection) throws {
        let count = try connection.blobs.count()
        self.count = count
        self.connection = connection
        progress = Progress(step, total: count)
    }

    /// Stops at the first error.
    func run(_ visit: @escaping @EventLoop @Sendable (BlobTable.Row) async throws -> Void) async throws {
        for worker in (0..<Self.concurrency).map({ _ in EventLoop.task { await self.work(visit) } }) {
            await worker.value
        }
        if let failure { throw failure }
    }

    private func work(_ visit: @EventLoop @Sendable (BlobTable.Row) async throws -> Void) async {
        do {
            while failure == nil, let blob = try next() {
                try await visit(blob)
                progress.advance()
            }
        } catch {
            failure = failure ?? error
        }
    }

    private func next() throws -> BlobTable.Row? {
        if page.isEmpty {
            page = try connection.blobs.page(after: last?.blob, limit: 16)[...]
            last = page.last ?? last
        }
        return page.popFirst()
    }
}
