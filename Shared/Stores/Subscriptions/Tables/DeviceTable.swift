import VirgaBasics
import VirgaDomain
import VirgaSQL

/// Names one row of `devices`.
package struct DeviceID: Sendable, Hashable {
    package let tenant: Tenant
    package let number: Int64

    package init(tenant: Tenant, number: Int64) {
        self.tenant = tenant
        self.number = number
    }
}

/// `devices`: where each user's notifications go. A device either listens, by the courier or an event stream, or is
/// pushed to through a channel.
package struct DeviceTable {
    /// How a channel reaches a device.
    package struct Route: Sendable, Equatable {
        package let lane: Lane
        package let address: String

        package init(lane: Lane, address: String) {
            self.lane = lane
            self.address = address
        }
    }

    /// What a device says of itself each time that it registers.
    package struct Registration: Sendable {
        let installation: Text?
        let session: Bytes?
        let route: Route?
        let time: Int64

        package init(installation: Text?, session: Bytes?, route: Route?, at time: Int64) {
            self.installation = installation
            self.session = session
            self.route = route
            self.time = time
        }
    }

    package struct Row: Sendable {
        package let id: DeviceID
        package let user: Text
        package let token: Bytes
        /// Whether Virga minted its token. Only such a token opens a log, since a device's own is no secret.
        package let listens: Bool
        package let installation: Text?
        /// The device is dropped when this session ends.
        package let session: Bytes?
        package let registeredAt: Int64
        package let badge: Int64
        package let positions: LogPositions
        /// `nil` unless a channel can reach the device.
        package let route: Route?
        /// The channel and address of its last route, which stay when the route is removed.
        package let lastRoute: (channel: String, address: String)?

        fileprivate init(_ row: SQLRow) throws {
            id = DeviceID(tenant: try row.tenant(0), number: row.integer(1))
            (user, token, listens, installation) = (row.text(2), row.bytes(3), row.bool(4), row.optionalText(5))
            session = row.isNull(6) ? nil : row.bytes(6)
            (registeredAt, badge) = (row.integer(7), row.integer(8))
            positions = LogPositions(taken: row.integer(9), forgotten: row.integer(10))
            route = row.isNull(12) ? nil : Route(lane: try row.lane(11), address: row.string(13))
            lastRoute = row.isNull(11) ? nil : (row.string(11), row.string(13))
        }
    }

    /// `lane` is set while the channel can reach the device, and `push_due_at` while a push to it is queued.
    static let definition = TableDefinition(
        "devices",
        columns: [
            .id, .text("tenant"), .blob("member"), .blob("token"), .integer("has_courier"),
            .blob("installation").optional, .blob("session").optional, .integer("registered_at"),
            .integer("badge", default: 0), .integer("taken_position", default: 0),
            .integer("forgotten_position", default: 0), .text("channel").optional, .text("lane").optional,
            .text("address").optional, .integer("push_due_at").optional,
        ], key: ["tenant", "id"],
        indexes: [
            .unique("devices_by_tenant_and_token", "tenant, token"), .index("devices_by_token", "token"),
            .index("devices_by_member", "tenant, member, id"),
            .index("devices_with_pushes", "lane, channel, push_due_at", where: "push_due_at IS NOT NULL"),
        ])

    let connection: SQLConnection

    // MARK: Finding

    package func find(_ id: DeviceID, locking: Bool = false) throws -> Row? {
        let select: SQL = """
            SELECT tenant, id, member, token, has_courier, installation, session, registered_at, badge, taken_position,
                forgotten_position, channel, lane, address
            FROM devices WHERE tenant = $1 AND id = $2
            """
        return try connection.first(
            locking ? select.locking(.exclusive) : select, id.tenant.storeKey, id.number, read: Row.init)
    }

    package func lock(token: Bytes, in tenant: Tenant) throws -> Row? {
        let select: SQL = """
            SELECT tenant, id, member, token, has_courier, installation, session, registered_at, badge, taken_position,
                forgotten_position, channel, lane, address
            FROM devices WHERE tenant = $1 AND token = $2
            """
        return try connection.first(select.locking(.exclusive), tenant.storeKey, token, read: Row.init)
    }

    /// A minted token is random, so it needs no tenant to tell it from the others.
    package func lockListener(token: Bytes) throws -> Row? {
        let select: SQL = """
            SELECT tenant, id, member, token, has_courier, installation, session, registered_at, badge, taken_position,
                forgotten_position, channel, lane, address
            FROM devices WHERE token = $1 AND has_courier = 1 LIMIT 1
            """
        return try connection.first(select.locking(.exclusive), token, read: Row.init)
    }

    package func all(of user: Text, in tenant: Tenant) throws -> [Row] {
        try connection.all(
            """
            SELECT tenant, id, member, token, has_courier, installation, session, registered_at, badge, taken_position,
                forgotten_position, channel, lane, address
            FROM devices WHERE tenant = $1 AND member = $2
            """, tenant.storeKey, user, read: Row.init)
    }

    /// The badges of those of the devices that still listen or have a route.
    package func badges(ofReachable numbers: Set<Int64>, in tenant: Tenant) throws -> [Int64: Int64] {
        let select = SQL(
            sqlite: """
                SELECT d.id, badge FROM json_each($2) j CROSS JOIN devices d
                WHERE d.id = j.value AND tenant = $1 AND (has_courier = 1 OR lane IS NOT NULL)
                """,
            postgres: """
                SELECT id, badge FROM devices
                WHERE tenant = $1 AND id = ANY(CAST($2 AS BIGINT[])) AND (has_courier = 1 OR lane IS NOT NULL)
                """)
        let rows = try connection.all(select, tenant.storeKey, connection.list(numbers)) {
            ($0.integer(0), $0.integer(1))
        }
        return Dictionary(uniqueKeysWithValues: rows)
    }

    /// Newest first, and of everybody unless a user is named.
    package func page(in tenant: Tenant, of user: Text?, before number: Int64, limit: Int) throws -> [Row] {
        if let user {
            let rows = try all(of: user, in: tenant).filter { $0.id.number < number }
            return Array(rows.sorted { $0.id.number > $1.id.number }.prefix(limit))
        }
        return try connection.all(
            """
            SELECT tenant, id, member, token, has_courier, installation, session, registered_at, badge, taken_position,
                forgotten_position, channel, lane, address
            FROM devices WHERE tenant = $1 AND id < $2 ORDER BY id DESC LIMIT $3
            """, tenant.storeKey, number, limit, read: Row.init)
    }

    /// The user's device on a channel that `count` others have registered after, if there is one.
    package func device(of user: Text, in tenant: Tenant, on channel: String, behindLatest count: Int) throws
        -> DeviceID?
    {
        try connection.first(
            """
            SELECT id FROM devices WHERE tenant = $1 AND member = $2 AND channel = $3
            ORDER BY registered_at DESC, id DESC LIMIT 1 OFFSET $4
            """, tenant.storeKey, user, channel, count
        ) { DeviceID(tenant: tenant, number: $0.integer(0)) }
    }

    /// The user's device that has `count` newer ones, if there is one.
    package func device(of user: Text, in tenant: Tenant, olderThanNewest count: Int) throws -> DeviceID? {
        try connection.first(
            "SELECT id FROM devices WHERE tenant = $1 AND member = $2 ORDER BY id DESC LIMIT 1 OFFSET $3",
            tenant.storeKey, user, count
        ) { DeviceID(tenant: tenant, number: $0.integer(0)) }
    }

    /// Of every tenant.
    package func allWithSessions() throws -> [(id: DeviceID, session: Bytes)] {
        try connection.all("SELECT tenant, id, session FROM devices WHERE session IS NOT NULL") {
            (DeviceID(tenant: try $0.tenant(0), number: $0.integer(1)), $0.bytes(2))
        }
    }

    // MARK: Registering

    package func add(token: Bytes, of user: Text, in tenant: Tenant, listens: Bool, _ new: Registration) throws {
        try connection.run(
            """
            INSERT INTO devices (
                tenant, member, token, has_courier, installation, session, registered_at, channel, lane, address)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)
            """, tenant.storeKey, user, token, listens, new.installation, new.session, new.time,
            new.route?.lane.channel, new.route?.lane.storeKey, new.route?.address)
    }

    /// The device keeps its installation and its route, unless it names new ones.
    package func update(_ id: DeviceID, with new: Registration) throws {
        try connection.run(
            """
            UPDATE devices SET installation = coalesce($3, installation), session = $4, registered_at = $5,
                channel = coalesce($6, channel), lane = coalesce($7, lane), address = coalesce($8, address)
            WHERE tenant = $1 AND id = $2
            """, id.tenant.storeKey, id.number, new.installation, new.session, new.time, new.route?.lane.channel,
            new.route?.lane.storeKey, new.route?.address)
    }

    /// Its log goes with it, and so do the pushes that were queued for it.
    package func remove(_ id: DeviceID) throws {
        try connection.droppedLogs.eraseSlice(of: id)
        try connection.run("DELETE FROM devices WHERE tenant = $1 AND id = $2", id.tenant.storeKey, id.number)
    }

    /// Without an installation, of all the user's devices.
    package func setBadges(of user: Text, installation: Text?, in tenant: Tenant, to badge: Int64) throws {
        try connection.run(
            """
            UPDATE devices SET badge = $3
            WHERE tenant = $1 AND member = $2 AND badge <> $3 AND (installation = $4 OR $4 IS NULL)
            """, tenant.storeKey, user, badge, installation)
    }

    package func incrementBadge(of id: DeviceID) throws {
        try connection.run(
            "UPDATE devices SET badge = badge + 1 WHERE tenant = $1 AND id = $2", id.tenant.storeKey, id.number)
    }

    // MARK: Pushing

    /// The lane's devices for which a push is queued, the earliest due first.
    package func withPushes(in lane: Lane, limit: Int) throws -> [(id: DeviceID, dueAt: Int64)] {
        try connection.all(
            """
            SELECT tenant, id, push_due_at FROM devices WHERE lane = $1 AND channel = $2 AND push_due_at IS NOT NULL
            ORDER BY push_due_at LIMIT $3
            """, lane.storeKey, lane.channel, limit
        ) { (DeviceID(tenant: try $0.tenant(0), number: $0.integer(1)), $0.integer(2)) }
    }

    /// A device that has a due time keeps it. The row is written even then, so that on PostgreSQL this takes turns
    /// with a transaction that is about to clear the time.
    package func notePush(to id: DeviceID, queuedAt time: Int64) throws {
        try connection.run(
            "UPDATE devices SET push_due_at = coalesce(push_due_at, $3) WHERE tenant = $1 AND id = $2",
            id.tenant.storeKey, id.number, time)
    }

    package func setPushDue(to id: DeviceID, at time: Int64?) throws {
        try connection.run(
            "UPDATE devices SET push_due_at = $3 WHERE tenant = $1 AND id = $2", id.tenant.storeKey, id.number, time)
    }

    package func makePushesDue(in lane: Lane, by time: Int64) throws {
        try connection.run(
            "UPDATE devices SET push_due_at = $3 WHERE lane = $1 AND channel = $2 AND push_due_at > $3", lane.storeKey,
            lane.channel, time)
    }

    /// The channel and the address stay, for the listing of past deliveries.
    package func removeRoute(of id: DeviceID) throws {
        try connection.run(
            "UPDATE devices SET lane = NULL WHERE tenant = $1 AND id = $2", id.tenant.storeKey, id.number)
    }

    // MARK: Positions

    package func setTaken(by id: DeviceID, to position: Int64) throws {
        try connection.run(
            "UPDATE devices SET taken_position = $3 WHERE tenant = $1 AND id = $2", id.tenant.storeKey, id.number,
            position)
    }

    /// Never moves the position back.
    package func setForgotten(of id: DeviceID, to position: Int64) throws {
        try connection.run(
            "UPDATE devices SET forgotten_position = $3 WHERE tenant = $1 AND id = $2 AND forgotten_position < $3",
            id.tenant.storeKey, id.number, position)
    }

    /// Raises every position to at least `floor`, adds `shift`, and forgets all that has been taken.
    func shiftPositions(from floor: Int64, by shift: Int64) throws {
        try connection.run(
            "UPDATE devices SET taken_position = $2 + CASE WHEN taken_position > $1 THEN taken_position ELSE $1 END",
            floor, shift)
        try connection.run("UPDATE devices SET forgotten_position = taken_position")
    }
}

extension SQLConnection {
    package var devices: DeviceTable { DeviceTable(connection: self) }
}
