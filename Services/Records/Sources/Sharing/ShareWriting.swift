import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSystem

/// Creates, changes and deletes shares, and gives or takes their participants' access in the same transaction.
extension ZoneWriter {
    static func newShortGUID() -> String { "0" + Base64.encodeForURL(Random.bytes(18)) }
    static func newParticipantID() -> Text { Text(Random.uuid()) }

    func hasShare(named name: Text) throws -> Bool {
        try connection.shares.contains(ShareKey(name, in: zone.key))
    }

    /// `rootTag` is the root's change tag before the batch, unless the batch creates it.
    mutating func saveShare(_ draft: Record, replacing old: DecodedRow?, write: ShareWrite, rootTag: String?) throws
        -> RecordRow
    {
        var record = try draft.asShare()
        var write = write
        var holders: [Text: Text] = [:]
        for (index, wanted) in write.participants.map(\.identity).enumerated() {
            write.participants[index].identity = try directory.invitee(wanted)
            if let email = wanted.email { holders[email] = try directory.holder(of: email) }
        }
        var share = try record.sharing ?? beginShare(&record, write: write, rootTag: rootTag)
        try share.apply(write, holders: holders, newID: Self.newParticipantID)
        record.sharing = share
        return try putShare(record, replacing: old)
    }

    /// Stores a share's record and brings its participants' access in line with it.
    mutating func putShare(_ record: Record, replacing old: DecodedRow?) throws -> RecordRow {
        try setAccess(record.sharing?.access ?? [:], to: record.name)
        try advanceJobs()
        return try put(record, replacing: old, share: record.name)
    }

    mutating func leaveShare(_ old: DecodedRow, as user: Text) throws {
        var record = touched(old.record)
        record.sharing?.leave(user)
        _ = try putShare(record, replacing: old)
    }

    /// Ends everybody's access at once, and leaves the share's records and its participants' feeds to jobs.
    mutating func endShare(_ old: DecodedRow) throws {
        let name = old.record.name
        try connection.removals.add(.share(name, in: zone.id), tenant: catalog.id)
        try setAccess([:], to: name)
        try remove(old)
        try connection.shares.remove(ShareKey(name, in: zone.key))
    }

    mutating func removeShare(_ old: DecodedRow, _ share: Share) throws {
        try endShare(old)
        jobs.add(ZoneJob(.release, old.record.name))
        guard let root = try share.root.flatMap(existing) else { return }
        try put(touched(root.record).unshared, replacing: root, share: nil)
    }

    /// Stores a change that the server makes to a share, and returns its record.
    mutating func update(_ old: DecodedRow, to share: Share) throws -> Record {
        guard share != old.record.sharing else { return old.record }
        var record = touched(old.record)
        record.sharing = share
        _ = try putShare(record, replacing: old)
        return record
    }

    /// Gives a share and its root another link, and returns the share's record. Mail that waits with the old one goes.
    mutating func relink(_ old: DecodedRow, as link: String) throws -> Record {
        var record = touched(old.record)
        record.shortGUID = link
        try connection.shares.remove(ShareKey(record.name, in: zone.key))
        try register(share: record)
        try connection.outgoingTasks.cancel(about: InvitationMailing.subject(of: old.record), tenant: catalog.id)
        _ = try putShare(record, replacing: old)
        if let root = try record.sharing?.root.flatMap(existing), root.record.share == record.name {
            var linked = touched(root.record)
            linked.shortGUID = link
            try put(linked, replacing: root, share: root.row.share)
        }
        return record
    }

    /// The record with a new change tag, for a change that the server makes to it.
    func touched(_ record: Record) -> Record {
        record.touched(at: timestamp, changeTag: Self.newChangeTag())
    }

    /// Attaches a new share to its root or its zone, and returns it with the owner alone.
    private mutating func beginShare(_ record: inout Record, write: ShareWrite, rootTag: String?) throws -> Share {
        try requireClearOfCascades(record)
        // The records of an earlier share of this name would be taken for its own.
        if jobs.list.contains(where: { [name = record.name] in $0.kind == .release && $0.name == name }) {
            throw VirgaError.followsLargeChange
        }
        let root = try write.root.flatMap(existing)
        try hierarchy.checkNewShare(
            named: record.name, write: write, root: root?.stored, rootTag: rootTag,
            zoneHasShares: connection.shares.hasAny(in: zone.key))
        if let root {
            let shared = touched(root.record).shared(as: record.name, newShortGUID: Self.newShortGUID)
            record.shortGUID = shared.shortGUID
            _ = try putInHierarchy(shared, replacing: root)
        } else {
            jobs.add(ZoneJob(.enclose))
            record.shortGUID = Self.newShortGUID()
        }
        try register(share: record)
        return Share(root: write.root, owner: try directory.member(zone.id.owner), ownerID: Self.newParticipantID())
    }

    /// Makes the share's link lead to it.
    func register(share record: Record) throws {
        guard let link = record.shortGUID else { throw VirgaError.serverFault }
        try connection.shares.add(ShareKey(record.name, in: zone.key), shortGUID: Text(link))
    }

    private var directory: UserDirectory { UserDirectory(connection: connection, tenant: catalog.id) }

    /// To someone who joins, every record of the share is a change; to someone who leaves, a deletion.
    private mutating func setAccess(_ access: [Text: Permission], to share: Text) throws {
        let (before, after) = (try viewers(of: share), Set(access.keys))
        try connection.participants.set(access.mapValues { $0 == .readWrite }, of: ShareKey(share, in: zone.key))
        viewersByShare[share] = after
        guard before != after else { return }
        try nudge(before.symmetricDifference(after))
        let (joined, left) = (after.subtracting(before), before.subtracting(after))
        feedsToUpdate.formUnion(joined.union(left))
        work += 6 * (joined.count + left.count)
        operationsWork += WriteWork.ofParticipant * (joined.count + left.count)
        for member in joined { jobs.add(ZoneJob(.show, share, for: member)) }
        for member in left { jobs.add(ZoneJob(.hide, for: member)) }
        // Those who joined hear of the share's own record next; those who left no longer would.
        if !left.isEmpty { try announce(to: left) { .accessChanged(recordType: nil, by: $0) } }
    }
}
