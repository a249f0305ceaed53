import VirgaDomain
import VirgaSQL
import VirgaWire

/// `tapped_changes`: the last few minutes of events, of each tenant whose tap is open.
package struct TappedEventTable {
    static let definition = TableDefinition(
        "tapped_changes", columns: [.id, .text("tenant"), .integer("kept_at"), .blob("change")], key: ["tenant", "id"],
        indexes: [.inOrderOfID("tapped_changes_in_order"), .index("tapped_changes_by_tenant", "tenant, id")])

    let connection: SQLConnection

    /// The logs must be locked.
    package func add(_ event: CommittedEvent, at time: Int64) throws {
        try connection.startIDsAtClock(of: Self.definition)
        try connection.run(
            "INSERT INTO tapped_changes (tenant, kept_at, change) VALUES ($1, $2, $3)", event.tenant.storeKey, time,
            event.wire)
    }

    /// Returns a position after all so far, which no event will have. The logs must be locked.
    package func skipPosition() throws -> Int64 {
        try connection.startIDsAtClock(of: Self.definition)
        let position = try connection.lastID(of: Self.definition) + 1
        try connection.setLastID(position, of: Self.definition)
        return position
    }

    /// 0 if the tenant has none.
    package func lastPosition(in tenant: Tenant, through position: Int64 = .max) throws -> Int64 {
        try connection.integer(
            "SELECT max(id) FROM tapped_changes WHERE tenant = $1 AND id <= $2", tenant.storeKey, position)
    }

    /// Oldest first. A page ends with the event that brings it to `bytes`, or at a thousand events.
    package func page(of tenant: Tenant, after position: Int64, bytes: Int) throws -> [(
        position: Int64, event: CommittedEvent
    )] {
        var page: [(position: Int64, event: CommittedEvent)] = []
        var size = 0
        try connection.scan(
            "SELECT id, change FROM tapped_changes WHERE tenant = $1 AND id > $2 ORDER BY id LIMIT 1000",
            tenant.storeKey, position
        ) { row in
            let encoded = row.bytes(1)
            page.append((row.integer(0), try CommittedEvent(wire: encoded)))
            size += encoded.count
            return size < bytes
        }
        return page
    }

    /// Of every tenant, and no more than a page's bytes.
    package func oldest(limit: Int) throws -> [(position: Int64, tenant: Tenant, keptAt: Int64)] {
        var room = Int64(Limits.pageBytes)
        return try connection.all(
            "SELECT id, tenant, kept_at, length(change) FROM tapped_changes ORDER BY id LIMIT $1", limit
        ) { row -> (position: Int64, tenant: Tenant, keptAt: Int64)? in
            guard room > 0 else { return nil }
            room -= row.integer(3)
            return (row.integer(0), try row.tenant(1), row.integer(2))
        }.compactMap { $0 }
    }

    package func remove(in tenant: Tenant, through position: Int64) throws {
        try connection.run("DELETE FROM tapped_changes WHERE tenant = $1 AND id <= $2", tenant.storeKey, position)
    }

    func removeAll(andContinueAfter position: Int64) throws {
        try connection.run("DELETE FROM tapped_changes")
        try connection.setLastID(position, of: Self.definition)
    }
}

extension SQLConnection {
    package var tappedEvents: TappedEventTable { TappedEventTable(connection: self) }
}
