import VirgaDomain
import VirgaSystem

/// Shares out the threads for costly queries. No tenant gets them all, and a free one goes to whoever has fewest.
@EventLoop
final class LongLane {
    nonisolated static let threads = 3
    private static let threadsOfTenant = 2
    private static let backlogOfTenant = 64

    private var running: [Tenant: Int] = [:]
    /// Oldest first.
    private var waiting: [(tenant: Tenant, continuation: UnsafeContinuation<Void, Never>)] = []

    var backlog: Int { waiting.count }

    func isFull(for tenant: Tenant) -> Bool { waiting.count { $0.tenant == tenant } >= Self.backlogOfTenant }

    func run<Value: Sendable>(for tenant: Tenant, _ work: @EventLoop () async throws -> Value) async rethrows -> Value {
        await withUnsafeContinuation { continuation in
            waiting.append((tenant, continuation))
            admitNext()
        }
        defer {
            running[tenant] = running[tenant].flatMap { $0 > 1 ? $0 - 1 : nil }
            // Its other queries go behind those of the tenants that have had no turn meanwhile.
            waiting = waiting.filter { $0.tenant != tenant } + waiting.filter { $0.tenant == tenant }
            admitNext()
        }
        return try await work()
    }

    private func admitNext() {
        guard running.values.reduce(0, +) < Self.threads else { return }
        let shares = waiting.map { running[$0.tenant] ?? 0 }
        guard let least = shares.min(), least < Self.threadsOfTenant, let place = shares.firstIndex(of: least) else {
            return
        }
        let next = waiting.remove(at: place)
        running[next.tenant] = least + 1
        next.continuation.resume()
    }
}
