import VirgaBasics
import VirgaDomain
import VirgaSQL

/// `webhook_messages`: each webhook's queue, which becomes its log.
///
/// Of the queued messages with one order key, only the oldest has a `due_at`, so whatever is due may be sent at once.
package struct WebhookMessageTable {
    package struct Row: Sendable {
        package let sequence: Int64
        package let id: Bytes
        package let orderKey: Text?
        package let type: String
        package let occurredAt: Int64
        /// `queued`, `sent` or `skipped`.
        package let outcome: DeliveryOutcome
        package let attempts: Int
        package let attemptedAt: Int64?
        package let dueAt: Int64?
        package let reason: String?
        /// It is not to stay in the log.
        package let isFleeting: Bool
        package let data: Bytes

        package var backlog: WebhookBacklog { WebhookMessageTable.backlog(of: data) }
    }

    static let definition = TableDefinition(
        "webhook_messages",
        columns: [
            .id, .text("tenant"), .integer("webhook"), .blob("message"), .blob("order_key").optional,
            .blob("owner").optional, .text("kind"), .integer("occurred_at"), .text("outcome"),
            .integer("attempts", default: 0), .integer("attempted_at").optional, .integer("due_at").optional,
            .integer("finished_at").optional, .text("reason").optional, .integer("is_fleeting", default: 0),
            .integer("size"), .blob("data"),
        ], key: ["tenant", "id"],
        indexes: [
            .unique("webhook_messages_once", "webhook, message, tenant"), .inOrderOfID("webhook_messages_by_id"),
            .index("webhook_messages_by_outcome", "webhook, outcome, id"),
            .index("webhook_messages_by_key", "webhook, outcome, order_key, id"),
            .index("webhook_messages_due", "webhook, due_at", where: "due_at IS NOT NULL"),
            .index("webhook_messages_finished", "webhook, finished_at", where: "finished_at IS NOT NULL"),
            .index("webhook_messages_by_time", "webhook, occurred_at", where: "finished_at IS NOT NULL"),
            .index("webhook_messages_by_owner", "tenant, owner, webhook"),
        ])

    let connection: SQLConnection

    /// A small message counts as 1 KiB, so that a queue's size also bounds its rows.
    package static func backlog(of data: Bytes) -> WebhookBacklog {
        WebhookBacklog(count: 1, bytes: Int64(max(data.count, 1024)))
    }

    package func has(_ id: Bytes, for webhook: Int64) throws -> Bool {
        try connection.exists("SELECT 1 FROM webhook_messages WHERE webhook = $1 AND message = $2", webhook, id)
    }

    /// Follow it with `release`.
    package func add(_ message: WebhookMessage, id: Bytes, data: Bytes, at time: Int64, for webhook: StoredWebhook)
        throws
    {
        // A receiver ignores a message whose sequence is not above those that it has had.
        try connection.startIDsAtClock(of: Self.definition)
        try connection.run(
            """
            INSERT INTO webhook_messages (tenant, webhook, message, order_key, owner, kind, occurred_at, outcome, size, data)
            VALUES ($1, $2, $3, $4, $5, $6, $7, 'queued', $8, $9)
            """, webhook.tenant.storeKey, webhook.id, id, message.orderKey, message.owner, message.type, time,
            Self.backlog(of: data).bytes, data)
    }

    package func find(_ sequence: Int64, of webhook: Int64) throws -> Row? {
        try connection.first(Self.select("id = $1 AND webhook = $2"), sequence, webhook, read: Self.read)
    }

    /// The newest first, of one outcome or of all. `retrying` stands for the queued messages that have been tried.
    package func newest(_ outcome: DeliveryOutcome?, of webhook: Int64, before sequence: Int64, limit: Int) throws
        -> [(sequence: Int64, size: Int)]
    {
        let stored: [DeliveryOutcome] = outcome.map { [$0 == .retrying ? .queued : $0] } ?? [.queued, .sent, .skipped]
        return try stored.flatMap { kind -> [(sequence: Int64, size: Int)] in
            try connection.all(
                """
                SELECT id, size FROM webhook_messages WHERE webhook = $1 AND outcome = $2 AND id < $3
                    AND attempts BETWEEN $4 AND $5 ORDER BY id DESC LIMIT $6
                """, webhook, kind.rawValue, sequence, outcome == .retrying ? 1 : 0, outcome == .queued ? 0 : Int.max,
                limit
            ) { ($0.integer(0), Int($0.integer(1))) }
        }.sorted { $0.sequence > $1.sequence }
    }

    /// The first message of each order key, the soonest first.
    package func soonest(of webhook: Int64, limit: Int) throws -> [(
        sequence: Int64, key: Text?, dueAt: Int64, size: Int64
    )] {
        try connection.all(
            """
            SELECT id, order_key, due_at, size FROM webhook_messages WHERE webhook = $1 AND due_at IS NOT NULL
            ORDER BY due_at LIMIT $2
            """, webhook, limit
        ) { ($0.integer(0), $0.optionalText(1), $0.integer(2), $0.integer(3)) }
    }

    package func oldestQueuedTime(of webhook: Int64) throws -> Int64? {
        try connection.first(
            "SELECT occurred_at FROM webhook_messages WHERE webhook = $1 AND outcome = 'queued' ORDER BY id LIMIT 1",
            webhook
        ) { $0.integer(0) }
    }

    /// Makes the key's first message due, unless it has a time or its user is being erased. Without a key, a message must
    /// be the first of all.
    package func release(_ key: Text?, of webhook: StoredWebhook, at time: Int64) throws {
        guard let key else {
            return try connection.run(
                """
                UPDATE webhook_messages SET due_at = $2 WHERE due_at IS NULL AND order_key IS NULL AND id = (
                    SELECT min(id) FROM webhook_messages WHERE webhook = $1 AND outcome = 'queued')
                """, webhook.id, time)
        }
        try connection.run(
            """
            UPDATE webhook_messages SET due_at = $3 WHERE due_at IS NULL AND id = (
                SELECT min(id) FROM webhook_messages WHERE webhook = $1 AND outcome = 'queued' AND order_key = $2)
                AND NOT EXISTS (SELECT 1 FROM webhook_erasures WHERE tenant = $4 AND webhook = $1 AND member = $2)
            """, webhook.id, key, time, webhook.tenant.storeKey)
    }

    /// Takes back what `release` did.
    package func hold(_ key: Text?, of webhook: Int64) throws {
        guard let key else {
            return try connection.run(
                """
                UPDATE webhook_messages SET due_at = NULL WHERE order_key IS NULL AND id = (
                    SELECT min(id) FROM webhook_messages WHERE webhook = $1 AND outcome = 'queued')
                """, webhook)
        }
        try connection.run(
            """
            UPDATE webhook_messages SET due_at = NULL WHERE id = (
                SELECT min(id) FROM webhook_messages WHERE webhook = $1 AND outcome = 'queued' AND order_key = $2)
            """, webhook, key)
    }

    package func noteAttempt(_ sequence: Int64, at time: Int64, reason: String, dueAt: Int64?) throws {
        try connection.run(
            """
            UPDATE webhook_messages SET attempts = attempts + 1, attempted_at = $2, reason = $3, due_at = $4 WHERE id = $1
            """, sequence, time, reason, dueAt)
    }

    package func finish(_ row: Row, as outcome: DeliveryOutcome, at time: Int64) throws {
        guard !row.isFleeting else { return try remove(row.sequence) }
        try connection.run(
            "UPDATE webhook_messages SET outcome = $2, finished_at = $3, due_at = NULL WHERE id = $1", row.sequence,
            outcome.rawValue, time)
    }

    private static func select(_ condition: StaticString) -> SQL {
        SQL(
            unsafeText: """
                SELECT id, message, order_key, kind, occurred_at, outcome, attempts, attempted_at, due_at, reason,
                    is_fleeting, data
                FROM webhook_messages WHERE \(condition)
                """)
    }

    private static func read(_ row: SQLRow) -> Row {
        Row(
            sequence: row.integer(0), id: row.bytes(1), orderKey: row.optionalText(2), type: row.string(3),
            occurredAt: row.integer(4), outcome: DeliveryOutcome(rawValue: row.string(5)) ?? .queued,
            attempts: Int(row.integer(6)), attemptedAt: row.time(7), dueAt: row.time(8),
            reason: row.optionalText(9)?.string, isFleeting: row.bool(10), data: row.bytes(11))
    }
}

extension SQLConnection {
    package var webhookMessages: WebhookMessageTable { WebhookMessageTable(connection: self) }
}
