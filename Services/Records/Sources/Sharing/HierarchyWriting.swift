import VirgaBasics
import VirgaDomain
import VirgaRecordStore

/// Keeps each record's `share` column true to its parents, as the domain's `Hierarchy` decides.
extension ZoneWriter {
    var hierarchy: Hierarchy { Hierarchy(zone: zone.id, access: zone.access) }

    /// Stores a record under the share that its place in the zone gives it, and moves its descendants along.
    mutating func putInHierarchy(
        _ record: Record, bytes: Bytes? = nil, replacing old: DecodedRow?, parentMayBeAbsent: Bool = false
    ) throws -> RecordRow {
        jobs.budget.allowReadsOfOneSave()
        try requireClearOfCascades(record)
        let hasNewParent = record.parent != old?.record.parent
        if let parent = record.parent, hasNewParent {
            try hierarchy.checkParent(
                parent, of: record.name, mayBeAbsent: parentMayBeAbsent, hasChildren: hasChildren(record.name)
            ) { try ($0 == parent ? existing($0) : readForCheck($0))?.stored }
        }
        let share = try hierarchy.share(
            for: record, replacing: old?.record, isZoneShared: hasShare(named: Share.zoneShareName), parent: place)
        let row = try put(record, bytes: bytes, replacing: old, share: share)
        let wereSharesStale = jobs.hasStaleShares
        guard share != old?.row.share || (hasNewParent && wereSharesStale), share != Share.zoneShareName,
            try hasChildren(record.name)
        else { return row }
        jobs.add(ZoneJob(.move, record.name))
        try advanceJobs()
        // What is left can no longer be refused as it is moved. Below a record that was in a share there is no other.
        if let share, jobs.has(.move), old?.row.share == nil || wereSharesStale {
            guard old != nil || !zone.access.isParticipant else { throw VirgaError.outsideShare }
            try requireNoRoot(below: record.name, besides: share)
        }
        return row
    }

    /// Deletes a record, and with a root its share. Returns the names that it deleted, and leaves the jobs to the caller.
    mutating func removeWithItsShare(_ old: DecodedRow) throws -> [Text] {
        switch try hierarchy.removal(of: old.stored) {
        case .share(let share):
            try removeShare(old, share)
            return [old.record.name]
        case .record(let releasesDescendants, let ownShare):
            try remove(old)
            if let share = try ownShare.flatMap(existing) { return try [old.record.name] + removeWithItsShare(share) }
            if releasesDescendants, try hasChildren(old.record.name) { jobs.add(ZoneJob(.move, old.record.name)) }
            return [old.record.name]
        }
    }

    /// Tells subscriptions that are narrowed to a type. The others hear of the change that moved these records.
    func announceArrivalOrDeparture(ofTypes types: Set<String>, to participants: Set<Text>) throws {
        guard !participants.isEmpty else { return }
        for type in types.sorted() { try announce(to: participants) { .accessChanged(recordType: type, by: $0) } }
    }

    // MARK: Jobs

    /// It goes by where the parent is now, so the moves of one batch may be done in any order.
    mutating func moveChildren(_ job: ZoneJob) throws -> ZoneJob? {
        guard try !hasShare(named: Share.zoneShareName) else { return nil }
        let parent = try connection.records.find(job.name, in: zone.key)
        let share = parent?.type == Share.recordType ? nil : parent?.share
        work += (parent?.bytes.count ?? 0) / 4096
        let page = try connection.links.sources(
            of: Link(target: job.name, kind: .parent), after: job.afterRow, in: zone.key, limit: Self.jobPage)
        var (types, affected) = (Set<String>(), Set<Text>())
        let rest = try visit(page, of: job, moving: \.afterRow, to: \.self) { writer, id in
            guard let child = try writer.existing(id: id) else { return }
            writer.work += WorkBudget.cost(ofBytes: child.row.bytes.count)
            guard try writer.follows(child, to: share) else { return }
            try writer.journal(child.record, from: child, to: .init(bytes: child.row.bytes, share: share))
            let (name, type) = (child.record.name, child.record.type)
            affected.formUnion(try writer.move(name, type: type, from: child.row.share, to: share))
            types.insert(type)
            if try writer.hasChildren(name) { writer.jobs.add(ZoneJob(.move, name)) }
        }
        try announceArrivalOrDeparture(ofTypes: types, to: affected)
        return rest
    }

    mutating func releaseRecords(_ job: ZoneJob) throws -> ZoneJob? {
        let page = try connection.records.outlines(
            under: job.name, after: job.afterRow, limit: Self.jobPage, in: zone.key)
        return try visit(page, of: job, moving: \.afterRow, to: \.id) { writer, record in
            writer.work += WorkBudget.cost(ofBytes: record.size)
            try writer.connection.records.put(record.name, under: nil, in: writer.zone.key)
        }
    }

    mutating func encloseRecords(_ job: ZoneJob) throws -> ZoneJob? {
        guard try hasShare(named: Share.zoneShareName) else { return nil }
        let page = try connection.records.outlines(in: zone.key, after: job.afterName, limit: Self.jobPage)
        return try visit(page, of: job, moving: \.afterName, to: \.name) { writer, record in
            writer.work += WorkBudget.cost(ofBytes: record.size)
            guard record.share != Share.zoneShareName else { return }
            _ = try writer.move(record.name, type: record.type, from: record.share, to: Share.zoneShareName)
        }
    }

    private func follows(_ child: DecodedRow, to share: Text?) throws -> Bool {
        guard jobs.isInSlice else { return try hierarchy.moves(child.stored, to: share) }
        return child.row.share != share && child.record.share == nil
    }

    /// Changes who sees a record that has not itself changed, and returns those who gain or lose it.
    private mutating func move(_ name: Text, type: String, from old: Text?, to new: Text?) throws -> Set<Text> {
        try connection.records.put(name, under: new, in: zone.key)
        var before = try viewers(of: old)
        let after = try viewers(of: new)
        // Somebody who is in both shares may not have been shown all of the first yet.
        if zone.backlog != .nothing || jobs.has(.show) { before.subtract(after) }
        let entries = FeedEntries.moved(before: before, after: after)
        if !entries.viewers.isEmpty { try log(name, type: type, entries) }
        return entries.viewers
    }

    private func hasChildren(_ name: Text) throws -> Bool {
        try connection.links.hasSource(of: Link(target: name, kind: .parent), in: zone.key)
    }

    /// A parent's type and share. While moves are unfinished, only its ancestors can tell which share that will be.
    private func place(of name: Text) throws -> (type: String, share: Text?)? {
        guard let row = try connection.records.find(name, in: zone.key) else { return nil }
        guard jobs.hasStaleShares else { return (row.type, row.share) }
        var ancestor = try row.decoded()
        while ancestor.share == nil, let next = try ancestor.parent.flatMap(readForCheck), next.record.sharing == nil {
            ancestor = next.record
        }
        return (row.type, ancestor.share)
    }
}
