import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Stores one entry of an import. It writes change feeds as any save does, and nothing to the outbox.
struct Importer {
    /// Thrown to undo a dry run.
    private struct DryRunEnd: Error {
        let results: [ImportResult]
    }

    let view: DatabaseView
    let settings: WriteSettings
    let request: ImportRequest
    /// Both are the whole transaction's.
    let budget: WorkBudget
    let entryAllowance: DerivedRows.Allowance

    var connection: SQLConnection { view.connection }
    var catalog: Catalog { view.catalog }

    /// Stores the entries from `start` on, as far as one transaction may, and returns their results. A dry run tries them
    /// all, since each may need those before it.
    static func run(_ request: ImportRequest, from start: Int, in connection: SQLConnection, settings: WriteSettings)
        throws -> [ImportResult]
    {
        guard request.isDryRun else { return try store(request, from: start, in: connection, settings: settings) }
        do {
            return try connection.undoingOnFailure {
                throw DryRunEnd(results: try store(request, from: start, in: connection, settings: settings))
            }
        } catch let end as DryRunEnd {
            return end.results
        }
    }

    func allows(_ override: ImportOverride) -> Bool { request.overrides.contains(override) }

    func wasDeleted(_ thing: RemovalTable.Thing) throws -> Bool {
        try connection.removals.contains(thing, tenant: catalog.id)
    }

    /// Skips the entry if `thing` was deleted here, unless the import may bring it back.
    func revive(_ thing: RemovalTable.Thing, by override: ImportOverride, reason: String) throws {
        guard try wasDeleted(thing) else { return }
        guard allows(override) else { throw ImportSkip(override, reason) }
        try connection.removals.forget(thing, tenant: catalog.id)
    }

    private static func store(
        _ request: ImportRequest, from start: Int, in connection: SQLConnection, settings: WriteSettings
    ) throws -> [ImportResult] {
        try Administration(connection: connection).createIfMissing(request.tenant.container)
        let caller = Caller(
            tenant: request.tenant, scope: .public, user: Caller.administrator, device: nil, requestID: "",
            isAdministrator: true)
        let (budget, allowance) = (WorkBudget(2 * WorkBudget.ofSlice), DerivedRows.Allowance())
        var results: [ImportResult] = []
        for entry in request.entries.dropFirst(start) {
            guard request.isDryRun || !budget.isSpent else { break }
            budget.spend(5)
            do {
                let result = try connection.undoingOnFailure {
                    // A new view each time, since an entry can change the schema.
                    let view = try DatabaseView(caller, in: connection)
                    return try Importer(
                        view: view, settings: settings, request: request, budget: budget, entryAllowance: allowance
                    ).store(entry)
                }
                results.append(result)
            } catch let skip as ImportSkip {
                results.append(ImportResult(outcome: .skipped, skips: [skip]))
            } catch let busy as VirgaError where busy.kind == .zoneBusy {
                if results.isEmpty { throw busy }
                break
            } catch let error as VirgaError {
                results.append(ImportResult(error: error))
            }
        }
        return results
    }

    private func store(_ entry: ImportEntry) throws -> ImportResult {
        do { try entry.validate() } catch { throw VirgaError(entry: error) }
        if let schema = entry.schema { return try store(schema) }
        if let user = entry.user { return try store(user) }
        guard let id = entry.zone else { throw VirgaError(.badRequest, "The entry is empty") }
        let known = try connection.zones.find(id, tenant: catalog.id)
        // A dry run could wait for ever, since its own jobs are never done.
        if !request.isDryRun { try known?.requireSettled() }
        var writer = quietWriter(for: try known ?? create(id))
        (writer.jobs.budget, writer.entryAllowance) = (budget, entryAllowance)
        defer { budget.spend(writer.work) }
        guard let record = entry.record else { return ImportResult(outcome: known == nil ? .created : .unchanged) }
        if record.type == RecordType.users.name { try createIfMissing(user: record.name) }
        let result = try store(record, with: &writer)
        try writer.finish()
        return result
    }

    private func quietWriter(for zone: Zone) -> ZoneWriter {
        var writer = view.writer(for: zone)
        writer.isQuiet = true
        return writer
    }

    private func create(_ id: ZoneID) throws -> Zone {
        guard id.owner != ZoneID.publicOwner else {
            throw VirgaError(.badRequest, "The public database has no custom zones, such as \(id.name.quoted)")
        }
        try createIfMissing(user: id.owner)
        try connection.lock(.zoneList(of: id.owner), .exclusive)
        if let zone = try connection.zones.find(id, tenant: catalog.id) { return zone }
        var writer = quietWriter(for: try connection.zones.add(id, tenant: catalog.id))
        writer.feedsToUpdate = [id.owner]
        try writer.finish()
        return writer.zone
    }
}
