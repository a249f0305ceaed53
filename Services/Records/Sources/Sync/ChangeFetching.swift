import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

extension DatabaseView {
    /// `nil` for a default zone, which has no feed.
    func syncToken(of zone: Zone) throws -> String? { zone.id.isDefault ? nil : try feed(of: zone).latest.text }

    func zoneChanges(_ request: ZoneChangesRequest, cipher: Cipher) throws -> ZoneChangesReply {
        try request.zone.checkHasFeed(in: caller.scope)
        let (zone, feed, start) = try follow(request)
        let limit = catalog.limits.pageSize(asked: request.limit)
        var reply = ZoneChangesReply(zone: zone.id, syncToken: feed.latest.text, moreComing: false)
        var (last, size) = (start.sequence, 0)
        let viewer = caller.scope == .shared ? try caller.signedInUser() : FeedEntries.owner
        if zone.backlog == .feeds, try connection.zoneJobs.hasAny(for: viewer, in: zone.key) {
            throw VirgaError.zoneBusy
        }
        try connection.recordChanges.scan(zone.key, for: viewer, after: start.sequence, horizon: start.horizon) {
            change in
            let isWanted = request.recordTypes.isEmpty || request.recordTypes.contains(change.type)
            // A name that came back as another type is gone, for a client that follows only the first.
            guard isWanted || (change.wasRetyped && change.sequence > start.horizon) else { return true }
            guard reply.results.count < limit, size < Limits.pageBytes else {
                (reply.syncToken, reply.moreComing) = (feed.token(from: start, asFarAs: last).text, true)
                return false
            }
            let record = isWanted ? try change.record.map(cipher.readable) : nil
            reply.results.append(
                RecordResult(name: change.name, record: record, deletedType: record == nil ? change.type : nil))
            (last, size) = (change.sequence, size + (record?.count ?? 0))
            return true
        }
        return reply
    }

    private func follow(_ request: ZoneChangesRequest) throws -> (Zone, Feed, start: ChangeToken) {
        do {
            let zone = try followedZone(request)
            var feed = try feed(of: zone, namingHistory: request.wantsDetails)
            let start = try feed.start(from: ChangeToken(text: request.syncToken)) {
                try connection.endedEpochs.hasSurvived($0, in: .zone(zone.key), endingAt: feed.mark)
            }
            if request.wantsDetails { feed.listing = try start.listing ?? databaseFeed().mark }
            return (zone, feed, start)
        } catch let error as VirgaError where error.kind == .zoneDeleted || error.kind == .zoneRecreated {
            // Clients drop unsent work on a deletion, so a zone that was only lost must not look deleted.
            guard let listing = try ChangeToken(text: request.syncToken)?.listing,
                try !hasSurvived(listing, inDatabaseFeed: databaseFeed())
            else { throw error }
            throw error.kind == .zoneDeleted ? VirgaError.zoneNotFound : .lostHistory
        }
    }

    private func hasSurvived(_ mark: FeedMark, inDatabaseFeed feed: Feed) throws -> Bool {
        try connection.endedEpochs.hasSurvived(
            mark, in: .database(of: caller.signedInUser(), tenant: catalog.id), endingAt: feed.mark)
    }

    private func followedZone(_ request: ZoneChangesRequest) throws -> Zone {
        do { return try zone(request.zone) } catch let error as VirgaError where error.code == .zoneNotFound {
            guard let token = try? ChangeToken(text: request.syncToken) else { throw error }
            throw token.missingZone(inHistory: try history())
        }
    }

    func databaseChanges(_ request: DatabaseChangesRequest) throws -> DatabaseChangesReply {
        guard caller.scope != .public else { throw VirgaError.notApplicable(in: .public) }
        let user = try caller.signedInUser()
        let feed = try databaseFeed()
        let start = try feed.start(from: ChangeToken(text: request.syncToken)) {
            try hasSurvived($0, inDatabaseFeed: feed)
        }
        let limit = catalog.limits.pageSize(asked: request.limit)
        let rows = try connection.zoneChanges.page(
            for: user, ofOwnZones: caller.scope == .private, after: start.sequence, limit: limit + 1, tenant: catalog.id
        )
        let moreComing = rows.count > limit
        return DatabaseChangesReply(
            results: rows.prefix(limit).map { ZoneResult(zone: $0.zone, isDeleted: $0.isDeleted) },
            syncToken: moreComing ? feed.token(from: start, asFarAs: rows[limit - 1].sequence).text : feed.latest.text,
            moreComing: moreComing)
    }
}
