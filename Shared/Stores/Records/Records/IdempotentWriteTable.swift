import VirgaBasics
import VirgaSQL
import VirgaWire

/// The outcomes of writes that came with an idempotency key. A row holds no record's contents, which would outlive the
/// record's deletion.
///
/// The key of a public write is in the public home, and any other in its user's. The latest write of a client's queue has
/// a second row, under a newline and the queue's name. No header can hold such a key.
package struct IdempotentWriteTable {
    package static let definition = TableDefinition(
        "idempotent_writes",
        columns: [
            .integer("home"), .blob("member"), .blob("key"), .blob("request_digest"), .integer("expires_at"),
            .blob("records_reply"),
        ],
        key: ["home", "member", "key"], indexes: [.index("idempotent_writes_by_expiry", "expires_at")],
        hasLargeRows: true)

    private static let smallOutcome = 1024

    let connection: SQLConnection

    package typealias Outcome = (requestDigest: Bytes, reply: RecordsReply)

    struct Key: Hashable {
        let home: Home
        let user: Text
        let key: Text

        init(_ key: Text, of user: Text, writing written: Home) {
            (home, self.user, self.key) = (written.home(forRowOf: user), user, key)
        }
    }

    /// Each with one outcome or none. Of two writes that both find none, the later loses the race to `add` it.
    private static let outcomes = Memory<Key, [Outcome]>.Kind(of: definition)
    private static let columns = ["home", "member", "key", "request_digest", "expires_at", "records_reply"]
    private static let insertion = RowWrite(
        """
        INSERT INTO idempotent_writes (home, member, key, request_digest, expires_at, records_reply)
        VALUES ($1, $2, $3, $4, $5, $6)
        """, of: definition, binding: columns, keyCount: 3)
    private static let upsert = RowWrite(
        """
        INSERT INTO idempotent_writes (home, member, key, request_digest, expires_at, records_reply)
        VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (home, member, key) DO UPDATE
        SET request_digest = excluded.request_digest, expires_at = excluded.expires_at,
            records_reply = excluded.records_reply
        """, of: definition, binding: columns, keyCount: 3, merge: RowWrite.keepingLater)

    private var select: SQL {
        let select: SQL =
            "SELECT request_digest, records_reply FROM idempotent_writes WHERE home = $1 AND member = $2 AND key = $3"
        // A row's lock goes into the worker's log, so a repeat waits until that worker's standby has the first attempt.
        return connection.isDistributed && connection.needsLocks ? select.locking(.againstDeletion) : select
    }

    /// `written` is the home of the zone that the write changes.
    package func find(_ key: Text, of user: Text, writing written: Home) throws -> Outcome? {
        if let known = connection.memory(Self.outcomes)?[Key(key, of: user, writing: written)] { return known.first }
        return try connection.first(select, written.home(forRowOf: user), user, key, read: Self.outcome)
    }

    /// Has `find` ask the store again, for a write that has since waited for a lock.
    package func forgetOutcomes() { connection.memory(Self.outcomes)?.forget() }

    func readAhead(_ keys: [Key], _ ahead: ReadAhead) throws {
        try ahead.first(select, forEach: keys.map { [$0.home, $0.user, $0.key] }) { index, row in
            connection.memory(Self.outcomes)?[keys[index]] = try row.map { [try Self.outcome($0)] } ?? []
        }
    }

    private static func outcome(_ row: SQLRow) throws -> Outcome {
        (row.bytes(0), try RecordsReply(wire: row.bytes(1)))
    }

    package func add(
        _ reply: RecordsReply, key: Text, requestDigest: Bytes, of user: Text, expiresAt: Int64, writing written: Home
    ) throws {
        try connection.run(
            Self.insertion, written.home(forRowOf: user), user, key, requestDigest, expiresAt,
            try reply.withoutContents.wire)
        connection.memory(Self.outcomes)?[Key(key, of: user, writing: written)] = nil
    }

    /// For a batch that is saved in several transactions, each of which adds to its outcome.
    package func replace(
        _ reply: RecordsReply, key: Text, requestDigest: Bytes, of user: Text, expiresAt: Int64, writing written: Home
    ) throws {
        try connection.run(
            "DELETE FROM idempotent_writes WHERE home = $1 AND member = $2 AND key = $3", written.home(forRowOf: user),
            user, key)
        try add(reply, key: key, requestDigest: requestDigest, of: user, expiresAt: expiresAt, writing: written)
    }

    package func findLatest(in queue: Text, of user: Text, writing written: Home) throws -> Outcome? {
        try find(Self.key(of: queue), of: user, writing: written)
    }

    /// The queues that have been idle longest make way, once the user has more than `keeping`.
    package func setLatest(
        _ reply: RecordsReply, in queue: Text, requestDigest: Bytes, of user: Text, expiresAt: Int64,
        keeping: (count: Int, bytes: Int64), writing written: Home
    ) throws {
        let (home, key, outcome) = (written.home(forRowOf: user), Self.key(of: queue), try reply.withoutContents.wire)
        let known = connection.memory(Self.outcomes)?[Key(key, of: user, writing: written)]
        let isKnown =
            try known.map { !$0.isEmpty }
            ?? connection.exists(
                "SELECT 1 FROM idempotent_writes WHERE home = $1 AND member = $2 AND key = $3", home, user, key)
        // The count alone bounds the small ones, which spares the usual write this search.
        if !isKnown || outcome.count > Self.smallOutcome {
            let others = try connection.all(
                """
                SELECT key, CAST(length(records_reply) AS BIGINT) FROM idempotent_writes
                WHERE home = $1 AND member = $2 AND key > $3 AND key < $4 AND key <> $5 ORDER BY expires_at DESC
                """, home, user, Text("\u{0A}"), Text("\u{0B}"), key
            ) { (key: $0.text(0), bytes: $0.integer(1)) }
            var bytes = Int64(outcome.count)
            for (index, other) in others.enumerated() {
                bytes += other.bytes
                guard index + 1 >= keeping.count || bytes > keeping.bytes else { continue }
                try connection.run(
                    "DELETE FROM idempotent_writes WHERE home = $1 AND member = $2 AND key = $3", home, user, other.key)
            }
        }
        try connection.run(Self.upsert, home, user, key, requestDigest, expiresAt, outcome)
        connection.memory(Self.outcomes)?[Key(key, of: user, writing: written)] = nil
    }

    static func key(of queue: Text) -> Text { Text("\n" + queue.string) }

    /// Returns how many it removed, which is less than `limit` only if none is left.
    package func removeSome(of user: Text, tenant: Int64, limit: Int) throws -> Int {
        try [Home(of: user, tenant: tenant), .public(of: tenant)].reduce(0) { removed, home in
            try removed
                + connection.change(
                    """
                    DELETE FROM idempotent_writes WHERE home = $1 AND member = $2
                    AND key IN (SELECT key FROM idempotent_writes WHERE home = $1 AND member = $2 LIMIT $3)
                    """, home, user, limit - removed)
        }
    }

    package func removeAll(in tenant: Int64) throws {
        try connection.run(
            "DELETE FROM idempotent_writes WHERE home BETWEEN $1 AND $2", Home.public(of: tenant), Home.last(of: tenant)
        )
    }

    /// Returns how many it removed.
    package func removeExpired(at now: Int64, limit: Int) throws -> Int {
        try connection.removeExpired(from: Self.definition, by: "expires_at", before: now, limit: limit)
    }
}

extension SQLConnection {
    package var idempotentWrites: IdempotentWriteTable { IdempotentWriteTable(connection: self) }
}
