import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaWire

extension Accounts {
    /// The user is gone at once. Their zones are then purged in the background, their blobs collected, and their
    /// subscriptions and devices dropped by way of the outbox. Public records that they created stay.
    func delete(_ nameOrAlias: Text) throws {
        let account = try self.user(nameOrAlias)
        let user = account.name
        guard try !connection.serverKeys.hasKey(actingAs: user, tenant: catalog.id) else {
            throw VirgaError(.badRequest, "A server-to-server key acts as this user; revoke the key first")
        }
        let view = try DatabaseView(
            Caller(tenant: catalog.tenant, scope: .private, user: user, device: nil, requestID: ""), in: connection)
        try view.lockZoneList()
        try connection.users.remove(user, tenant: catalog.id)
        try connection.removals.add(.account(user), tenant: catalog.id)
        let budget = WorkBudget()
        if try !leaveShares(as: user, within: budget) || !forgetWrites(of: user) {
            try connection.deletedMembers.add(user, tenant: catalog.id)
            Housekeeping.noteWork()
        }
        for zone in try view.possiblyBusyZones() { try view.discard(view.possiblyBusyZone(zone.id), within: budget) }
        if let zone = try connection.zones.find(.publicDefault, tenant: catalog.id) {
            var writer = view.writer(for: zone)
            if let record = try writer.existing(user) { _ = try writer.delete(record, cascadeLimit: 0) }
            try writer.finish()
        }
        try HistoryRemoval(connection: connection).beginErasure(of: user, tenant: catalog.id)
        try connection.roles.removeAll(of: user, tenant: catalog.id)
        try connection.identities.removeAll(of: user, tenant: catalog.id)
        try connection.zoneChanges.removeAll(of: user, tenant: catalog.id)
        try connection.feeds.remove(of: user, tenant: catalog.id)
        try forgetLinks(to: account.email)
        try forgetAddressChange(of: user)
        try connection.bans.forgetReason(of: user, tenant: catalog.id)
        try revokeAppleTokens(of: user)
        try sessions.end(of: user)
    }

    /// One slice of what `delete` left, unless an import has brought the account back.
    func continueDeleting(_ user: Text) throws {
        try connection.lock(.zoneList(of: user), .exclusive)
        if try connection.users.find(user, tenant: catalog.id) == nil {
            let isDone = try leaveShares(as: user, within: WorkBudget(WorkBudget.ofSlice)) && forgetWrites(of: user)
            try connection.zoneChanges.removeAll(of: user, tenant: catalog.id)
            try connection.feeds.remove(of: user, tenant: catalog.id)
            guard isDone else { return }
        }
        try connection.deletedMembers.remove(user, tenant: catalog.id)
    }

    /// Removes a slice of the user's idempotency keys. Returns false if some may be left.
    private func forgetWrites(of user: Text) throws -> Bool {
        let limit = WorkBudget.ofSlice / 3
        return try connection.idempotentWrites.removeSome(of: user, tenant: catalog.id, limit: limit) < limit
    }

    /// Returns false if the budget ran out first.
    private func leaveShares(as user: Text, within budget: WorkBudget) throws -> Bool {
        while let key = try connection.shareAccess.shares(acceptedBy: user, tenant: catalog.id, limit: 1).first {
            guard !budget.isSpent else { return false }
            if let zone = try connection.zones.find(key.zone) {
                var writer = ZoneWriter(connection: connection, catalog: catalog, zone: zone)
                (writer.actor, writer.jobs.budget) = (user, budget)
                if let share = try writer.existing(key.name) { try writer.leaveShare(share, as: user) }
                budget.spend(6 * writer.feedsToUpdate.count)
                try writer.finish()
            }
            // A deleted zone's shares may not have been ended yet.
            try connection.participants.remove(user, from: key)
            budget.spend(10)
        }
        return true
    }
}
