import VirgaBasics
import VirgaDomain
import VirgaSQL

/// `topics`: the index by which an event finds the subscriptions that it might fire. `SubscriptionTable` keeps it up.
package struct TopicTable {
    static let definition = TableDefinition(
        "topics", columns: [.text("tenant"), .blob("topic"), .integer("subscription")],
        key: ["tenant", "topic", "subscription"], indexes: [.index("topics_by_subscription", "tenant, subscription")])

    private let connection: SQLConnection
    private let tenant: String

    fileprivate init(of tenant: Tenant, in connection: SQLConnection) {
        self.connection = connection
        self.tenant = tenant.storeKey
    }

    package func first(in range: TopicRange) throws -> Bytes? {
        try connection.first(
            "SELECT topic FROM topics WHERE tenant = $1 AND topic >= $2 AND topic < $3 ORDER BY topic LIMIT 1", tenant,
            range.start, range.end
        ) { $0.bytes(0) }
    }

    /// The first subscriptions in the range, and what is left of it if there may be more.
    package func page(of range: TopicRange, limit: Int) throws -> (subscriptions: [Int64], rest: TopicRange?) {
        var (subscriptions, rest) = ([Int64](), TopicRange?.none)
        _ = try connection.all(
            """
            SELECT subscription, topic FROM topics WHERE tenant = $1 AND (topic, subscription) > ($2, $3) AND topic < $4
            ORDER BY topic, subscription LIMIT $5
            """, tenant, range.start, range.afterSubscription, range.end, limit
        ) { row in
            subscriptions.append(row.integer(0))
            guard subscriptions.count == limit else { return }
            rest = TopicRange(from: row.bytes(1), to: range.end)
            rest?.afterSubscription = row.integer(0)
        }
        return (subscriptions, rest)
    }

    /// Some of the ranges that have no topic. PostgreSQL finds them all in one round trip, and SQLite has none to save.
    package func empty(among ranges: @autoclosure () -> Set<TopicRange>) throws -> [TopicRange] {
        guard connection.dialect == .postgres, case let ranges = Array(ranges()), ranges.count > 1 else { return [] }
        return try connection.all(
            """
            SELECT place FROM unnest(string_to_array($2, ','), string_to_array($3, ',')) WITH ORDINALITY AS r (low, high, place)
            WHERE (
                SELECT topic FROM topics WHERE tenant = $1 AND topic >= decode(low, 'hex') AND topic < decode(high, 'hex')
                ORDER BY topic LIMIT 1) IS NULL
            """, tenant, ranges.map { Hex.encode($0.start) }.joined(separator: ","),
            ranges.map { Hex.encode($0.end) }.joined(separator: ",")
        ) { ranges[Int($0.integer(0)) - 1] }
    }

    func file(_ subscription: Subscription, as id: Int64, in database: WatchedDatabase) throws {
        for topic in try Filing(subscription, in: database).all(crowd: crowd) {
            try connection.run(
                "INSERT INTO topics (tenant, topic, subscription) VALUES ($1, $2, $3)", tenant, topic, id)
        }
    }

    func remove(subscription: Int64) throws {
        try connection.run("DELETE FROM topics WHERE tenant = $1 AND subscription = $2", tenant, subscription)
    }

    /// It stops counting at a hundred.
    private func crowd(under topic: Bytes) throws -> Int64 {
        try connection.integer(
            "SELECT count(*) FROM (SELECT 1 FROM topics WHERE tenant = $1 AND topic = $2 LIMIT 100) AS filed", tenant,
            topic)
    }
}

extension SQLConnection {
    package func topics(of tenant: Tenant) -> TopicTable { TopicTable(of: tenant, in: self) }
}
