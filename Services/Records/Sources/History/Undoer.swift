import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Takes back one slice of a user's public writes, newest first, as the domain's `UndoStep` decides.
struct Undoer {
    /// Thrown to roll a dry run back.
    private struct Tried: Error {
        let page: UndoPage
    }

    /// Of writes that are looked at, and of the records that their cascades reach.
    private static let workPerSlice = 250

    private let view: DatabaseView
    private let zone: Zone
    private let quota: Int64
    private let user: Text
    private let request: UndoRequest
    /// It ends a slice early whose records are large.
    private let budget = WorkBudget()
    /// For each type with history, the time from which that is whole.
    private var starts: [String: Int64] = [:]

    private var history: HistoryTable { view.connection.history }

    static func run(_ request: UndoRequest, in connection: SQLConnection, quota: Int64) throws -> UndoPage {
        try connection.lock(.job("\(Housekeeping.Job.revivals)"), .exclusive)
        try Reviver.holdOffCascades(in: connection)
        let undoer = try Undoer(request, in: connection, quota: quota)
        guard request.isDryRun else { return try undoer.slice() }
        do { return try connection.undoingOnFailure { throw Tried(page: try undoer.slice()) } } catch let tried as Tried
        {
            return tried.page
        }
    }

    private init(_ request: UndoRequest, in connection: SQLConnection, quota: Int64) throws {
        let caller = Caller(
            tenant: request.tenant, scope: .public, user: Caller.administrator, device: nil, requestID: "",
            isAdministrator: true)
        let view = try DatabaseView(caller, in: connection)
        let (zone, tenant) = (try view.zone(.callersDefault), view.catalog.id)
        let known = try connection.users.find(nameOrAlias: request.user, tenant: tenant)?.name
        // A deleted account is known only by its record name.
        guard try known != nil || connection.removals.contains(.account(request.user), tenant: tenant) else {
            throw Administration(connection: connection).missing("user \(request.user.quoted)", in: request.tenant)
        }
        (self.view, self.zone, self.quota, self.request) = (view, zone, quota, request)
        user = known ?? request.user
        for type in view.catalog.schema.types where type.historyDays != nil {
            starts[type.name] = try connection.historyPeriods.start(ofType: type.name, tenant: tenant, now: Clock.now)
        }
        guard !starts.isEmpty else {
            throw VirgaError(.badRequest, "No record type has a HISTORY rule, so nothing can be undone")
        }
    }

    private func slice() throws -> UndoPage {
        let unkept = view.catalog.schema.types.map(\.name).filter { starts[$0] == nil && $0 != Share.recordType }
        var page = UndoPage(
            user: user, typesWithoutHistory: unkept.sorted(),
            keptSince: starts.values.max().flatMap { $0 > request.since ? $0 : nil })
        var place = request.place ?? UndoPlace(writtenAt: .max, entry: .max)
        // The user's earlier writes may be to records that are still on their way back.
        if !request.isDryRun, let job = try view.connection.revivals.oldest(in: zone.key) {
            try Reviver.advance(job, in: view.connection)
            page.next = place
            return page
        }
        var work = 0
        while work < Self.workPerSlice, !budget.isSpent {
            let last = try history.lastWrite(
                by: user, since: request.since, before: (place.writtenAt, place.entry), in: zone.key)
            guard let last else { return page }
            place = UndoPlace(writtenAt: last.write.timestamp, entry: last.id)
            work += 1 + Int(min(last.size, 4 << 20) >> 16)
            do {
                let done = try view.connection.undoingOnFailure { try undoRun(endingWith: last, work: &work) }
                if let done { page.records.append(done) }
            } catch let refusal as VirgaError where refusal.retryAfter == nil {
                page.records.append(last.report("skipped", reason: refusal.reason.string))
            }
        }
        page.next = place
        return page
    }

    /// `nil` if there was nothing to do or to tell.
    private func undoRun(endingWith last: HistoryEntry, work: inout Int) throws -> UndoneRecord? {
        guard let start = starts[last.life.type], last.write.timestamp >= start else { return nil }
        var reviver = try Reviver(view: view, zone: zone, quota: quota)
        (reviver.writer.isTakingBack, reviver.writer.jobs.budget) = (true, budget)
        // Claimed first, so that no write to the record slips in after its entries have been read.
        let current = try reviver.writer.existing(last.life.name).flatMap {
            RecordLife(of: $0.record) == last.life ? $0 : nil
        }
        let next = try history.undoable(after: last, in: zone.key)
        guard next?.write.user != user else { return nil }
        // The rest of a longer run has its turn later.
        let run = try history.undoable(upTo: last, limit: Self.workPerSlice, in: zone.key).prefix {
            $0.write.user == user && $0.write.timestamp >= max(start, request.since)
        }
        guard run.first?.id == last.id, let first = run.last else { return nil }
        work += run.count - 1
        let step = try UndoStep(first: first, last: last, next: next, recordExists: current != nil) {
            try last.deletion.flatMap {
                try history.entries(ofDeletion: $0, after: 0, limit: 1, in: zone.key.home).first
            }
            .flatMap { $0.takenWith == nil ? $0 : nil }
        }
        var report: UndoneRecord?
        switch (step, current) {
        case (.skip(let reason), _):
            return last.report("skipped", reason: reason)
        case (.delete, let current?):
            let kept = try reviver.writer.delete(current, by: Caller.administrator, cascadeLimit: Self.workPerSlice)
            if let name = kept.first { throw ValidatedReferences.refusal(dangling: name, isDeletion: true) }
            report = last.report("deleted", others: reviver.writer.removalCount - 1)
        case (.restore(let entry), let current?):
            if try reviver.restore(version(of: entry), over: current) { report = last.report("restored") }
        case (.undelete(let entry), _):
            let others = try reviver.undelete(last, as: version(of: entry))
            let left = others.left > 0 ? "\(others.left) of the records that went with it could not come back" : nil
            report = last.report("undeleted", reason: left, others: others.undeleted)
            work += others.moreComing ? Self.workPerSlice : others.left
        default:
            return nil
        }
        work += report?.others ?? 0
        for entry in run { try history.markUndone(entry.id, in: zone.key.home) }
        try reviver.writer.finish()
        budget.spend(reviver.writer.work)
        return report
    }

    private func version(of entry: HistoryEntry) throws -> Record {
        guard let row = try history.version(of: entry, in: zone.key.home) else {
            throw VirgaError(.notFound, "Its earlier version is no longer kept")
        }
        let record = try row.decoded()
        try requireOwners(of: record, keptIn: entry)
        return record
    }

    /// Had the user left the record alone, somebody else's later deletion would have taken it along.
    private func requireOwners(of record: Record, keptIn entry: HistoryEntry) throws {
        for link in record.links where link.kind == .deleteSelf {
            guard let last = try history.entries(named: link.target, limit: 1, in: zone.key).first,
                last.isDeletedRecord, last.id > entry.id, last.write.user != user,
                try view.connection.records.find(link.target, in: zone.key) == nil
            else { continue }
            throw VirgaError(
                .notFound, "It depends on \(link.target.quoted), which \(last.write.user) deleted afterwards")
        }
    }
}

extension HistoryEntry {
    fileprivate func report(_ outcome: String, reason: String? = nil, others: Int = 0) -> UndoneRecord {
        UndoneRecord(
            name: life.name, type: life.type, outcome: outcome, reason: reason.map { Text($0) }, others: others)
    }
}
