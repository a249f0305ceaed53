import VirgaBasics
import VirgaDomain
import VirgaSQL

/// The rest of each long cascade in a default zone.
///
/// A row names a range of records, so those that are created under a re-created target are safe from it. One without
/// `last_record` names a single record, as format version 1 did.
package struct CascadeTable {
    package static let definition = TableDefinition(
        "cascade_queue",
        columns: [
            .id, .integer("home"), .integer("zone"), .integer("record"), .blob("target"), .blob("deleter").optional,
            .integer("deletion").optional, .integer("last_record").optional, .integer("deleted_at").optional,
        ],
        key: ["home", "id"], indexes: [.index("cascade_queue_by_zone", "home, zone, id")])

    let connection: SQLConnection

    /// The records from `first` to `last` that refer to `target` are to go because it did.
    package struct Item {
        fileprivate let id: Int64
        package let zone: ZoneKey
        package let first: Int64
        package let last: Int64
        package let target: Text
        /// Who began the cascade. In the public database only their own VALIDATE references hold it up.
        package let deleter: Text?
        /// What history knows the whole cascade by.
        package let deletion: Int64?
        package let deletedAt: Int64?
    }

    /// Queues the records that now hold the link. Returns false if there are none.
    package func addSources(of link: Link, deleter: Text?, deletion: Int64? = nil, at time: Int64, in zone: ZoneKey)
        throws -> Bool
    {
        guard let last = try connection.links.newestSource(of: link, in: zone) else { return false }
        try connection.run(
            """
            INSERT INTO cascade_queue (home, zone, record, target, deleter, deletion, last_record, deleted_at)
            VALUES ($1, $2, 0, $3, $4, $5, $6, $7)
            """, zone.home, zone.id, link.target, deleter, deletion, last, time)
        return true
    }

    /// Of any tenant.
    package func nextZone(after zone: ZoneKey) throws -> ZoneKey? {
        try connection.first(
            "SELECT home, zone FROM cascade_queue WHERE (home, zone) > ($1, $2) ORDER BY home, zone LIMIT 1", zone.home,
            zone.id
        ) { $0.zoneKey(0) }
    }

    package func oldest(in zone: ZoneKey) throws -> Item? {
        try connection.first(
            """
            SELECT id, record, coalesce(last_record, record), target, deleter, deletion, deleted_at FROM cascade_queue
            WHERE home = $1 AND zone = $2 ORDER BY id LIMIT 1
            """, zone.home, zone.id
        ) {
            Item(
                id: $0.integer(0), zone: zone, first: $0.integer(1), last: $0.integer(2), target: $0.text(3),
                deleter: $0.optionalText(4), deletion: $0.isNull(5) ? nil : $0.integer(5),
                deletedAt: $0.isNull(6) ? nil : $0.integer(6))
        }
    }

    /// Takes the records up to this one out of the item.
    package func advance(_ item: Item, past record: Int64) throws {
        guard record < item.last else {
            return try connection.run("DELETE FROM cascade_queue WHERE home = $1 AND id = $2", item.zone.home, item.id)
        }
        try connection.run(
            "UPDATE cascade_queue SET record = $3 WHERE home = $1 AND id = $2", item.zone.home, item.id, record + 1)
    }
}

extension SQLConnection {
    package var cascades: CascadeTable { CascadeTable(connection: self) }
}
