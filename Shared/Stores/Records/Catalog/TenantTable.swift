import VirgaDomain
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Each environment of each container, with its settings and schema.
///
/// `stamp` takes a new random value whenever the schema, the indexes or the settings change, which is how every process
/// knows to read its `Catalog` again.
package struct TenantTable {
    package static let definition = TableDefinition(
        "tenants",
        columns: [
            .id, .text("container"), .text("environment"), .integer("is_strict"), .integer("stamp"),
            .integer("incarnation"), .blob("schema"),
        ], key: ["id"], indexes: [.unique("tenants_by_name", "container, environment")])

    let connection: SQLConnection

    package struct Summary: Sendable {
        package let id: Int64
        package let tenant: Tenant
        package let isStrict: Bool
    }

    struct Row {
        let id: Int64
        let isStrict: Bool
        let stamp: Int64
        let incarnation: Int64
        let schema: Schema
    }

    /// A deleted container's tenants are renamed with this until their rows have gone. It sorts after every ID.
    static let deletedPrefix = "~"

    func find(_ tenant: Tenant) throws -> Row? {
        try connection.first(
            "SELECT id, is_strict, stamp, incarnation, schema FROM tenants WHERE container = $1 AND environment = $2",
            tenant.container, tenant.environment.rawValue
        ) {
            Row(
                id: $0.integer(0), isStrict: $0.bool(1), stamp: $0.integer(2), incarnation: $0.integer(3),
                schema: try Schema(wire: $0.bytes(4)))
        }
    }

    func find(id: Int64) throws -> Summary? {
        try connection.first(
            "SELECT id, container, environment, is_strict FROM tenants WHERE id = $1", id, read: Self.summary)
    }

    /// False once its container has been deleted.
    func isInUse(_ id: Int64) throws -> Bool {
        try connection.exists("SELECT 1 FROM tenants WHERE id = $1 AND container < $2", id, Self.deletedPrefix)
    }

    private static let stamps = Memory<Int64, Int64>.Kind(of: definition)
    private static let stampByID: SQL = "SELECT stamp FROM tenants WHERE id = $1"

    /// A write must hold the tenant's catalog.
    func stamp(of id: Int64) throws -> Int64 {
        let stamps = connection.memory(Self.stamps)
        let stamp =
            try stamps?[id]
            ?? connection.remembered(id, from: Self.definition) { try connection.integer(Self.stampByID, id) }
        stamps?[id] = stamp
        return stamp
    }

    func readStampAhead(of id: Int64, _ ahead: ReadAhead) throws {
        try ahead.all(Self.stampByID, id) { connection.memory(Self.stamps)?[id] = $0.integer(0) }
    }

    /// As the worker that has this home sees it.
    func stamp(seenFrom home: Home) throws -> Int64 {
        try connection.integer(
            "SELECT t.stamp FROM homes h CROSS JOIN tenants t WHERE h.home = $1 AND t.id = $2", home, home.tenant)
    }

    /// Those that have not been deleted, by container and environment.
    package func all() throws -> [Summary] {
        try connection.all(
            "SELECT id, container, environment, is_strict FROM tenants WHERE container < $1 ORDER BY container, environment",
            Self.deletedPrefix, read: Self.summary)
    }

    package func ids(of container: String) throws -> [Int64] {
        try connection.all("SELECT id FROM tenants WHERE container = $1", container) { $0.integer(0) }
    }

    /// It has no record types yet.
    package func add(_ tenant: Tenant) throws -> Int64 {
        try connection.insert(
            "INSERT INTO tenants (container, environment, is_strict, stamp, incarnation, schema) VALUES ($1, $2, 0, $3, $4, $5)",
            tenant.container, tenant.environment.rawValue, Random.integer(), Random.integer(), Schema(types: []).wire)
    }

    /// Follow it with `restamp`, once the indexes suit the schema.
    package func setSchema(_ schema: Schema, of id: Int64) throws {
        try connection.run("UPDATE tenants SET schema = $2 WHERE id = $1", id, schema.wire)
    }

    package func setStrict(_ isStrict: Bool, of container: String) throws {
        try connection.run(
            "UPDATE tenants SET is_strict = $2, stamp = $3 WHERE container = $1", container, isStrict, Random.integer())
    }

    /// Expires the tokens of the tenant's database feeds.
    package func renewIncarnation(of id: Int64) throws {
        try connection.run(
            "UPDATE tenants SET incarnation = $2, stamp = $3 WHERE id = $1", id, Random.integer(), Random.integer())
    }

    package func restamp(_ id: Int64) throws {
        try connection.run("UPDATE tenants SET stamp = $2 WHERE id = $1", id, Random.integer())
    }

    /// On PostgreSQL. Every request begins by reading this table, so none holds another while this transaction runs.
    package func keepEveryoneOut() throws { try connection.runScript("LOCK TABLE tenants") }

    package func restampAll() throws { try connection.run("UPDATE tenants SET stamp = $1", Random.integer()) }

    /// Frees the container's ID. One that is made under it gets new tenants, so the rows that are left cannot be reached.
    package func markDeleted(_ id: Int64) throws {
        try connection.run(
            "UPDATE tenants SET container = $2, stamp = $3 WHERE id = $1", id, Self.deletedPrefix + String(id),
            Random.integer())
    }

    package func firstDeleted() throws -> Summary? {
        try connection.first(
            "SELECT id, container, environment, is_strict FROM tenants WHERE container > $1 LIMIT 1",
            Self.deletedPrefix, read: Self.summary)
    }

    /// Deletes some of a tenant's rows from the other tables, and its own row once they have none.
    package func eraseSlice(of id: Int64) throws {
        // The outbox's rows are in no tenant's home.
        guard try !connection.outbox.eraseSlice(of: id) else { return }
        let hasMore = try StoreFormat.records.eraseSlice(
            of: ["tenant": (id, id), "home": (Home.public(of: id), Home.last(of: id))], in: connection)
        if !hasMore { try connection.run("DELETE FROM tenants WHERE id = $1", id) }
    }

    private static func summary(_ row: SQLRow) -> Summary {
        let tenant = Tenant(container: row.string(1), environment: Environment(rawValue: row.string(2)) ?? .production)
        return Summary(id: row.integer(0), tenant: tenant, isStrict: row.bool(3))
    }
}

extension SQLConnection {
    package var tenants: TenantTable { TenantTable(connection: self) }
}
