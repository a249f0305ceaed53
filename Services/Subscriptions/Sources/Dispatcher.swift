import VirgaModel
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Matches committed changes against subscriptions, and adds a notification to the log of each device concerned.
struct Dispatcher {
    private struct Candidate {
        let rowID: Int64
        let user: Text
        let subscription: Subscription
    }

    let connection: SQLConnection

    /// Returns how many notifications it queued. A change that it has seen before queues none.
    func dispatch(_ batch: ReadOutboxReply) throws -> Int {
        var queued = 0
        for entry in batch.entries {
            let change = entry.change
            let type = entry.typeIndex.flatMap { batch.types.indices.contains($0) ? batch.types[$0] : nil }
            let isPublic = change.zone.owner == ZoneID.publicOwner
            // A change to who shares a zone comes with a change to the share's record, which the owner hears of.
            let concernsOwner = change.record != nil || change.kind != .update
            let databases: [(Scope, Text)] =
                (concernsOwner ? [(isPublic ? .public : .private, change.zone.owner)] : [])
                + change.participants.map { (.shared, $0) }
            for (scope, user) in databases {
                let (candidates, record) = try self.candidates(for: change, topic: Topic(scope: scope, user: user))
                for candidate in candidates where candidate.subscription.fires(on: change, record: record, type: type) {
                    guard !isPublic || entry.isReadableByAll || entry.readers.contains(candidate.user) else { continue }
                    let notice = Notice(
                        change: change, record: record, subscription: candidate.subscription, scope: scope,
                        user: candidate.user)
                    queued += try queue(notice, subscription: candidate.rowID)
                    if candidate.subscription.firesOnce {
                        try SubscriptionTable.delete(rowID: candidate.rowID, in: connection)
                    }
                }
            }
        }
        return queued
    }

    /// The subscriptions saved before the change and filed under its topics. The record is decoded only if a query
    /// subscription could need it.
    private func candidates(for change: Change, topic: Topic) throws -> ([Candidate], Record?) {
        let tenant = change.tenant.storeKey
        var topics: Set<Bytes> = change.zone.isDefault ? [] : [topic.anyChange]
        var record: Record?
        if let bytes = change.record, let prefix = change.recordType.map(topic.ofType),
            try connection.exists(
                "SELECT 1 FROM topics WHERE tenant = ?1 AND topic >= ?2 AND topic < ?3", tenant, prefix,
                OrderedKey.successor(of: prefix))
        {
            record = try Record(wire: bytes)
            topics.formUnion(record.map(topic.all) ?? [])
        }
        var found: [Int64: Candidate] = [:]
        for key in topics {
            try connection.scan(
                """
                SELECT s.id, s.member, s.subscription FROM topics t CROSS JOIN subscriptions s
                WHERE t.tenant = ?1 AND t.topic = ?2 AND s.id = t.subscription AND s.saved_at < ?3
                """, tenant, key, change.committedAt
            ) { row in
                found[row.integer(0)] = Candidate(
                    rowID: row.integer(0), user: row.text(1), subscription: try Subscription(wire: row.bytes(2)))
                return true
            }
        }
        return (found.values.sorted { $0.rowID < $1.rowID }, record)
    }

    private func queue(_ notice: Notice, subscription: Int64) throws -> Int {
        let devices = try connection.all(
            "SELECT id, installation, badge FROM devices WHERE tenant = ?1 AND member = ?2",
            notice.change.tenant.storeKey, notice.user
        ) { (id: $0.integer(0), installation: $0.optionalText(1), badge: $0.integer(2)) }
        var queued = 0
        for device in devices where device.installation == nil || device.installation != notice.change.device {
            let added = try connection.run(
                """
                INSERT INTO notifications (device, change, subscription, queued_at, payload) VALUES (?1, ?2, ?3, ?4, ?5)
                ON CONFLICT DO NOTHING
                """, device.id, notice.change.id, subscription, Clock.now, notice.payload(badge: device.badge + 1).bytes
            )
            if added > 0, notice.subscription.notificationInfo?.shouldBadge == true {
                try connection.run("UPDATE devices SET badge = badge + 1 WHERE id = ?1", device.id)
            }
            queued += added
        }
        return queued
    }
}

extension Subscription {
    /// Creates and updates are matched by their new values, and deletes by their last.
    func fires(on change: Change, record: Record?, type: RecordType?) -> Bool {
        guard zone ?? change.zone == change.zone else { return false }
        guard let query else {
            // A type without a record is a note for the narrowed subscriptions, beside a change that the rest hear of.
            return change.recordType == nil || recordType == change.recordType
                || (recordType == nil && change.record != nil)
        }
        guard firesOn.contains(change.kind), let record, let type, record.type == query.type,
            let bound = try? query.bound(to: type, isStrict: false)
        else { return false }
        return Matcher(bound.condition).matches(record, in: change.zone)
    }
}
