import VirgaModel
import VirgaSystem

/// A store's tables, as ordered migrations. Its version is the number of them that have run.
///
/// A released migration never changes: a later one is added after it.
package struct StoreFormat: Sendable {
    package typealias Migration = @Sendable (SQLConnection) throws -> Void

    private let name: String
    private let migrations: [Migration]
    private let isLarge: Bool

    /// Each connection to a large store caches up to 32 MiB of it, and to any other 2 MiB.
    package init(name: String, isLarge: Bool = false, migrations: [Migration]) {
        self.name = name
        self.isLarge = isLarge
        self.migrations = migrations
    }

    func configure(_ connection: SQLConnection) throws {
        try connection.runScript("PRAGMA temp_store = MEMORY")
        try connection.runScript(isLarge ? "PRAGMA cache_size = -32768" : "PRAGMA cache_size = -2048")
    }

    func migrate(_ connection: SQLConnection) throws {
        try connection.runScript("BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS format (version INTEGER NOT NULL)")
        let version = try version(in: connection)
        for migration in migrations.dropFirst(version) { try migration(connection) }
        if version < migrations.count {
            try connection.run("DELETE FROM format")
            try connection.run("INSERT INTO format (version) VALUES (?1)", migrations.count)
        }
        try connection.run("COMMIT")
    }

    /// For a reader, which must wait for the store's writer to create or migrate it.
    func requireCurrent(_ connection: SQLConnection) throws {
        guard try connection.exists("SELECT 1 FROM sqlite_schema WHERE name = 'format'"),
            try version(in: connection) == migrations.count
        else { throw notReady }
    }

    var notReady: VirgaError { VirgaError(.tryAgainLater, "The \(name) is not ready yet") }

    private func version(in connection: SQLConnection) throws -> Int {
        let version = Int(try connection.integer("SELECT version FROM format"))
        guard (0...migrations.count).contains(version) else {
            throw UsageError(
                "the \(name) has format version \(version), and this Virga knows only up to \(migrations.count)")
        }
        return version
    }
}
