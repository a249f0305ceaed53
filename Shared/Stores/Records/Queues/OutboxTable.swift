import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Committed events, with a row for each consumer that wants one and has not acknowledged it. A row is in the part of the
/// home that its write changed, and its `home` is that part's stand-in.
///
/// A consumer's position is its oldest row, and not a number that is kept for it. On PostgreSQL a row can commit after
/// one with a higher `id`, and such a number would already have passed it.
package struct OutboxTable {
    package static let definition = TableDefinition(
        "outbox",
        columns: [
            .id, .integer("home"), .integer("part"), .integer("tenant"), .text("consumer"), .blob("event"),
            .blob("change"),
        ], key: ["home", "consumer", "tenant", "id"],
        // The condition always holds. A statement that leaves it out reads by the key, and so skips the other parts' rows.
        indexes: [.index("outbox_by_tenant", "consumer, tenant, id", where: "part >= 0")])

    /// Each row of such a statement is looked for among all of its events.
    private static let rowsPerDeletion = 100

    private static let insertion = RowWrite(
        "INSERT INTO outbox (home, part, tenant, consumer, event, change) VALUES ($1, $2, $3, $4, $5, $6)",
        of: definition, binding: ["home", "part", "tenant", "consumer", "event", "change"], keyCount: 0)

    let connection: SQLConnection

    /// What a write announces when it gives the consumer a row in the part.
    package static func topic(ofPart part: Int, for consumer: OutboxConsumer) -> Int {
        (OutboxConsumer.allCases.firstIndex(of: consumer) ?? 0) * OutboxParts.all.count + part
    }

    /// Writes nothing if no consumer wants the event. `catalog` must have been loaded in this transaction, so that no
    /// interest can be stated between the decision and the commit. A quiet event is only for those that mirror. A reminder
    /// tells of what happened long ago, so it need not come before the events of other homes.
    package func add(
        _ event: Event, in home: Home, of catalog: Catalog, isQuiet: Bool = false, isReminder: Bool = false,
        nowMicroseconds now: Int64
    ) throws {
        for consumer in catalog.interests.consumers(wanting: event) where consumer.mirrors || !isQuiet {
            let committed = CommittedEvent(
                id: Random.bytes(16), tenant: catalog.tenant, committedAt: now,
                event: consumer.mirrors ? event : event.withoutPreviousVersion)
            let (encoded, own) = (committed.wire, home.outboxPart)
            // SQLite's outbox has one reader, who takes all parts in one order.
            let isCopied = connection.dialect == .postgres && !isReminder && consumer.needsBeforeAllLater(event)
            for part in isCopied ? OutboxParts.all : own..<own + 1 {
                try connection.run(
                    Self.insertion,
                    Home.standIn(forOutboxPart: part), part, catalog.id, consumer.rawValue, committed.id, encoded)
                connection.announce(Self.topic(ofPart: part, for: consumer))
            }
        }
    }

    /// Whether more than `count` of the tenant's rows, in any part, are older than this position.
    package func has(moreThan count: Int, before position: Int64, of tenant: Int64, for consumer: OutboxConsumer) throws
        -> Bool
    {
        try connection.all(
            "SELECT id FROM outbox WHERE consumer = $1 AND id < $2 AND tenant = $3 AND part >= 0 LIMIT $4",
            consumer.rawValue,
            position, tenant, count + 1
        ) { _ in }.count > count
    }

    /// Of any consumer.
    package func oldest() throws -> CommittedEvent? {
        let first = try connection.first("SELECT min(id) FROM outbox") { $0.isNull(0) ? nil : $0.integer(0) }
        guard case let id?? = first else { return nil }
        return try connection.first("SELECT change FROM outbox WHERE id = $1 LIMIT 1", id) {
            try CommittedEvent(wire: $0.bytes(0))
        }
    }

    /// Of all consumers.
    package func count() throws -> Int64 { try connection.integer("SELECT count(*) FROM outbox") }

    /// Deletes exactly these events. A row between them may have committed since they were read, and a database that has
    /// lost its last commits gives their positions to other events. Copies of an event may go too, as one has had its effect.
    package func acknowledge(_ places: [OutboxPlace], for consumer: OutboxConsumer) throws {
        for (tenant, places) in Dictionary(grouping: places, by: \.tenantNumber) {
            for (part, places) in Dictionary(grouping: places, by: { connection.isDistributed ? $0.part : nil }) {
                for start in stride(from: 0, to: places.count, by: Self.rowsPerDeletion) {
                    try remove(places[start...].prefix(Self.rowsPerDeletion), of: tenant, in: part, for: consumer)
                }
            }
        }
    }

    /// Deletes some of a tenant's rows, and returns whether any may be left.
    func eraseSlice(of tenant: Int64) throws -> Bool {
        var (rows, bytes) = (500, Int64(4 << 20))
        for consumer in OutboxConsumer.allCases {
            var places: [OutboxPlace] = []
            _ = try connection.all(
                """
                SELECT part, id, event, length(change) FROM outbox WHERE consumer = $1 AND tenant = $2 AND part >= 0
                ORDER BY id LIMIT $3
                """, consumer.rawValue, tenant, rows
            ) { row in
                guard bytes > 0 else { return }
                (rows, bytes) = (rows - 1, bytes - row.integer(3))
                places.append(
                    OutboxPlace(
                        part: Int(row.integer(0)), position: row.integer(1), event: row.bytes(2), tenantNumber: tenant))
            }
            try acknowledge(places, for: consumer)
        }
        return rows == 0 || bytes <= 0
    }

    private func remove(
        _ places: ArraySlice<OutboxPlace>, of tenant: Int64, in part: Int?, for consumer: OutboxConsumer
    )
        throws
    {
        let (first, last) = (places.map(\.position).min(), places.map(\.position).max())
        let events = Bytes(places.flatMap(\.event))
        if let part {
            return try connection.run(
                """
                DELETE FROM outbox
                WHERE home = $1 AND consumer = $2 AND tenant = $3 AND id BETWEEN $4 AND $5 AND position(event IN $6) > 0
                """, Home.standIn(forOutboxPart: part), consumer.rawValue, tenant, first, last, events)
        }
        let delete = SQL(
            sqlite: """
                DELETE FROM outbox
                WHERE consumer = $1 AND tenant = $2 AND id BETWEEN $3 AND $4 AND part >= 0 AND instr($5, event) > 0
                """,
            postgres: """
                DELETE FROM outbox
                WHERE consumer = $1 AND tenant = $2 AND id BETWEEN $3 AND $4 AND part >= 0 AND position(event IN $5) > 0
                """)
        try connection.run(delete, consumer.rawValue, tenant, first, last, events)
    }
}

extension SQLConnection {
    package var outbox: OutboxTable { OutboxTable(connection: self) }
}
