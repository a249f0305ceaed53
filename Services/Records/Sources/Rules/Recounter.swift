import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Gives the records that were there before a `COUNTS` rule their counts, a slice at a time.
struct Recounter {
    private static let recordsPerStep = 250

    let connection: SQLConnection

    /// A small type is done before this returns.
    func begin(_ type: String, tenant: Int64) throws {
        _ = try advance(connection.recounts.add(type, tenant: tenant), within: WorkBudget())
        Housekeeping.noteWork()
    }

    /// Returns false if there was nothing to do.
    func advanceNext(turns: Rotation) throws -> Bool {
        var waiting = Set<Int64>()
        while let tenant = try turns.next(tenant: { (job: RecountTable.Job) in job.tenant }, connection.recounts.first)?
            .tenant,
            waiting.insert(tenant).inserted
        {
            // Read again under the catalog's lock, since a change of schema may have started the job over.
            _ = try Catalog.load(id: tenant, in: connection)
            guard let job = try connection.recounts.first(from: tenant) else { continue }
            if try advance(job, within: WorkBudget(WorkBudget.ofSlice)) { return true }
        }
        return false
    }

    private func advance(_ job: RecountTable.Job, within budget: WorkBudget) throws -> Bool {
        let catalog = try Catalog.load(id: job.tenant, in: connection)
        let counts = catalog.type(named: job.type)?.counts ?? []
        guard !counts.isEmpty, let all = catalog.indexes(of: job.type).first(where: { $0.definition == .creationOrder })
        else {
            try connection.recounts.remove(job)
            return true
        }
        // The counting reads those indexes.
        guard counts.allSatisfy({ catalog.indexes(of: $0.source).allSatisfy(\.isReady) }) else { return false }
        let page = try connection.indexEntries.page(of: all.id, from: job.cursor, limit: Self.recordsPerStep)
        var next = page.next
        for entry in page.entries {
            guard !budget.isSpent else {
                next = entry.place
                break
            }
            guard let zone = try connection.zones.find(ZoneKey(home: entry.place.home, id: entry.zone)) else {
                continue
            }
            var writer = ZoneWriter(connection: connection, catalog: catalog, zone: zone)
            // Nobody did anything of which a subscriber would want to hear.
            writer.isQuiet = true
            guard let target = try writer.existing(id: entry.record) else { continue }
            try writer.recount(target)
            try writer.finish()
            budget.spend(WorkBudget.cost(ofBytes: target.row.bytes.count) + writer.work)
        }
        if let next {
            try connection.recounts.move(job, to: next)
        } else {
            try connection.recounts.remove(job)
        }
        return true
    }
}
