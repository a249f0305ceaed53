import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore

/// Drops what an ended session, a ban or a deleted user leaves behind. The logs must be locked.
struct AccountCleanup {
    let connection: SQLConnection

    /// Returns how many of the events it has finished with. The next call goes on with the first of the others.
    func run(after events: ArraySlice<CommittedEvent>) throws -> Int {
        let stint = Stint()
        var count = 0
        for (index, committed) in zip(events.indices, events) {
            let isCopy = count > 0 && events[index - 1].id == committed.id
            guard try isCopy || ((count == 0 || !stint.isOver) && clearUp(after: committed)) else { break }
            count += 1
        }
        return count
    }

    /// Returns whether nothing is left.
    private func clearUp(after committed: CommittedEvent) throws -> Bool {
        let (devices, tenant) = (Devices(connection: connection), committed.tenant)
        switch committed.event {
        case .sessionsEnded(let sessions, let user):
            let ended = Set(sessions)
            return try devices.removeSome(of: user, in: tenant) { $0.session.map(ended.contains) ?? false }
        case .userBanned(let user):
            // The ban may have been lifted by now.
            return try devices.removeSome(of: user, in: tenant) { $0.registeredAt <= committed.committedAt / 1000 }
        case .userDeleted(let user):
            return try devices.removeSome(of: user, in: tenant, where: { _ in true })
                && connection.subscriptions(of: tenant).removeSome(of: user)
        case .recordChanged, .zoneCreated, .zoneDeleted, .accessChanged: return true
        }
    }
}

extension SubscriptionTable {
    /// Of one user or of all, for a stint. Returns whether none is left.
    func removeSome(of user: Text?) throws -> Bool {
        let (limit, stint) = (200, Stint())
        let ids = try someIDs(of: user, limit: limit)
        for id in ids {
            try remove(id)
            if stint.isOver { return false }
        }
        return ids.count < limit
    }
}
