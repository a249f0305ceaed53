import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

extension DatabaseView {
    /// One link that does not work fails the whole request, as it does at Apple.
    func resolveShares(_ request: ResolveSharesRequest, cipher: Cipher) throws -> ResolveSharesReply {
        try caller.require(.public)
        try catalog.limits.checkBatchSize(request.shortGUIDs.count, of: "shortGUIDs")
        let identity = try callersIdentity()
        var size = 0
        let budget = WorkBudget()
        let shares = try request.shortGUIDs.map { guid in
            let resolved = try resolve(guid, for: identity, accepting: request.accepts, cipher: cipher, within: budget)
            size += resolved.wire.count
            guard size <= Limits.pageBytes else {
                throw VirgaError(
                    kind: .limitExceeded,
                    "The shares come to more than the limit of \(Limits.pageBytes) bytes; ask for fewer")
            }
            return resolved
        }
        return ResolveSharesReply(shares: shares)
    }

    func discoverUsers(_ request: DiscoverUsersRequest) throws -> DiscoverUsersReply {
        try caller.require(.public)
        let user = try caller.signedInUser()
        try catalog.limits.checkBatchSize(request.lookups.count, of: "users")
        let directory = UserDirectory(connection: connection, tenant: catalog.id)
        return DiscoverUsersReply(
            users: try request.lookups.map {
                try directory.discover($0) { caller.isAdministrator || $0 == user }
            })
    }

    func requestShareAccess(_ request: ShareAccessRequest) throws -> ShareAccessReply {
        try caller.require(.public)
        let identity = try callersIdentity()
        var (writer, stored, share) = try follow(request.shortGUID)
        try share.requestAccess(for: identity, link: request.shortGUID)
        guard share != stored.record.sharing else { return ShareAccessReply() }
        var record = writer.touched(stored.record)
        record.sharing = share
        _ = try writer.putShare(record, replacing: stored)
        try writer.finish()
        return ShareAccessReply()
    }

    private func callersIdentity() throws -> UserIdentity {
        guard let user = try connection.users.find(caller.signedInUser(), tenant: catalog.id) else {
            throw VirgaError.signInRequired
        }
        return user.identity
    }

    /// The share that a link leads to, with a writer of its zone.
    func follow(_ guid: Text) throws -> (ZoneWriter, DecodedRow, Share) {
        // The share may be handed over while this waits for its zone, and the link then leads elsewhere.
        for _ in 1...2 {
            guard let link = try connection.shareLinks.find(guid, tenant: catalog.id) else { break }
            guard let writer = try connection.zones.find(link.zone).map(writer(for:)),
                let stored = try writer.existing(link.name), let share = stored.record.sharing,
                stored.record.shortGUID.map({ Text($0) }) == guid
            else { continue }
            try writer.zone.requireSettled()
            return (writer, stored, share)
        }
        throw VirgaError.unknownShareLink(guid)
    }

    private func resolve(
        _ guid: Text, for identity: UserIdentity, accepting: Bool, cipher: Cipher, within budget: WorkBudget
    ) throws
        -> ResolvedShare
    {
        var (writer, stored, share) = try follow(guid)
        writer.jobs.budget = budget
        let invitation = try ShareInvitation(
            to: share, for: identity, accepting: accepting, isStrict: catalog.isStrict,
            newID: ZoneWriter.newParticipantID)
        var record = stored.record
        if let joined = invitation.changedShare {
            record = writer.touched(record)
            record.sharing = joined
            _ = try writer.putShare(record, replacing: stored)
            try writer.finish()
        }
        record.sharing = invitation.shownShare
        let root = try invitation.visibleRoot.flatMap(writer.existing)
        return ResolvedShare(
            zone: writer.zone.id, share: try cipher.opened(record), root: try root.map { try cipher.opened($0.record) },
            participant: invitation.participant)
    }
}
