import Synchronization
import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem

/// Work that is too large for a request, done in steps small enough to leave room for other writes.
///
/// What is left to do is always in the store, so a restart picks it up.
struct Housekeeping {
    /// The kinds of background work, which take turns.
    enum Job: CaseIterable {
        case journals
        case containers, cascades, counts, zones, tombstones, sessions, uploads, expiredRows
        case revivals, expiredHistory, erasedHistory, deletedMembers
    }

    private static let step = 250
    private static let hasNewWork = Atomic(false)
    private static let rotations = Dictionary(uniqueKeysWithValues: Job.allCases.map { ($0, Rotation()) })

    let connection: SQLConnection
    let tombstoneRetention: Int64

    /// Called by a write that leaves work behind, so that it starts without waiting for the next round.
    static func noteWork() { hasNewWork.store(true, ordering: .relaxed) }
    static func takeNewWorkFlag() -> Bool { hasNewWork.exchange(false, ordering: .relaxed) }

    /// Does one step. Returns false if there was nothing to do.
    func run(_ job: Job) throws -> Bool {
        // Replicas take turns, and each goes on from where the last left off.
        try connection.lock(.job("\(job)"), .exclusive)
        let turns = Self.rotations[job] ?? Rotation()
        return switch job {
        case .journals: try forgetUnfollowedChanges(limit: Self.step)
        case .containers: try ContainerDeletion(connection: connection).purgeNext()
        case .cascades:
            try inNextZone(turns, connection.cascades.nextZone, QueuedCascades(connection: connection).advance)
        case .revivals: try Reviver.advanceNext(in: connection, turns: turns)
        case .expiredHistory: try HistoryRemoval(connection: connection).expireSome(at: Clock.now, turns: turns)
        case .erasedHistory: try HistoryRemoval(connection: connection).continueErasure(turns: turns)
        case .deletedMembers: try finishDeletingAccounts(turns)
        case .counts: try Recounter(connection: connection).advanceNext(turns: turns)
        case .zones:
            try inNextZone(turns, connection.zones.nextDeleted) { try ZoneWriter.purgeSome(of: $0, on: connection) }
        case .tombstones: try forgetTombstones()
        case .sessions: try Sessions.forgetEnded(in: connection, limit: Self.step)
        case .uploads: try forgetUploads()
        case .expiredRows: try forgetExpiredRows()
        }
    }

    private func inNextZone(_ turns: Rotation, _ find: (ZoneKey) throws -> ZoneKey?, _ step: (ZoneKey) throws -> Void)
        throws -> Bool
    {
        guard let zone = try turns.nextZone(find) else { return false }
        try step(zone)
        return true
    }

    private func finishDeletingAccounts(_ turns: Rotation) throws -> Bool {
        let next = try turns.next(
            tenant: { (next: (tenant: Int64, user: Text)) in next.tenant }, connection.deletedMembers.first)
        guard let (tenant, user) = next else { return false }
        try Accounts(Catalog.load(id: tenant, in: connection).tenant, in: connection).continueDeleting(user)
        return true
    }

    /// Raising a feed's floor expires the tokens that would have needed the tombstone.
    private func forgetTombstones() throws -> Bool {
        let cutoff = Clock.now - tombstoneRetention
        let records = try connection.recordChanges.tombstones(before: cutoff, limit: Self.step)
        for tombstone in records {
            try connection.zones.raiseFloor(of: tombstone.zone, to: tombstone.sequence)
            try connection.recordChanges.remove(tombstone)
        }
        let zones = try connection.zoneChanges.tombstones(before: cutoff, limit: Self.step)
        for tombstone in zones {
            try connection.feeds.raiseFloor(of: tombstone.user, to: tombstone.sequence, in: tombstone.home)
            try connection.zoneChanges.remove(tombstone)
        }
        return !records.isEmpty || !zones.isEmpty
    }

    /// Gives back the space of uploads whose receipts have expired.
    private func forgetUploads() throws -> Bool {
        let expired = try connection.pendingUploads.takeExpired(at: Clock.now, limit: Self.step)
        for (home, user, size) in expired { try connection.usage.add(-size, to: user, writing: home) }
        return !expired.isEmpty
    }

    private func forgetExpiredRows() throws -> Bool {
        let now = Clock.now
        return try connection.idempotentWrites.removeExpired(at: now, limit: Self.step)
            + connection.mailedLinks.removeExpired(at: now, limit: Self.step)
            + connection.auditLog.removeExpired(at: now, limit: Self.step)
            + connection.attempts.removeExpired(at: now, limit: Self.step) > 0
    }
}
