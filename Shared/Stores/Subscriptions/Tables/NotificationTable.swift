import VirgaBasics
import VirgaDomain
import VirgaSQL

/// `notifications`: each device's log, in the order of its positions.
///
/// A row outlives its delivery, so that an event which is read twice is not announced twice.
package struct NotificationTable {
    /// A notification to add to a device's log.
    package struct NewRow {
        let device: DeviceID
        let noticeID: Bytes
        let subscription: Int64
        let queuedAt: Int64
        let payload: Bytes
        let isPush: Bool
        let collapseKey: String?

        package init(
            to device: DeviceID, noticeID: Bytes, subscription: Int64, queuedAt: Int64, payload: Bytes, isPush: Bool,
            collapseKey: String? = nil
        ) {
            self.device = device
            self.noticeID = noticeID
            self.subscription = subscription
            self.queuedAt = queuedAt
            self.payload = payload
            self.isPush = isPush
            self.collapseKey = collapseKey
        }
    }

    /// As much of a row as a listener gets.
    package struct Logged: Sendable, Equatable {
        package let position: Int64
        package let payload: Bytes
    }

    /// A push that its channel has not finished with.
    package struct Queued: Sendable {
        package let position: Int64
        package let noticeID: Bytes
        package let payload: Bytes
        package let collapseKey: String?
        package let queuedAt: Int64
        package let attempts: Int
    }

    /// The outcomes and attempts of one push.
    package struct PushState: Sendable {
        package let channel: String
        package let address: String
        /// Never `retrying`: such a push is `queued`, and has attempts.
        package let outcome: DeliveryOutcome
        package let attempts: Int64
        package let attemptedAt: Int64?
        package let reason: Text?
        package let laneHasKey: Bool
    }

    /// A row with what an administrator sees of its device.
    package struct Listed: Sendable {
        package let position: Int64
        package let user: Text
        package let device: Int64
        package let noticeID: Bytes
        package let queuedAt: Int64
        package let payload: Bytes
        package let isTaken: Bool
        package let offeredUntil: Int64?
        /// `nil` if the device listens.
        package let push: PushState?

        fileprivate init(_ row: SQLRow) {
            (position, user, device, noticeID) = (row.integer(0), row.text(1), row.integer(2), row.bytes(3))
            (queuedAt, payload, isTaken) = (row.integer(4), row.bytes(5), row.integer(0) <= row.integer(6))
            offeredUntil = row.isNull(7) ? nil : row.integer(7)
            push = DeliveryOutcome(rawValue: row.string(8)).map { outcome in
                PushState(
                    channel: row.string(9), address: row.string(10), outcome: outcome, attempts: row.integer(11),
                    attemptedAt: row.isNull(12) ? nil : row.integer(12), reason: row.optionalText(13),
                    laneHasKey: row.bool(14))
            }
        }
    }

    /// `outcome` and the four columns after it are for pushes. `offered_until` is set from when a courier poll takes
    /// a notification until its reply is known to have arrived. Once that time has passed, the next poll gets it again.
    static let definition = TableDefinition(
        "notifications",
        columns: [
            .id, .text("tenant"), .integer("device"), .blob("change_id"), .integer("subscription"),
            .integer("queued_at"), .blob("payload"), .text("outcome").optional, .blob("reason").optional,
            .text("collapse_id").optional, .integer("attempts", default: 0), .integer("attempted_at").optional,
            .integer("offered_until").optional,
        ], key: ["tenant", "id"],
        indexes: [
            .unique("notifications_by_notice", "tenant, change_id, subscription, device"),
            .index("notifications_by_tenant", "tenant, id"),
            // Without `outcome` in its key, SQLite would prefer to scan the device's whole log.
            .index("notifications_to_push", "tenant, device, outcome, id", where: "outcome = 'queued'"),
            .index("notifications_by_device", "tenant, device, id"),
            .index("notifications_on_offer", "tenant, device, offered_until, id", where: "offered_until IS NOT NULL"),
            .inOrderOfID("notifications_in_order"),
        ])

    /// Counts for metrics stop here, to keep a scrape cheap.
    private static let mostCounted = 100_000
    private static let mostRemoved = 500
    private static let insert: SQL = """
        INSERT INTO notifications (tenant, device, change_id, subscription, queued_at, payload, outcome, collapse_id)
        VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING
        """

    let connection: SQLConnection

    // MARK: Adding

    /// Call it before a transaction's first `add`, so that no position is used twice. The logs must be locked.
    package func startPositionsAtClock() throws { try connection.startIDsAtClock(of: Self.definition) }

    /// Does nothing if the device has had this notice from this subscription. The logs must be locked.
    package func add(_ new: NewRow) throws {
        try connection.run(
            Self.insert, new.device.tenant.storeKey, new.device.number, new.noticeID, new.subscription, new.queuedAt,
            new.payload, new.isPush ? DeliveryOutcome.queued.rawValue : nil, new.collapseKey)
    }

    /// As `add`, but it returns whether the row is new, which on PostgreSQL costs a round trip.
    package func addIfNew(_ new: NewRow) throws -> Bool {
        try connection.change(
            Self.insert, new.device.tenant.storeKey, new.device.number, new.noticeID, new.subscription, new.queuedAt,
            new.payload, new.isPush ? DeliveryOutcome.queued.rawValue : nil, new.collapseKey) > 0
    }

    // MARK: Listening

    package func log(of device: DeviceID, after position: Int64, limit: Int) throws -> [Logged] {
        try connection.all(
            "SELECT id, payload FROM notifications WHERE tenant = $1 AND device = $2 AND id > $3 ORDER BY id LIMIT $4",
            device.tenant.storeKey, device.number, position, limit
        ) { Logged(position: $0.integer(0), payload: $0.bytes(1)) }
    }

    /// The last position in the device's log up to this one, or 0.
    package func lastPosition(of device: DeviceID, through position: Int64) throws -> Int64 {
        try connection.integer(
            "SELECT id FROM notifications WHERE tenant = $1 AND device = $2 AND id <= $3 ORDER BY id DESC LIMIT 1",
            device.tenant.storeKey, device.number, position)
    }

    /// A notification whose courier reply was cut off, or whose gateway never reported on it.
    package func firstExpiredOffer(to device: DeviceID, at time: Int64) throws -> Logged? {
        try connection.first(
            """
            SELECT id, payload FROM notifications WHERE tenant = $1 AND device = $2 AND offered_until <= $3
            ORDER BY offered_until, id LIMIT 1
            """, device.tenant.storeKey, device.number, time
        ) { Logged(position: $0.integer(0), payload: $0.bytes(1)) }
    }

    package func setOffer(of position: Int64, in tenant: Tenant, until time: Int64?) throws {
        try connection.run(
            "UPDATE notifications SET offered_until = $3 WHERE tenant = $1 AND id = $2", tenant.storeKey, position, time
        )
    }

    /// The last position in any log, or 0.
    package func lastPosition() throws -> Int64 { try connection.integer("SELECT max(id) FROM notifications") }

    /// The first notifications after this position, of every tenant, each with its device's token if that listens.
    package func listeners(notifiedAfter position: Int64, limit: Int) throws -> [(position: Int64, token: Bytes?)] {
        try connection.all(
            """
            SELECT n.id, (SELECT d.token FROM devices d WHERE d.tenant = n.tenant AND d.id = n.device AND d.has_courier = 1)
            FROM notifications n WHERE n.id > $1 ORDER BY n.id LIMIT $2
            """, position, limit
        ) { ($0.integer(0), $0.isNull(1) ? nil : $0.bytes(1)) }
    }

    /// How many notifications no listener has taken.
    package func countUntaken() throws -> Int64 {
        try connection.integer(
            """
            SELECT count(*) FROM (
                SELECT 1 FROM devices d CROSS JOIN notifications n
                WHERE d.has_courier = 1 AND n.tenant = d.tenant AND n.device = d.id AND n.id > d.taken_position
                LIMIT $1
            ) AS waiting
            """, Self.mostCounted)
    }

    // MARK: Pushing

    package func firstQueued(to device: DeviceID) throws -> Queued? {
        try connection.first(
            """
            SELECT id, change_id, payload, collapse_id, queued_at, attempts FROM notifications
            WHERE tenant = $1 AND device = $2 AND outcome = 'queued' ORDER BY id LIMIT 1
            """, device.tenant.storeKey, device.number
        ) {
            Queued(
                position: $0.integer(0), noticeID: $0.bytes(1), payload: $0.bytes(2),
                collapseKey: $0.isNull(3) ? nil : $0.string(3), queuedAt: $0.integer(4), attempts: Int($0.integer(5)))
        }
    }

    /// A push that is to be tried again stays queued. One that has left the queue is not changed.
    package func recordAttempt(at position: Int64, in tenant: Tenant, _ result: DeliveryResult, time: Int64) throws {
        try connection.run(
            """
            UPDATE notifications SET outcome = $3, reason = $4, attempts = attempts + 1, attempted_at = $5
            WHERE tenant = $1 AND id = $2 AND outcome = 'queued'
            """, tenant.storeKey, position, (result.outcome == .retrying ? .queued : result.outcome).rawValue,
            result.reason, time)
    }

    package func skipQueued(to device: DeviceID, reason: Text?) throws {
        try connection.run(
            """
            UPDATE notifications SET outcome = 'skipped', reason = $3
            WHERE tenant = $1 AND device = $2 AND outcome = 'queued'
            """, device.tenant.storeKey, device.number, reason)
    }

    /// How many pushes wait for a channel, and when the oldest was queued.
    package func queuedPushes(for channel: String) throws -> (count: Int64, since: Int64?) {
        try connection.first(
            """
            SELECT count(*), min(queued_at) FROM (
                SELECT n.queued_at FROM notifications n CROSS JOIN devices d
                WHERE n.outcome = 'queued' AND d.tenant = n.tenant AND d.id = n.device AND d.channel = $1 LIMIT $2
            ) AS waiting
            """, channel, Self.mostCounted
        ) { ($0.integer(0), $0.isNull(1) ? nil : $0.integer(1)) } ?? (0, nil)
    }

    // MARK: Listing and removing

    /// Visits a tenant's notifications, newest first, until `visit` returns false.
    package func scan(_ tenant: Tenant, before position: Int64, while visit: (Listed) -> Bool) throws {
        try connection.scan(
            """
            SELECT n.id, d.member, d.id, n.change_id, n.queued_at, n.payload, d.taken_position, n.offered_until,
                n.outcome, d.channel, d.address, n.attempts, n.attempted_at, n.reason,
                EXISTS (SELECT 1 FROM channel_keys k WHERE k.lane = d.lane AND k.channel = d.channel)
            FROM notifications n CROSS JOIN devices d
            WHERE n.tenant = $1 AND n.id < $2 AND d.tenant = $1 AND d.id = n.device ORDER BY n.id DESC
            """, tenant.storeKey, position
        ) { visit(Listed($0)) }
    }

    /// Of every tenant.
    package func oldest(limit: Int) throws -> [(position: Int64, device: DeviceID, queuedAt: Int64)] {
        try connection.all("SELECT id, tenant, device, queued_at FROM notifications ORDER BY id LIMIT $1", limit) {
            ($0.integer(0), DeviceID(tenant: try $0.tenant(1), number: $0.integer(2)), $0.integer(3))
        }
    }

    /// Of every tenant.
    package func remove(through position: Int64) throws {
        try connection.run("DELETE FROM notifications WHERE id <= $1", position)
    }

    package func oldest(in tenant: Tenant, limit: Int) throws -> [(position: Int64, device: DeviceID)] {
        try connection.all(
            "SELECT id, device FROM notifications WHERE tenant = $1 ORDER BY id LIMIT $2", tenant.storeKey, limit
        ) { ($0.integer(0), DeviceID(tenant: tenant, number: $0.integer(1))) }
    }

    package func remove(in tenant: Tenant, through position: Int64) throws {
        try connection.run("DELETE FROM notifications WHERE tenant = $1 AND id <= $2", tenant.storeKey, position)
    }

    /// Returns whether there may be more.
    func removeOldest(to device: DeviceID) throws -> Bool {
        let positions = try connection.all(
            "SELECT id FROM notifications WHERE tenant = $1 AND device = $2 ORDER BY id LIMIT $3",
            device.tenant.storeKey, device.number, Self.mostRemoved
        ) { $0.integer(0) }
        guard let last = positions.last else { return false }
        try connection.run(
            "DELETE FROM notifications WHERE tenant = $1 AND device = $2 AND id <= $3", device.tenant.storeKey,
            device.number, last)
        return positions.count == Self.mostRemoved
    }

    /// Renumbers the rows so that the first comes right after `start`, which must be past every position so far.
    /// Returns the position that was before the first, and what was added to each.
    func renumber(after start: Int64) throws -> (beforeFirst: Int64, shift: Int64) {
        let last = try connection.lastID(of: Self.definition)
        let beforeFirst = try connection.integer("SELECT coalesce(min(id) - 1, $1) FROM notifications", last)
        let shift = start - beforeFirst
        try connection.run("UPDATE notifications SET id = id + $1", shift)
        try connection.setLastID(last + shift, of: Self.definition)
        return (beforeFirst, shift)
    }
}

extension SQLConnection {
    package var notifications: NotificationTable { NotificationTable(connection: self) }
}
