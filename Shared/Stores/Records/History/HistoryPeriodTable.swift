import VirgaSQL
import VirgaSystem

/// How long each type's history is kept, so that expiry reads no schema. A type that has lost its rule has 0 days, until
/// its history is gone.
package struct HistoryPeriodTable {
    package static let definition = TableDefinition(
        "history_periods", columns: [.integer("tenant"), .text("type"), .integer("days"), .integer("began_at")],
        key: ["tenant", "type"])

    let connection: SQLConnection

    /// A rule that comes back starts afresh, since what is left from before lacks the writes in between.
    package func set(days: Int, ofType type: String, tenant: Int64, now: Int64) throws {
        try connection.run(
            """
            INSERT INTO history_periods (tenant, type, days, began_at) VALUES ($1, $2, $3, $4)
            ON CONFLICT (tenant, type) DO UPDATE
            SET days = $3, began_at = CASE WHEN history_periods.days = 0 THEN $4 ELSE history_periods.began_at END
            """, tenant, type, days, now)
    }

    /// The time before which the type's entries have expired, or `nil` if it keeps none.
    package func start(ofType type: String, tenant: Int64, now: Int64) throws -> Int64? {
        try connection.first(
            "SELECT days, began_at FROM history_periods WHERE tenant = $1 AND type = $2 AND days > 0", tenant, type
        ) { max(now - $0.integer(0) * Clock.day, $0.integer(1)) }
    }

    /// A type of that tenant or a later one that has expired entries, or has lost its rule.
    package func firstDue(at now: Int64, from tenant: Int64 = 0) throws -> (tenant: Int64, type: String)? {
        func period(_ row: SQLRow) -> (Int64, String) { (row.integer(0), row.string(1)) }
        return try connection.first(
            "SELECT tenant, type FROM history_periods WHERE tenant >= $1 AND days = 0 LIMIT 1", tenant, read: period)
            ?? connection.first(
                """
                SELECT p.tenant, p.type FROM history_periods p CROSS JOIN history h
                WHERE p.tenant >= $3 AND (h.home >> 32) = +p.tenant AND h.type = p.type
                    AND h.written_at < CASE WHEN p.began_at > $1 - p.days * $2 THEN p.began_at ELSE $1 - p.days * $2 END
                LIMIT 1
                """, now, Clock.day, tenant, read: period)
    }

    package func remove(ofType type: String, tenant: Int64) throws {
        try connection.run("DELETE FROM history_periods WHERE tenant = $1 AND type = $2", tenant, type)
    }
}

extension SQLConnection {
    package var historyPeriods: HistoryPeriodTable { HistoryPeriodTable(connection: self) }
}
