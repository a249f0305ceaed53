import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

/// A part of a write that grows with its zone. It can no longer be refused, and goes on from its cursor.
package struct ZoneJob: Sendable {
    /// A zone's jobs are done in this order. So a cascade finds each record under the share that it had, and a feed is
    /// mended when its records are in place. The raw values are stored.
    package enum Kind: Int64, Sendable {
        /// Delete the records with a `DELETE_SELF` reference to `name`, for the deleter `member`.
        case cascade = 1
        /// Put the children of `name` under its share.
        case move
        /// Take every record out of the share `name`, which has ended.
        case release
        /// Put every record under the share of the whole zone.
        case enclose
        /// Move the records of the share `name` to `destination`.
        case departure
        /// Delete from the feed of `member` what they no longer see.
        case hide
        /// Add the records of the share `name` to the feed of `member`.
        case show
        /// Holds a departure's destination until that is done.
        case arrival
        /// In the public zone after a reset: give each user their default zone and `Users` records again.
        case reset

        package var backlog: Zone.Backlog { self == .hide || self == .show ? .feeds : .records }
    }

    package let kind: Kind
    package let name: Text
    package let member: Text?
    /// What history knows a whole cascade by.
    package var deletion: Int64 = 0
    package var destination: ZoneKey?
    package var afterRow: Int64 = 0
    package var afterName: Text = ""

    package init(_ kind: Kind, _ name: Text = "", for member: Text? = nil) {
        (self.kind, self.name, self.member) = (kind, name, member)
    }
}

/// The jobs that writes have left unfinished. `Zone.backlog` says whether a zone has any.
package struct ZoneJobTable {
    package static let definition = TableDefinition(
        "zone_jobs",
        columns: [
            .id, .integer("home"), .integer("zone"), .integer("kind"), .blob("name"), .blob("member").optional,
            .integer("deletion"), .integer("destination_home").optional, .integer("destination_zone").optional,
            .integer("after_row"), .blob("after_name"), .blob("origin"),
        ], key: ["home", "id"],
        indexes: [
            .index("zone_jobs_in_order", "home, zone, kind, id"),
            .index("zone_jobs_by_member", "home, zone, member, kind"),
        ])

    let connection: SQLConnection

    package struct Stored {
        fileprivate let id: Int64
        package let job: ZoneJob
        package let origin: JobOrigin
    }

    /// A job for a feed replaces an earlier one that it repeats, so joining and leaving cannot pile them up.
    package func add(_ job: ZoneJob, from origin: JobOrigin, in zone: ZoneKey) throws {
        if job.kind.backlog == .feeds {
            try connection.run(
                "DELETE FROM zone_jobs WHERE home = $1 AND zone = $2 AND member = $3 AND kind = $4 AND name = $5",
                zone.home, zone.id, job.member, job.kind.rawValue, job.name)
        }
        try connection.run(
            """
            INSERT INTO zone_jobs (
                home, zone, kind, name, member, deletion, destination_home, destination_zone, after_row, after_name, origin)
            VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
            """, zone.home, zone.id, job.kind.rawValue, job.name, job.member, job.deletion,
            job.destination?.home.number, job.destination?.id, job.afterRow, job.afterName, origin.wire)
    }

    /// The next zone, of any tenant, with a job that can be done.
    package func nextZone(after zone: ZoneKey) throws -> ZoneKey? {
        try connection.first(
            "SELECT home, zone FROM zone_jobs WHERE (home, zone) > ($1, $2) AND kind <> $3 ORDER BY home, zone LIMIT 1",
            zone.home, zone.id, ZoneJob.Kind.arrival.rawValue
        ) { $0.zoneKey(0) }
    }

    package func first(in zone: ZoneKey) throws -> Stored? {
        try connection.first(
            """
            SELECT id, kind, name, member, deletion, destination_home, destination_zone, after_row, after_name, origin
            FROM zone_jobs WHERE home = $1 AND zone = $2 ORDER BY kind, id LIMIT 1
            """, zone.home, zone.id
        ) { row in
            guard let kind = ZoneJob.Kind(rawValue: row.integer(1)) else { throw VirgaError.serverFault }
            var job = ZoneJob(kind, row.text(2), for: row.optionalText(3))
            (job.deletion, job.destination) = (row.integer(4), row.isNull(5) ? nil : row.zoneKey(5))
            (job.afterRow, job.afterName) = (row.integer(7), row.text(8))
            return Stored(id: row.integer(0), job: job, origin: try JobOrigin(wire: row.bytes(9)))
        }
    }

    /// Keeps the job with the cursor of `rest`, or without one removes it.
    package func replace(_ stored: Stored, with rest: ZoneJob?, in zone: ZoneKey) throws {
        guard let rest else {
            return try connection.run("DELETE FROM zone_jobs WHERE home = $1 AND id = $2", zone.home, stored.id)
        }
        try connection.run(
            "UPDATE zone_jobs SET after_row = $3, after_name = $4 WHERE home = $1 AND id = $2", zone.home, stored.id,
            rest.afterRow, rest.afterName)
    }

    package func has(_ kind: ZoneJob.Kind, in zone: ZoneKey) throws -> Bool {
        try connection.exists(
            "SELECT 1 FROM zone_jobs WHERE home = $1 AND zone = $2 AND kind = $3 LIMIT 1", zone.home, zone.id,
            kind.rawValue)
    }

    /// Whether the participant's feed of the zone is still being written.
    package func hasAny(for member: Text, in zone: ZoneKey) throws -> Bool {
        try connection.exists(
            "SELECT 1 FROM zone_jobs WHERE home = $1 AND zone = $2 AND member = $3 LIMIT 1", zone.home, zone.id, member)
    }

    /// What the zone's jobs hold up.
    package func backlog(of zone: ZoneKey) throws -> Zone.Backlog {
        try has(.arrival, in: zone) ? .records : first(in: zone)?.job.kind.backlog ?? .nothing
    }

    package func removeArrival(in zone: ZoneKey) throws {
        try connection.run(
            "DELETE FROM zone_jobs WHERE home = $1 AND zone = $2 AND kind = $3", zone.home, zone.id,
            ZoneJob.Kind.arrival.rawValue)
    }

    /// Returns how many it removed.
    package func removeSome(in zone: ZoneKey, limit: Int) throws -> Int {
        try connection.change(
            "DELETE FROM zone_jobs WHERE home = $1 AND id IN (SELECT id FROM zone_jobs WHERE home = $1 AND zone = $2 LIMIT $3)",
            zone.home, zone.id, limit)
    }
}

extension SQLConnection {
    package var zoneJobs: ZoneJobTable { ZoneJobTable(connection: self) }
}
