import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

/// The rest of each long undelete.
package struct RevivalTable {
    package static let definition = TableDefinition(
        "revival_queue",
        columns: [.id, .integer("home"), .integer("zone"), .integer("deletion"), .integer("cursor"), .blob("caller")],
        key: ["home", "id"], indexes: [.index("revival_queue_by_zone", "home, zone, id")])

    let connection: SQLConnection

    /// The entries of `deletion` after `cursor` are to come back, as far as `caller` still reaches their zone.
    package struct Job {
        fileprivate let id: Int64
        package let zone: ZoneKey
        package let deletion: Int64
        package let cursor: Int64
        package let caller: Caller
    }

    package func add(deletion: Int64, after cursor: Int64, for caller: Caller, in zone: ZoneKey) throws {
        try connection.run(
            "INSERT INTO revival_queue (home, zone, deletion, cursor, caller) VALUES ($1, $2, $3, $4, $5)", zone.home,
            zone.id, deletion, cursor, caller.wire)
    }

    /// Of any tenant.
    package func nextZone(after zone: ZoneKey) throws -> ZoneKey? {
        try connection.first(
            "SELECT home, zone FROM revival_queue WHERE (home, zone) > ($1, $2) ORDER BY home, zone LIMIT 1", zone.home,
            zone.id
        ) { $0.zoneKey(0) }
    }

    package func oldest(in zone: ZoneKey) throws -> Job? {
        try connection.first(
            "SELECT id, home, zone, deletion, cursor, caller FROM revival_queue WHERE home = $1 AND zone = $2 ORDER BY id LIMIT 1",
            zone.home, zone.id, read: Self.job)
    }

    package func remove(_ job: Job) throws {
        try connection.run("DELETE FROM revival_queue WHERE home = $1 AND id = $2", job.zone.home, job.id)
    }

    private static func job(_ row: SQLRow) throws -> Job {
        Job(
            id: row.integer(0), zone: row.zoneKey(1), deletion: row.integer(3), cursor: row.integer(4),
            caller: try Caller(wire: row.bytes(5)))
    }
}

extension SQLConnection {
    package var revivals: RevivalTable { RevivalTable(connection: self) }
}
