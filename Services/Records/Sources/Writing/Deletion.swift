import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem

/// Deletes records, and follows their `DELETE_SELF` references through any depth or cycle.
///
/// What the budget does not cover is a job of the zone, which nobody sees half done. A default zone stays open instead,
/// and the rest goes into the queue of `QueuedCascades`.
extension ZoneWriter {
    /// Deletes a record and its dependants. `deleter` is `nil` when the server acts for nobody, and then history keeps
    /// nothing. `queued` is the step of an earlier deletion that this carries out.
    ///
    /// Returns the deleted names that a `VALIDATE` reference keeps from `deleter`. If a custom zone's cascade is left
    /// unfinished, `refusalsOfLongDeletions` decides that instead.
    mutating func delete(
        _ first: DecodedRow, by deleter: Text? = nil, cascadeLimit: Int = Limits.immediateCascade,
        queued: CascadeTable.Item? = nil
    ) throws -> [Text] {
        let (deletion, start) = (queued?.deletion ?? Random.integer(), jobs.referenced.count)
        try take(first, by: deleter, in: deletion, with: queued?.target)
        if zone.id.isDefault { jobs.removalLimit = removalCount + cascadeLimit }
        try advanceJobs()
        if zone.id.isDefault {
            for job in jobs.takeAll() {
                let isQueued = try connection.cascades.addSources(
                    of: Link(target: job.name, kind: .deleteSelf), deleter: deleter, deletion: deletion, at: timestamp,
                    in: zone.key)
                if isQueued { Housekeeping.noteWork() }
            }
        } else if jobs.list.contains(where: { $0.kind == .cascade && $0.deletion == deletion }) {
            jobs.longDeletions[deletion] = first.record.name
            return []
        }
        return try jobs.referenced[start...].map(\.name).filter { try isKept($0, from: deleter) }
    }

    /// A participant's cascade stops at the records that they may not write. Anyone else's ignores even grants.
    mutating func deleteDependants(_ job: ZoneJob) throws -> ZoneJob? {
        let link = Link(target: job.name, kind: .deleteSelf)
        let page = try connection.links.sources(of: link, after: job.afterRow, in: zone.key, limit: Self.jobPage)
        return try visit(page, of: job, moving: \.afterRow, to: \.self) { writer, id in
            // Another transaction may have changed the source since the link was read.
            guard let source = try writer.existing(id: id), source.record.links.contains(link) else { return }
            guard writer.zone.access.allowsWrites(under: source.row.share) else {
                writer.work += WorkBudget.cost(ofBytes: source.row.bytes.count)
                return
            }
            try writer.take(source, by: job.member, in: job.deletion, with: job.name)
        }
    }

    /// Whether a `VALIDATE` reference stands in the way of deleting the record.
    func isKept(_ name: Text, from deleter: Text?) throws -> Bool {
        let link = Link(target: name, kind: .validate)
        if let doomed = jobs.doomed { return try hasSurvivingSource(of: link, besides: doomed) }
        return switch ValidatedReferences.keepers(in: zone.id, against: deleter) {
        case .anyRecord: try connection.links.hasSource(of: link, in: zone.key)
        case .recordsCreated(let user):
            try connection.links.hasSource(of: link, in: zone.key) { $0.created.user == user }
        case .nobody: false
        }
    }

    /// Deletes one record of a cascade, and notes what follows from that.
    private mutating func take(_ record: DecodedRow, by deleter: Text?, in deletion: Int64, with target: Text?) throws {
        try keepDeleted(record, by: deleter, in: deletion, takenWith: target)
        for name in try removeWithItsShare(record) {
            if try connection.links.hasSource(of: Link(target: name, kind: .deleteSelf), in: zone.key) {
                var job = ZoneJob(.cascade, name, for: deleter)
                job.deletion = deletion
                jobs.add(job)
            }
            if !jobs.isInSlice, try connection.links.hasSource(of: Link(target: name, kind: .validate), in: zone.key) {
                jobs.referenced.append((name, deletion))
            }
        }
    }
}
