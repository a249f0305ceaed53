import VirgaBasics
import VirgaSQL

/// Names one share: its zone, and its record's name there.
package struct ShareKey: Hashable, Sendable {
    package let name: Text
    package let zone: ZoneKey

    package init(_ name: Text, in zone: ZoneKey) { (self.name, self.zone) = (name, zone) }

    /// From a statement whose first columns are the zone's home, the zone and the share.
    init(row: SQLRow) { self.init(row.text(2), in: row.zoneKey(0)) }
}

/// The shares that each zone has, in its owner's home. A share itself is a record.
///
/// Every change here is made to `ShareLinkTable` too, which has the same shares by their links.
package struct ShareTable {
    package static let definition = TableDefinition(
        "shares", columns: [.integer("home"), .integer("zone"), .blob("name"), .blob("short_guid")],
        key: ["home", "zone", "name"])

    let connection: SQLConnection

    private static let presence = Memory<ShareKey, Bool>.Kind(of: definition)
    private static let byAddress = SQL(
        unsafeText: "SELECT 1 FROM shares WHERE home = $1 AND zone = \(ZoneTable.idAtAddress) AND name = $4")

    package func contains(_ share: ShareKey) throws -> Bool {
        if let known = connection.memory(Self.presence)?[share] { return known }
        return try connection.exists(
            "SELECT 1 FROM shares WHERE home = $1 AND zone = $2 AND name = $3", share.zone.home, share.zone.id,
            share.name)
    }

    /// Whether each of these zones, which have been read ahead, `contains` the share.
    func readAhead(_ name: Text, in zones: [ZoneTable.Address], _ ahead: ReadAhead) throws {
        try ahead.first(Self.byAddress, forEach: zones.map { $0.values + [name] }) { index, row in
            guard let zone = connection.zones.knownKey(at: zones[index]) else { return }
            connection.memory(Self.presence)?[ShareKey(name, in: zone)] = row != nil
        }
    }

    package func hasAny(in zone: ZoneKey) throws -> Bool {
        try connection.exists("SELECT 1 FROM shares WHERE home = $1 AND zone = $2 LIMIT 1", zone.home, zone.id)
    }

    package func names(in zone: ZoneKey, limit: Int) throws -> [Text] {
        try connection.all(
            "SELECT name FROM shares WHERE home = $1 AND zone = $2 ORDER BY name LIMIT $3", zone.home, zone.id, limit
        ) { $0.text(0) }
    }

    package func all(in tenant: Int64) throws -> [ShareKey] {
        try connection.all(
            "SELECT home, zone, name FROM shares WHERE home BETWEEN $1 AND $2", Home.public(of: tenant),
            Home.last(of: tenant), read: ShareKey.init)
    }

    /// The shares that the user owns or has joined, by zone and name, after the one with that zone and name.
    package func page(of user: Text, afterZone zone: Int64, name: Text, limit: Int, tenant: Int64) throws -> [ShareKey]
    {
        try connection.all(
            """
            SELECT * FROM (
                SELECT s.home, s.zone, s.name FROM shares s CROSS JOIN zones z
                WHERE s.home = $1 AND (s.zone, s.name) > ($3, $4) AND z.home = $1 AND z.id = s.zone AND z.owner = $2
                ORDER BY s.zone, s.name LIMIT $5) AS owned
            UNION ALL
            SELECT * FROM (
                SELECT zone_home, zone, share FROM share_access
                WHERE home = $1 AND member = $2 AND (zone, share) > ($3, $4) ORDER BY zone, share LIMIT $5) AS joined
            ORDER BY 2, 3 LIMIT $5
            """, Home(of: user, tenant: tenant), user, zone, name, limit, read: ShareKey.init)
    }

    package func add(_ share: ShareKey, shortGUID: Text) throws {
        try connection.run(
            "INSERT INTO shares (home, zone, name, short_guid) VALUES ($1, $2, $3, $4)", share.zone.home, share.zone.id,
            share.name, shortGUID)
        try connection.shareLinks.add(shortGUID, to: share)
    }

    package func remove(_ share: ShareKey) throws {
        let links = try connection.all(
            "DELETE FROM shares WHERE home = $1 AND zone = $2 AND name = $3 RETURNING short_guid", share.zone.home,
            share.zone.id, share.name
        ) { $0.text(0) }
        for link in links { try connection.shareLinks.remove(link, tenant: share.zone.home.tenant) }
    }

    package func removeAll(in tenant: Int64) throws {
        try connection.run(
            "DELETE FROM shares WHERE home BETWEEN $1 AND $2", Home.public(of: tenant), Home.last(of: tenant))
        try connection.shareLinks.removeAll(in: tenant)
    }
}

extension SQLConnection {
    package var shares: ShareTable { ShareTable(connection: self) }
}
