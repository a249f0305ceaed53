import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

/// `subscriptions`: what each user of a tenant has asked to hear of.
package struct SubscriptionTable {
    package struct Row: Sendable {
        package let id: Int64
        package let user: Text
        package let scope: Scope
        /// Microseconds since 1970.
        package let savedAt: Int64
        package let subscription: Subscription

        fileprivate init(_ row: SQLRow) throws {
            guard let scope = Scope(rawValue: row.string(2)) else { throw VirgaError.serverFault }
            self.scope = scope
            (id, user, savedAt) = (row.integer(0), row.text(1), row.integer(3))
            subscription = try Subscription(wire: row.bytes(4))
        }
    }

    static let definition = TableDefinition(
        "subscriptions",
        columns: [
            .id, .text("tenant"), .blob("member"), .text("scope"), .blob("name"), .integer("saved_at"),
            .blob("subscription"),
        ], key: ["tenant", "id"], indexes: [.unique("subscriptions_by_name", "tenant, member, scope, name")])

    private let connection: SQLConnection
    private let tenant: String
    private let topics: TopicTable

    fileprivate init(of tenant: Tenant, in connection: SQLConnection) {
        self.connection = connection
        self.tenant = tenant.storeKey
        topics = connection.topics(of: tenant)
    }

    package func find(_ name: Text, of user: Text, in scope: Scope) throws -> Row? {
        try connection.first(
            """
            SELECT id, member, scope, saved_at, subscription FROM subscriptions
            WHERE tenant = $1 AND member = $2 AND scope = $3 AND name = $4
            """, tenant, user, scope.rawValue, name, read: Row.init)
    }

    /// Oldest first.
    package func all(of user: Text, in scope: Scope) throws -> [Row] {
        // To give them in order, PostgreSQL would read all of the tenant's.
        try connection.all(
            "SELECT id, member, scope, saved_at, subscription FROM subscriptions WHERE tenant = $1 AND member = $2 AND scope = $3",
            tenant, user, scope.rawValue, read: Row.init
        ).sorted { $0.id < $1.id }
    }

    /// Oldest first, of one user or of all.
    package func page(after id: Int64, of user: Text? = nil, limit: Int) throws -> [Row] {
        try connection.all(
            """
            SELECT id, member, scope, saved_at, subscription FROM subscriptions
            WHERE tenant = $1 AND id > $2 AND member = coalesce($3, member) ORDER BY id LIMIT $4
            """, tenant, id, user, limit, read: Row.init)
    }

    /// Those of the rows that are still there, in any order.
    package func find(_ ids: Set<Int64>) throws -> [Row] {
        let select = SQL(
            sqlite: """
                SELECT s.id, member, scope, saved_at, subscription FROM json_each($2) j CROSS JOIN subscriptions s
                WHERE s.id = j.value AND tenant = $1
                """,
            postgres: """
                SELECT id, member, scope, saved_at, subscription FROM subscriptions
                WHERE tenant = $1 AND id = ANY(CAST($2 AS BIGINT[]))
                """)
        return try connection.all(select, tenant, connection.list(ids), read: Row.init)
    }

    package func existing(among ids: Set<Int64>) throws -> Set<Int64> {
        let select = SQL(
            sqlite: "SELECT s.id FROM json_each($2) j CROSS JOIN subscriptions s WHERE s.id = j.value AND tenant = $1",
            postgres: "SELECT id FROM subscriptions WHERE tenant = $1 AND id = ANY(CAST($2 AS BIGINT[]))")
        return Set(try connection.all(select, tenant, connection.list(ids)) { $0.integer(0) })
    }

    /// Any of them, of one user or of all.
    package func someIDs(of user: Text?, limit: Int) throws -> [Int64] {
        guard let user else {
            return try connection.all("SELECT id FROM subscriptions WHERE tenant = $1 LIMIT $2", tenant, limit) {
                $0.integer(0)
            }
        }
        return try connection.all(
            "SELECT id FROM subscriptions WHERE tenant = $1 AND member = $2 ORDER BY scope, name LIMIT $3", tenant,
            user,
            limit
        ) { $0.integer(0) }
    }

    package func count(of user: Text) throws -> Int64 {
        try connection.integer("SELECT count(*) FROM subscriptions WHERE tenant = $1 AND member = $2", tenant, user)
    }

    /// The encoded size of all the user's subscriptions.
    package func totalBytes(of user: Text) throws -> Int64 {
        try connection.integer(
            "SELECT CAST(sum(length(subscription)) AS BIGINT) FROM subscriptions WHERE tenant = $1 AND member = $2",
            tenant, user)
    }

    /// Stores the subscription and files it under its topics. The user must have none of its ID in the database.
    package func add(_ subscription: Subscription, of user: Text, in scope: Scope, savedAt: Int64) throws {
        let id = try connection.insert(
            """
            INSERT INTO subscriptions (tenant, member, scope, name, saved_at, subscription)
            VALUES ($1, $2, $3, $4, $5, $6)
            """, tenant, user, scope.rawValue, subscription.id, savedAt, subscription.wire)
        try topics.file(subscription, as: id, in: WatchedDatabase(scope, of: user))
    }

    package func remove(_ id: Int64) throws {
        try topics.remove(subscription: id)
        try connection.run("DELETE FROM subscriptions WHERE tenant = $1 AND id = $2", tenant, id)
    }

    /// For an upgrade: moves the rows, and files them under today's topics.
    @Sendable static func refile(_ slice: TableMove.Slice) throws {
        try slice.copyUnchanged()
        let select = SQL(unsafeText: "SELECT id, member, scope, saved_at, subscription, tenant FROM \(slice.rows)")
        for (row, tenant) in try slice.connection.all(select, read: { (try Row($0), try $0.tenant(5)) }) {
            try slice.connection.topics(of: tenant).file(
                row.subscription, as: row.id, in: WatchedDatabase(row.scope, of: row.user))
        }
    }
}

extension SQLConnection {
    package func subscriptions(of tenant: Tenant) -> SubscriptionTable { SubscriptionTable(of: tenant, in: self) }
}
