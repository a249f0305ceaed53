import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem

/// Removes history a slice at a time, when it expires or its zone or account goes, and gives back its space.
struct HistoryRemoval {
    private static let step = 250

    let connection: SQLConnection

    /// Makes expiry follow a new schema, also for what is kept already.
    func follow(_ schema: Schema, replacing catalog: Catalog) throws {
        for name in Set((schema.types + catalog.schema.types).filter { $0.historyDays != nil }.map(\.name)) {
            let days = schema[type: name]?.historyDays
            guard days != catalog.type(named: name)?.historyDays else { continue }
            try connection.historyPeriods.set(days: days ?? 0, ofType: name, tenant: catalog.id, now: Clock.now)
            Housekeeping.noteWork()
        }
    }

    /// Returns false if there was nothing to do.
    func expireSome(at now: Int64, turns: Rotation) throws -> Bool {
        let due = try turns.next(
            tenant: { (due: (tenant: Int64, type: String)) in due.tenant },
            { try connection.historyPeriods.firstDue(at: now, from: $0) })
        guard let (tenant, type) = due else { return false }
        // The period is read under the catalog's lock, since a change of schema may have brought the rule back.
        _ = try Catalog.load(id: tenant, in: connection)
        let start = try connection.historyPeriods.start(ofType: type, tenant: tenant, now: now)
        let keys = try connection.history.someKeys(
            ofType: type, before: start ?? .max, tenant: tenant, limit: Self.step)
        try release(keys, then: connection.history.remove)
        if keys.isEmpty, start == nil { try connection.historyPeriods.remove(ofType: type, tenant: tenant) }
        return true
    }

    /// Returns false if the zone had none.
    func removeSome(in zone: ZoneKey) throws -> Bool {
        let keys = try connection.history.someKeys(in: zone, limit: Self.step)
        try release(keys, then: connection.history.remove)
        return !keys.isEmpty
    }

    /// Erases the versions that the user wrote, and those of their records. What they overwrote or deleted of others'
    /// stays, so that deleting an account does not put its vandalism beyond repair.
    func beginErasure(of user: Text, tenant: Int64) throws {
        guard try eraseSome(of: user, tenant: tenant) else { return }
        try connection.historyErasures.add(user, tenant: tenant)
        Housekeeping.noteWork()
    }

    /// Returns false if there was nothing to do.
    func continueErasure(turns: Rotation) throws -> Bool {
        let next = try turns.next(
            tenant: { (next: (tenant: Int64, user: Text)) in next.tenant }, connection.historyErasures.first)
        guard let (tenant, user) = next else { return false }
        _ = try Catalog.load(id: tenant, in: connection)
        if try !eraseSome(of: user, tenant: tenant) { try connection.historyErasures.remove(user, tenant: tenant) }
        return true
    }

    private func eraseSome(of user: Text, tenant: Int64) throws -> Bool {
        let keys = try connection.history.someKeys(concerning: user, tenant: tenant, limit: Self.step)
        try release(keys, then: connection.history.eraseVersion)
        return !keys.isEmpty
    }

    /// It leaves the rest for the next slice once they have come to its budget.
    private func release(_ keys: [HistoryTable.Key], then drop: (Int64, Home) throws -> Void) throws {
        let budget = WorkBudget(WorkBudget.ofSlice)
        for (home, id) in keys where !budget.isSpent {
            budget.spend(try 3 + WorkBudget.cost(ofBytes: connection.history.encodedSize(of: (home, id))))
            guard let entry = try connection.history.claim(id, in: home) else { continue }
            try connection.usage.add(-entry.size, to: entry.payer, writing: home)
            try connection.historyBlobs.removeAll(of: id, in: home)
            try drop(id, home)
        }
    }
}
