import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Deletes a zone at once, and then purges what it held a slice at a time.
extension ZoneWriter {
    /// Nobody reaches a deleted zone, so those of its shares that the budget does not cover can wait for the purge.
    mutating func discardZone() throws {
        _ = jobs.takeAll()
        let participants = try endSomeShares()
        try connection.zones.markDeleted(zone.key)
        isZoneDiscarded = true
        feedsToUpdate.formUnion(participants.union([zone.id.owner]))
        try nudge(participants.union([zone.id.owner]))
        try announce(to: participants, Event.zoneDeleted)
        Housekeeping.noteWork()
    }

    static func purgeSome(of key: ZoneKey, on connection: SQLConnection) throws {
        let catalog = try Catalog.load(id: key.home.tenant, in: connection)
        guard let zone = try connection.zones.findDeleted(key) else { return }
        var writer = ZoneWriter(connection: connection, catalog: catalog, zone: zone)
        let budget = WorkBudget(WorkBudget.ofSlice)
        writer.jobs.budget = budget
        try writer.tellOfDeletion(writer.endSomeShares())
        try writer.purgeRecords()
        if !budget.isSpent {
            budget.spend(try 2 * connection.recordChanges.removeSome(in: key, limit: budget.left / 2 + 1))
        }
        if !budget.isSpent { budget.spend(try 2 * connection.zoneJobs.removeSome(in: key, limit: budget.left / 2 + 1)) }
        guard !budget.isSpent, try !HistoryRemoval(connection: connection).removeSome(in: key) else { return }
        try connection.zones.remove(key)
    }

    /// Goes on until none is left or the budget is spent, and returns their participants.
    private func endSomeShares() throws -> Set<Text> {
        var participants = Set<Text>()
        while !jobs.budget.isSpent, let name = try connection.shares.names(in: zone.key, limit: 1).first {
            let share = ShareKey(name, in: zone.key)
            let members = try connection.participants.all(of: share)
            try connection.participants.set([:], of: share)
            try connection.shares.remove(share)
            try connection.removals.add(.share(name, in: zone.id), tenant: catalog.id)
            participants.formUnion(members)
            jobs.budget.spend(6 + 8 * members.count)
        }
        return participants
    }

    /// It leaves out those who have since been deleted, or have joined a new zone of the same name.
    private func tellOfDeletion(_ participants: Set<Text>) throws {
        guard !participants.isEmpty else { return }
        let successor = try connection.zones.find(zone.id, tenant: catalog.id)
        let told = try participants.filter { member in
            try connection.users.find(member, tenant: catalog.id) != nil
                && successor.map { try connection.shareAccess.hasAny(for: member, in: $0.key) } != true
        }
        for member in told.sorted() {
            try connection.feeds.enterPresentEpoch(for: member, tenant: catalog.id)
            try connection.zoneChanges.note(zone.id, for: member, deletedAt: timestamp, tenant: catalog.id)
        }
        try nudge(told)
        if !told.isEmpty { try announce(to: told) { .accessChanged(recordType: nil, by: $0) } }
    }

    /// Goes on until none is left or the budget is spent.
    private func purgeRecords() throws {
        let (home, budget) = (zone.key.home, jobs.budget)
        // Each costs at least 3, so a full list spends the budget.
        for id in try connection.records.someIDs(in: zone.key, limit: max(budget.left, 0) / 3 + 1) where !budget.isSpent
        {
            guard let old = try existing(id: id) else {
                budget.spend(3)
                continue
            }
            try derivedRows.update(id: id, from: old.record, to: nil)
            try connection.usage.add(-old.storedSize, to: old.record.payer(in: zone.id), writing: home)
            try connection.records.remove(id: id, in: home)
            budget.spend(WorkBudget.cost(ofWriting: old.row.bytes.count))
        }
    }
}
