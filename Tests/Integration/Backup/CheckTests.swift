import Foundation
import Testing
import VirgaJSON

@Suite struct CheckTests {
    private struct Damage {
        let sql: String
        /// The kind and some words of a problem that it causes. `nil` if it is no damage.
        let finding: (kind: String, words: String)?
        /// Those that `sql` changes.
        let tables: [String]

        init(_ sql: String, finds kind: String? = nil, _ words: String = "") {
            self.sql = sql
            finding = kind.map { ($0, words) }
            tables = sql.matches(of: #/(?:DELETE FROM|UPDATE|INSERT INTO) (\w+)/#).map { String($0.1) }
        }
    }

    private let server: Server
    private let ann: Client

    init() async throws {
        let server = try await Server.withoutCitus()
        let app = Container(on: server)
        let ann = try await app.user("ann")
        (self.server, self.ann) = (server, ann)
        let kitchen = try await ann.addZone("Kitchen")
        let fields = """
            {"pin":{"value":"4711","type":"STRING","isEncrypted":true},"tags":{"value":["a","b","a"]},
             "photo":{"value":\(try await kitchen.upload(Data("tune".utf8)))},"label":{"value":"Rye"}}
            """
        try await kitchen.apply([saveJar("shelf"), saveJar("rye", under: "shelf", fields: fields)])
        // So that the learnt fields have indexes.
        for test in [filter("tags", "LIST_CONTAINS", #""a""#), filter("label", "EQUALS", #""Rye""#)] {
            _ = try await kitchen.explain(QueryText.of("Jar", test))
        }
        let bob = try await app.user("bob").inShared.addressing("Kitchen", of: ann)
        try await bob.accept(kitchen.share("shelf", with: participant(bob)))
    }

    private func run(_ sql: String, in store: String) async throws {
        guard let database = server.database else {
            let path = "\(server.folder)/\(store)/\(store).sqlite"
            return try await Program.run("sqlite3", "-bail", path, sql).requireSuccess()
        }
        try await database.run("SET search_path = virga_\(store); " + sql.replacing("AS BLOB", with: "AS BYTEA"))
    }

    private func expectFinding(
        _ finding: (kind: String, words: String)?, after cause: String, adding flags: [String] = []
    ) async throws {
        let ending = try await server.virga("check", "--json", adding: flags)
        let lines = try ending.output.split(separator: "\n").map { try JSON(text: String($0)) }
        let report: Comment = "\(cause): \(ending.output)\(ending.errors)"
        #expect(ending.status == (finding == nil ? 0 : 6), report)
        #expect(lines.last?["problems"] == .integer(Int64(lines.count - 1)), report)
        guard let finding else { return }
        let named = lines.contains {
            $0["kind"] == .string(finding.kind) && $0["reason"]?.string?.contains(finding.words) == true
        }
        #expect(named, report)
    }

    /// Two jars, a share, and two records for each user.
    @Test func aSoundInstallationPassesWhileItRuns() async throws {
        let ending = try await server.virga("check")
        expect(ending, exits: 0, saying: "Checked 7 records and 1 assets. Problems: none.")
        #expect(ending.errors.contains("Checking records: 7 of 7") && ending.errors.contains("Checking assets: 1 of 1"))

        try await ann.container.deploySchema()
        _ = try await server.admin("POST", "containers/\(ann.container.id)/reset").success()
        try await server.virga("check").requireSuccess()
    }

    @Test func eachKindOfDamageToRowsIsNamed() async throws {
        try await server.stop()
        let rye = "(SELECT id FROM records WHERE name = CAST('rye' AS BLOB))"
        let shelf = "(SELECT id FROM records WHERE name = CAST('shelf' AS BLOB))"
        let lastIndex = "(SELECT max(id) FROM indexes WHERE type = 'Jar')"
        let staleEntries = "UPDATE index_entries SET record = \(shelf) WHERE record = \(rye)"
        let cases = [
            Damage("DELETE FROM index_entries WHERE record = \(rye)", finds: "index", "'rye' in zone 'Kitchen'"),
            Damage(staleEntries, finds: "index", "entry that record 'shelf'"),
            Damage("DELETE FROM records WHERE id = \(rye)", finds: "index", "record that is gone"),
            Damage("DELETE FROM indexes WHERE id = \(lastIndex)", finds: "index", "belongs to no index"),
            Damage("UPDATE indexes SET state = 2 WHERE type = 'Jar'", finds: "index", "no index by creation"),
            Damage("UPDATE indexes SET state = 2 WHERE id = \(lastIndex)"),
            Damage("UPDATE indexes SET state = 0; DELETE FROM index_entries WHERE record = \(rye)"),
            Damage("UPDATE indexes SET state = 0; \(staleEntries)", finds: "index", "entry that record 'shelf'"),
            Damage("UPDATE zones SET is_deleted = 1; DELETE FROM index_entries WHERE record = \(rye)"),
            Damage("UPDATE tenants SET schema = CAST('~~~' AS BLOB)", finds: "index", "cannot be read"),
            Damage("DELETE FROM links", finds: "link", "lacks its link to 'shelf'"),
            Damage("INSERT INTO links SELECT home, zone, target, 1, source FROM links", finds: "link", "'rye'"),
            Damage("DELETE FROM blob_references", finds: "blobReference", "lacks its reference"),
            Damage(
                "INSERT INTO blob_references SELECT home, digest, \(shelf) FROM blob_references",
                finds: "blobReference", "'shelf'"),
            Damage("UPDATE storage_usage SET bytes = bytes + 1", finds: "storageUsage", ann.userRecordName),
            Damage("DELETE FROM storage_usage", finds: "storageUsage", "counted for 0"),
            Damage("UPDATE records SET record = CAST('~~~' AS BLOB) WHERE id = \(rye)", finds: "record", "decoded"),
            Damage("UPDATE records SET type = 'Pot' WHERE id = \(rye)", finds: "record", "filed under another"),
            Damage("DELETE FROM zones", finds: "record", "zone that does not exist"),
            Damage("DELETE FROM tenants", finds: "record", "7 records belong to no container"),
            Damage("DELETE FROM blobs", finds: "asset", "which the asset store lacks"),
        ]

        for damage in cases {
            let store = damage.tables == ["blobs"] ? "assets" : "records"
            let save = damage.tables.map { "CREATE TABLE old_\($0) AS SELECT * FROM \($0);" }
            let undo = damage.tables.map {
                "DELETE FROM \($0); INSERT INTO \($0) SELECT * FROM old_\($0); DROP TABLE old_\($0);"
            }
            try await run(save.joined() + damage.sql, in: store)
            try await expectFinding(damage.finding, after: damage.sql)
            try await run(undo.joined(), in: store)
        }
        try await expectFinding(nil, after: "undoing it all")
    }

    @Test func damageToAnObjectIsNamedWithARecordThatUsesIt() async throws {
        let object = try #require(await server.objects().first)
        for contents in ["tuna", "tunes", nil] {
            if let bucket = server.bucket {
                try await bucket.store.call(
                    contents == nil ? "DELETE" : "PUT", "/\(bucket.prefix)/\(object)", body: contents)
            } else if let contents {
                try Data(contents.utf8).write(to: URL(filePath: object))
            } else {
                try FileManager.default.removeItem(atPath: object)
            }
            let words = (contents == nil ? "is missing" : "does not match its checksum") + "; record 'rye' uses it"
            try await expectFinding(("asset", words), after: contents ?? "removal")
        }
    }

    @Test func wrongOrMissingKeysAreNamed() async throws {
        let keys = Scratch.newPath()
        try await expectFinding(("keys", "signing key is missing"), after: "no keys", adding: ["--secrets", keys])
        try await Program.run(Program.virga, "secrets", "create", "--secrets", keys).requireSuccess()
        try await expectFinding(("keys", "lacks a key"), after: "other keys", adding: ["--secrets", keys])
    }

    @Test(.enabled(if: !Server.usesPostgres)) func damageToSQLitesOwnPagesIsNamed() async throws {
        try await server.stop()
        try await run(
            """
            PRAGMA writable_schema = ON;
            UPDATE sqlite_schema SET sql = replace(sql, '(check_at)', '(size)') WHERE name = 'blobs_by_check'
            """, in: "assets")
        try await expectFinding(("database", "blobs_by_check"), after: "a false index")

        try await run("PRAGMA wal_checkpoint(TRUNCATE)", in: "records")
        let file = try FileHandle(forWritingTo: URL(filePath: server.folder + "/records/records.sqlite"))
        try file.write(contentsOf: Data(repeating: 0x55, count: 8192))
        try await expectFinding(("database", "not a database"), after: "overwriting the start")
    }
}
