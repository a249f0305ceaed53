import VirgaBasics
import VirgaDomain
import VirgaRecordStore

/// Brings a participant's feed in line after they have joined or left a share.
///
/// Both jobs go by who sees what at the time, so other writes to the zone go on meanwhile. Only that feed's readers wait.
extension ZoneWriter {
    mutating func showRecords(_ job: ZoneJob) throws -> ZoneJob? {
        guard let member = job.member, try viewers(of: job.name).contains(member) else { return nil }
        let page = try connection.records.outlines(
            under: job.name, after: job.afterRow, limit: Self.jobPage, in: zone.key)
        var types = Set<String>()
        let rest = try visit(page, of: job, moving: \.afterRow, to: \.id) { writer, record in
            try writer.note(record.name, type: record.type, for: member, isShown: true)
            types.insert(record.type)
        }
        try announceArrivalOrDeparture(ofTypes: types.subtracting([Share.recordType]), to: [member])
        return rest
    }

    mutating func hideRecords(_ job: ZoneJob) throws -> ZoneJob? {
        guard let member = job.member else { return nil }
        let shares = try connection.shareAccess.shares(acceptedBy: member, in: zone.key)
        let page = try connection.recordChanges.page(
            of: member, after: job.afterName, limit: Self.jobPage, in: zone.key)
        work += (shares.count + page.count) / 4
        return try visit(page, of: job, moving: \.afterName, to: \.name) { writer, change in
            guard !change.isTombstone, change.share.flatMap({ shares[$0] }) == nil else { return }
            try writer.note(change.name, type: change.type, for: member, isShown: false)
        }
    }

    private mutating func note(_ name: Text, type: String, for member: Text, isShown: Bool) throws {
        zone.sequence += 1
        work += 2
        jobs.hasMendedFeed = true
        try connection.recordChanges.note(
            name, type: type, for: member, sequence: zone.sequence, deletedAt: isShown ? nil : timestamp, in: zone.key)
    }
}
