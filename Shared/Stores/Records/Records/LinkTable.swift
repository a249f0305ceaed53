import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

/// The references that act when their target is deleted or shared, listed by target. `kind` is a `LinkKind`.
package struct LinkTable {
    package static let definition = TableDefinition(
        "links", columns: [.integer("home"), .integer("zone"), .blob("target"), .integer("kind"), .integer("source")],
        key: ["home", "zone", "target", "kind", "source"],
        indexes: [.index("validating_links", "home, zone, target", where: "kind = 2")])

    private static let insertion = RowWrite(
        "INSERT INTO links (home, zone, target, kind, source) VALUES ($1, $2, $3, $4, $5)", of: definition,
        binding: ["home", "zone", "target", "kind", "source"], keyCount: 5)
    private static let deletion = RowWrite(
        "DELETE FROM links WHERE home = $1 AND zone = $2 AND target = $3 AND kind = $4 AND source = $5", of: definition,
        binding: ["home", "zone", "target", "kind", "source"], keyCount: 5)

    let connection: SQLConnection

    package func add(_ link: Link, from source: Int64, in zone: ZoneKey) throws {
        try connection.run(Self.insertion, zone.home, zone.id, link.target, link.kind.rawValue, source)
    }

    package func remove(_ link: Link, from source: Int64, in zone: ZoneKey) throws {
        try connection.run(Self.deletion, zone.home, zone.id, link.target, link.kind.rawValue, source)
    }

    package func contains(_ link: Link, from source: Int64, in zone: ZoneKey) throws -> Bool {
        try connection.exists(
            "SELECT 1 FROM links WHERE home = $1 AND zone = $2 AND target = $3 AND kind = $4 AND source = $5",
            zone.home, zone.id, link.target, link.kind.rawValue, source)
    }

    /// The records that hold this link, oldest first.
    package func sources(of link: Link, after source: Int64 = 0, in zone: ZoneKey, limit: Int = .max) throws -> [Int64]
    {
        try connection.all(
            """
            SELECT source FROM links WHERE home = $1 AND zone = $2 AND target = $3 AND kind = $4 AND source > $5
            ORDER BY source LIMIT $6
            """, zone.home, zone.id, link.target, link.kind.rawValue, source, limit
        ) { $0.integer(0) }
    }

    package func newestSource(of link: Link, in zone: ZoneKey) throws -> Int64? {
        try connection.first(
            "SELECT source FROM links WHERE home = $1 AND zone = $2 AND target = $3 AND kind = $4 ORDER BY source DESC LIMIT 1",
            zone.home, zone.id, link.target, link.kind.rawValue
        ) { $0.integer(0) }
    }

    /// The names that `VALIDATE` references point to, or `nil` if there are more than `limit`. It steps from one to the
    /// next, since each may have any number of references.
    package func validatedTargets(in zone: ZoneKey, limit: Int) throws -> [Text]? {
        let select = SQL(
            sqlite: """
                SELECT target FROM links INDEXED BY validating_links
                WHERE home = $1 AND zone = $2 AND kind = 2 AND target > $3 ORDER BY target LIMIT 1
                """,
            postgres:
                "SELECT target FROM links WHERE home = $1 AND zone = $2 AND kind = 2 AND target > $3 ORDER BY target LIMIT 1"
        )
        var targets: [Text] = []
        while let next = try connection.first(
            select, zone.home, zone.id, targets.last ?? Text(""), read: { $0.text(0) })
        {
            guard targets.count < limit else { return nil }
            targets.append(next)
        }
        return targets
    }

    /// What some of the records that hold this link are.
    package func describeSources(of link: Link, in zone: ZoneKey, limit: Int) throws -> [(
        name: Text, type: String, share: Text?
    )] {
        try connection.all(
            """
            SELECT r.name, r.type, r.share FROM links l CROSS JOIN records r
            WHERE l.home = $1 AND l.zone = $2 AND l.target = $3 AND l.kind = $4 AND r.home = $1 AND r.id = l.source LIMIT $5
            """, zone.home, zone.id, link.target, link.kind.rawValue, limit
        ) { ($0.text(0), $0.string(1), $0.optionalText(2)) }
    }

    package func hasSource(of link: Link, in zone: ZoneKey) throws -> Bool {
        try !sources(of: link, in: zone, limit: 1).isEmpty
    }

    /// Whether some record that holds this link passes the test.
    package func hasSource(of link: Link, in zone: ZoneKey, where test: (Record) -> Bool) throws -> Bool {
        var isFound = false
        try connection.scan(
            """
            SELECT r.record, l.source FROM links l CROSS JOIN records r
            WHERE l.home = $1 AND l.zone = $2 AND l.target = $3 AND l.kind = $4 AND l.source > $5
                AND r.home = $1 AND r.id = l.source ORDER BY l.source
            """, zone.home, zone.id, link.target, link.kind.rawValue, 0, resumingAt: 5, with: { $0.integer(1) },
            while: { row in
                isFound = test(try Record(wire: row.bytes(0)))
                return !isFound
            })
        return isFound
    }

    package func count(in tenant: Int64) throws -> Int64 {
        try connection.integer(
            "SELECT count(*) FROM links WHERE home BETWEEN $1 AND $2", Home.public(of: tenant), Home.last(of: tenant))
    }

    /// The kind is `nil` in a damaged row.
    package func visitAll(
        in tenant: Int64, _ visit: (ZoneKey, _ target: Text, LinkKind?, _ source: Int64) throws -> Void
    ) throws {
        try connection.scan(
            "SELECT home, zone, target, kind, source FROM links WHERE home BETWEEN $1 AND $2", Home.public(of: tenant),
            Home.last(of: tenant)
        ) { row in
            try visit(row.zoneKey(0), row.text(2), LinkKind(rawValue: row.integer(3)), row.integer(4))
            return true
        }
    }
}

extension SQLConnection {
    package var links: LinkTable { LinkTable(connection: self) }
}
