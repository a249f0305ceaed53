import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Does a zone's jobs: in the write that began them as far as its budget goes, and then in slices.
extension ZoneWriter {
    /// How many rows a job lists at a time.
    static let jobPage = 100

    private var hasRoomForJob: Bool { work < jobs.workLimit && removalCount < jobs.removalLimit }

    mutating func advanceJobs() throws {
        while !jobs.budget.isSpent, removalCount < jobs.removalLimit, let job = jobs.takeFirst() {
            if let rest = try advance(job) { jobs.putBack(rest) }
        }
    }

    /// Call it before a save, which should find the deletions earlier in its batch complete. If they are too large even for
    /// the reserve, `requireClearOfCascades` refuses the saves that they would touch.
    mutating func catchUp() throws {
        guard jobs.has(.cascade) || jobs.hasStaleShares, jobs.budget.drawReserve() else { return }
        do { try undoingOnFailure { try $0.advanceJobs() } } catch let refusal as VirgaError
            where refusal.retryAfter == nil
        {
            // It is not this save's, and the end of the batch finds it again.
            jobs.budget.spend(jobs.budget.left)
        }
    }

    /// Leaves the unfinished jobs to housekeeping.
    mutating func storeJobs() throws {
        let left = jobs.takeAll()
        guard !left.isEmpty else { return }
        let origin = self.origin
        for job in left { try connection.zoneJobs.add(job, from: origin, in: zone.key) }
        work += 2 * left.count
        if zone.backlog != .records {
            zone.backlog = left.contains { $0.kind.backlog == .records } ? .records : .feeds
            try connection.zones.setBacklog(zone.backlog, of: zone.key)
        }
        Housekeeping.noteWork()
    }

    /// Does one slice of the zone's stored jobs.
    static func continueJobs(in key: ZoneKey, on connection: SQLConnection) throws {
        let (catalog, table) = (try Catalog.load(id: key.home.tenant, in: connection), connection.zoneJobs)
        guard let zone = try connection.zones.find(key) else {
            _ = try table.removeSome(in: key, limit: WorkBudget.ofSlice / 3)
            return
        }
        guard let origin = try table.first(in: key)?.origin else { return }
        var writer = ZoneWriter(connection: connection, catalog: catalog, zone: zone, continuing: origin)
        while !writer.jobs.budget.isSpent, !writer.isZoneDiscarded, let stored = try table.first(in: key),
            stored.job.kind != .arrival,
            stored.origin.batch == origin.batch
        {
            try table.replace(stored, with: writer.advance(stored.job), in: key)
            try writer.storeJobs()
            writer.jobs.budget.spend(4)
        }
        try writer.finish()
        if case let backlog = try table.backlog(of: key), backlog != writer.zone.backlog {
            try connection.zones.setBacklog(backlog, of: key)
        }
    }

    var origin: JobOrigin {
        JobOrigin(
            batch: batch, device: device, actor: actor, isQuiet: isQuiet, writableShares: zone.access.writableShares)
    }

    init(connection: SQLConnection, catalog: Catalog, zone: Zone, continuing origin: JobOrigin) {
        var zone = zone
        zone.access =
            ZoneAccess(acceptedShares: Dictionary(origin.writableShares.map { ($0, true) }) { first, _ in first })
            ?? .wholeZone
        self.init(connection: connection, catalog: catalog, zone: zone, device: origin.device)
        (batch, actor, isQuiet) = (origin.batch, origin.actor, origin.isQuiet)
        (jobs.budget, jobs.isInSlice) = (WorkBudget(WorkBudget.ofSlice), true)
    }

    /// Does at most a page of the job, and returns what is left of it.
    private mutating func advance(_ job: ZoneJob) throws -> ZoneJob? {
        let start = work
        jobs.workLimit = start + jobs.budget.left
        defer { jobs.budget.spend(1 + work - start) }
        return switch job.kind {
        case .cascade: try deleteDependants(job)
        case .move: try moveChildren(job)
        case .release: try releaseRecords(job)
        case .enclose: try encloseRecords(job)
        case .departure: try handOverRecords(job)
        case .hide: try hideRecords(job)
        case .show: try showRecords(job)
        case .arrival: job
        case .reset: try resettleUsers(job)
        }
    }

    /// Visits the first item of a job's page, and the others for as long as there is room, moving the job's cursor to each.
    /// Returns what is left of the job.
    mutating func visit<Item, Place>(
        _ page: [Item], of job: ZoneJob, moving cursor: WritableKeyPath<ZoneJob, Place>, to place: (Item) -> Place,
        _ body: (inout ZoneWriter, Item) throws -> Void
    ) throws -> ZoneJob? {
        var rest = job
        for (index, item) in page.enumerated() {
            guard index == 0 || hasRoomForJob else { return rest }
            try body(&self, item)
            rest[keyPath: cursor] = place(item)
        }
        return page.count < Self.jobPage ? nil : rest
    }
}
