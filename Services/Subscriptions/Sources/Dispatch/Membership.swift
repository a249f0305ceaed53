import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem

/// This replica's place among the others: which parts of the outbox are its to match, and whether it leads.
///
/// The parts are divided anew when a replica joins, dies, has been frozen for a few seconds, or cannot reach the records
/// service. The oldest replica leads, which means that it sends the pushes and the webhooks' messages. That only saves
/// work: sending must come out right even while two replicas both think that they lead.
@EventLoop
final class Membership {
    /// A replica's claim to some parts, which may be taken from it at any time.
    struct Lease: Sendable {
        /// That of the only replica, on SQLite.
        static let sole = Lease(parts: OutboxParts.all, leads: true, holder: nil)

        /// The parts have been divided anew.
        struct Lost: Error {}

        let parts: Range<Int>
        fileprivate let leads: Bool
        fileprivate let holder: (replica: Int64, lease: Int64)?

        func isSame(as other: Lease) -> Bool { holder?.lease == other.holder?.lease }

        /// Takes the lock under which a page that was read with this lease is stored. It throws `Lost` if another replica
        /// may have gone on meanwhile, since the page could then be older than what is stored, or hold what has been erased.
        func lock(_ lock: SubscriptionStoreLock, in connection: SQLConnection) throws {
            guard let holder else { return try connection.lock(lock, .exclusive) }
            try connection.replicas.markTransaction(of: holder.replica)
            try connection.lock(lock, .exclusive)
            guard try connection.replicas.holds(holder.replica, lease: holder.lease) else { throw Lost() }
        }
    }

    private nonisolated static let term: Int64 = 3000
    /// How long an answer holds. Callers should ask again about this often.
    static let renewal = 1000
    /// How long the records service may stay silent before this replica leaves its parts to those that can reach it.
    private static let patience: Int64 = 10_000

    let replica = Random.integer()
    private let writer: SQLWriter
    private var answer: (lease: Lease, at: Int64)?
    private var renewing: Task<Lease, any Error>?
    private var unansweredSince: Int64?

    init(writer: SQLWriter) { self.writer = writer }

    /// How many parts it had when it last asked.
    var partCount: Int { writer.isShared ? answer?.lease.parts.count ?? 0 : OutboxParts.all.count }

    func leads() async throws -> Bool { try await lease().leads }

    func lease() async throws -> Lease {
        guard writer.isShared else { return .sole }
        if let answer, Clock.uptimeMilliseconds - answer.at < Self.renewal { return answer.lease }
        let task = renewing ?? EventLoop.task { try await self.renew() }
        renewing = task
        return try await task.value
    }

    /// Call it on `Lease.Lost`.
    func forgetLease() { answer = nil }

    func noteCallToRecords() { unansweredSince = unansweredSince ?? Clock.uptimeMilliseconds }

    func noteAnswerFromRecords() { unansweredSince = nil }

    private func renew() async throws -> Lease {
        defer { renewing = nil }
        let now = Clock.uptimeMilliseconds
        let isCutOff = now - (unansweredSince ?? now) > Self.patience
        let lease = try await writer.write { [replica] in try Self.renew(replica, isCutOff: isCutOff, in: $0) }
        answer = (lease, now)
        return lease
    }

    nonisolated static func renew(_ replica: Int64, isCutOff: Bool, in connection: SQLConnection) throws -> Lease {
        let rows = try connection.replicas.renew(replica, isCutOff: isCutOff, term: term)
        var own = Lease(parts: 0..<0, leads: false, holder: nil)
        for (row, parts) in zip(rows, OutboxParts.divided(amongCutOff: rows.map(\.isCutOff))) {
            let lease = parts == row.parts ? row.lease : Random.integer()
            if parts != row.parts { try connection.replicas.give(parts, to: row.replica, lease: lease) }
            if row.replica == replica {
                own = Lease(parts: parts, leads: rows.first?.replica == replica, holder: (replica, lease))
            }
        }
        return own
    }
}
