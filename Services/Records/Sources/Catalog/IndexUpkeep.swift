import Synchronization
import VirgaDomain
import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem

/// Builds and removes indexes, and works off the backlog of their entries, in slices with tenants taking turns.
///
/// What is left to do is always in the store, so a restart picks it up.
@EventLoop
final class IndexUpkeep {
    private nonisolated static let hasNewWork = Atomic(false)
    /// For work that another replica, or a background job, has left.
    private static let pollMilliseconds = 3000
    /// A tenant with a longer backlog is behind, and its large saves are slowed.
    private static let comfortableBacklog = (count: 10_000, bytes: 16 << 20)
    private static let longestSlowdown: Int64 = 4000

    private let writer: SQLWriter
    private let readers: SQLReaders
    private let keyMaker: WorkerPool<Void>
    private let wakeup = Wakeup()
    private var tenantsBehind = Set<Tenant>()

    init(writer: SQLWriter, readers: SQLReaders) throws {
        self.writer = writer
        self.readers = readers
        keyMaker = try WorkerPool(threads: 1) { () }
    }

    /// Called by a write that leaves work behind.
    nonisolated static func noteWork() { hasNewWork.store(true, ordering: .relaxed) }

    func didWrite() {
        if Self.hasNewWork.exchange(false, ordering: .relaxed) { wakeup.signal() }
    }

    func start(on host: ServiceHost, afterEachStep: @escaping @EventLoop @Sendable () -> Void) {
        host.keepDoing("index builds", wokenBy: wakeup) { [self] in
            defer { afterEachStep() }
            return try await settleIndexes() ? 0 : Self.pollMilliseconds
        }
        host.keepDoing("index backlog", wokenBy: wakeup) { [self] in
            try await shortenBacklogs() ? 0 : Self.pollMilliseconds
        }
    }

    /// Keeps a load of large records from running far ahead of their indexes.
    func waitWhileBehind(_ tenant: Tenant) async {
        let end = Clock.uptimeMilliseconds + Self.longestSlowdown
        while tenantsBehind.contains(tenant), Clock.uptimeMilliseconds < end { await EventLoop.sleep(milliseconds: 50) }
    }

    /// Takes a step on each tenant's oldest few builds, and on one of its removals. Returns whether any got further.
    private func settleIndexes() async throws -> Bool {
        // The writer sees the work of a transaction that is still being committed.
        let unsettled = try await writer.write { try $0.indexes.unsettled() }
        var due: [IndexTable.Unsettled] = []
        for indexes in Dictionary(grouping: unsettled, by: \.tenant).values {
            due += indexes.filter { $0.state == .building }.prefix(8)
            if let dropped = indexes.first(where: { $0.state == .dropped }) { due.append(dropped) }
        }
        let outcomes = await writer.write(each: due, turn: { Turn($0.tenant) }, lane: { _ in "indexes" }, Self.settle)
        var results: [Result<Bool, any Error>] = []
        for (index, outcome) in zip(due, outcomes) {
            results.append(await writer.retrying(outcome, freesSpace: false) { try Self.settle($0, index) })
        }
        return try Self.madeProgress(results)
    }

    @Sendable private nonisolated static func settle(_ connection: SQLConnection, _ index: IndexTable.Unsettled) throws
        -> Bool
    {
        // Replicas take turns, and each goes on from where the last left off.
        try connection.lock(.job("indexes"), .exclusive)
        guard let index = try connection.indexes.find(index.id, in: index.state, tenant: index.tenant) else {
            return true
        }
        if index.state == .building {
            let catalog = try Catalog.load(id: index.tenant, in: connection)
            return try IndexBuilder(connection: connection, catalog: catalog).continueBuilding(index.id)
        }
        if let next = try connection.indexEntries.removeSome(of: index.id, from: index.cursor, limit: 2000) {
            try connection.indexes.setCursor(of: index.id, to: next, tenant: index.tenant)
        } else {
            try connection.indexes.remove(index.id, tenant: index.tenant)
        }
        return true
    }

    /// Works for a moment on each tenant's oldest lines. Returns whether any got shorter.
    private func shortenBacklogs() async throws -> Bool {
        let (lines, behind) = try await readBacklogs()
        tenantsBehind = behind
        var results: [Result<Bool, any Error>] = []
        for lines in lines {
            let end = Clock.uptimeMilliseconds + 200
            for line in lines where Clock.uptimeMilliseconds < end {
                do { results.append(.success(try await shorten(line))) } catch { results.append(.failure(error)) }
            }
        }
        guard try Self.madeProgress(results) else { return false }
        // A build may be waiting for this.
        wakeup.signal()
        return true
    }

    private func readBacklogs() async throws -> ([[IndexBacklogTable.Line]], Set<Tenant>) {
        // So that the transaction which has noted the work has ended.
        if !writer.isShared { try await writer.write { _ in } }
        return try await readers.read { [comfortable = Self.comfortableBacklog] connection in
            let tenants = Dictionary(grouping: try connection.indexBacklog.lines()) { $0.line.zone.home.tenant }
            var behind = Set<Tenant>()
            for (id, lines) in tenants {
                var (count, bytes) = (0, 0)
                for line in lines { (count, bytes) = (count + line.count, bytes + line.bytes) }
                guard count > comfortable.count || bytes > comfortable.bytes else { continue }
                behind.insert(try Catalog.load(id: id, in: connection).tenant)
            }
            return (tenants.values.map { lines in lines.map { $0.line } }, behind)
        }
    }

    private func shorten(_ line: IndexBacklogTable.Line) async throws -> Bool {
        let read = try await readers.read { try BacklogPass(reading: line, in: $0) }
        let pass = try await keyMaker.run { _ in try read.prepared() }
        for slice in 0..<pass.sliceCount {
            await writer.waitForCheckpoint()
            let turn = Turn(line.zone.home.tenant)
            guard try await writer.write(turn: turn, { try pass.write(slice: slice, in: $0) }) else { break }
        }
        return true
    }

    /// One tenant's failure does not slow the others.
    private static func madeProgress(_ results: [Result<Bool, any Error>]) throws -> Bool {
        try results.contains { (try? $0.get()) == true } || results.contains { try $0.get() }
    }
}
