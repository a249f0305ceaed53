import VirgaBasics
import VirgaSQL

/// The shares that each user has accepted, in their own home. `ParticipantTable` makes every change to it.
package struct ShareAccessTable {
    package static let definition = TableDefinition(
        "share_access",
        columns: [
            .integer("home"), .blob("member"), .integer("zone"), .blob("share"), .integer("zone_home"),
            .integer("can_write"),
        ],
        key: ["home", "member", "zone", "share"])

    let connection: SQLConnection

    /// By zone, oldest first.
    package func shares(acceptedBy user: Text, tenant: Int64, limit: Int = .max) throws -> [ShareKey] {
        try connection.all(
            "SELECT zone_home, zone, share FROM share_access WHERE home = $1 AND member = $2 ORDER BY zone LIMIT $3",
            Home(of: user, tenant: tenant), user, limit, read: ShareKey.init)
    }

    /// Oldest first.
    package func zones(sharedWith user: Text, tenant: Int64) throws -> [ZoneKey] {
        try connection.all(
            "SELECT DISTINCT zone_home, zone FROM share_access WHERE home = $1 AND member = $2 ORDER BY zone",
            Home(of: user, tenant: tenant), user
        ) { $0.zoneKey(0) }
    }

    /// The user's shares in the zone, and whether each lets them write.
    package func shares(acceptedBy user: Text, in zone: ZoneKey) throws -> [Text: Bool] {
        let shares = try connection.all(
            "SELECT share, can_write FROM share_access WHERE home = $1 AND member = $2 AND zone = $3",
            Home(of: user, tenant: zone.home.tenant), user, zone.id
        ) { ($0.text(0), $0.bool(1)) }
        return Dictionary(shares) { first, _ in first }
    }

    package func hasAny(for user: Text, in zone: ZoneKey) throws -> Bool {
        try connection.exists(
            "SELECT 1 FROM share_access WHERE home = $1 AND member = $2 AND zone = $3 LIMIT 1",
            Home(of: user, tenant: zone.home.tenant), user, zone.id)
    }

    func set(canWrite: Bool, of user: Text, to share: ShareKey) throws {
        try connection.run(
            """
            INSERT INTO share_access (home, member, zone, share, zone_home, can_write) VALUES ($1, $2, $3, $4, $5, $6)
            ON CONFLICT (home, member, zone, share) DO UPDATE SET can_write = $6 WHERE share_access.can_write <> $6
            """, Home(of: user, tenant: share.zone.home.tenant), user, share.zone.id, share.name, share.zone.home,
            canWrite)
    }

    func remove(of user: Text, to share: ShareKey) throws {
        try connection.run(
            "DELETE FROM share_access WHERE home = $1 AND member = $2 AND zone = $3 AND share = $4",
            Home(of: user, tenant: share.zone.home.tenant), user, share.zone.id, share.name)
    }

    func removeAll(in tenant: Int64) throws {
        try connection.run(
            "DELETE FROM share_access WHERE home BETWEEN $1 AND $2", Home.public(of: tenant), Home.last(of: tenant))
    }
}

extension SQLConnection {
    package var shareAccess: ShareAccessTable { ShareAccessTable(connection: self) }
}
