import Foundation
import Testing
import VirgaJSON

/// Backups of what is in PostgreSQL or a bucket.
@Suite(.inPostgresPass) struct OutsideStorageBackupTests {
    /// A dump, and copies of the bucket and the keys, made as docs/backup.md says.
    private struct Dump {
        let file = Scratch.newPath()
        let keys = Scratch.newPath()
        let bucket: Bucket

        init(of server: Server) async throws {
            let (database, source) = (try #require(server.database), try #require(server.bucket))
            bucket = source.store.newBucket()
            let script = """
                \(Postgres.programs)pg_dump --format=custom --file=\(file) '\(database.url)' &&
                cp -a \(server.folder)/secrets \(keys) && echo dumped &&
                timeout 120 sh -c 'until [ -e \(file).copied ]; do sleep 0.05; done'
                """
            let hold = try await Program(server.command(["assets", "hold", script]))
            try await waitUntil("the dump is made") { hold.output.contains("dumped") || hold.hasEnded }
            for key in try await source.objects() {
                let text = try await source.store.call("GET", "/\(source.prefix)/\(key)")
                try await source.store.call("PUT", "/\(bucket.prefix)/\(key)", body: text)
            }
            try Data().write(to: URL(filePath: file + ".copied"))
            try await hold.ending().requireSuccess()
        }

        func restore(over server: Server) async throws {
            try await server.stop(with: SIGKILL)
            try FileManager.default.removeItem(atPath: server.folder)
            let url = try await Postgres.shared.newDatabase().url
            let restore = [
                Postgres.programs + "pg_restore", "--single-transaction", "--no-owner", "--dbname", url, file,
            ]
            expect(try await server.virga("renew", adding: ["--database-url", url]), exits: 1, saying: "no records")
            try await Program(restore).ending().requireSuccess()
            try FileManager.default.createDirectory(atPath: server.folder, withIntermediateDirectories: true)
            try FileManager.default.copyItem(atPath: keys, toPath: server.folder + "/secrets")
            try await server.virga("check", adding: ["--database-url", url] + bucket.flags).requireSuccess()
            try await server.virga("renew", "--keep-sessions", adding: ["--database-url", url]).requireSuccess()
            try await server.start(adding: ["--database-url", url] + bucket.flags)
        }
    }

    @Test func aDumpUnderLoadHasEveryAcknowledgedWriteAndPassesTheCheck() async throws {
        let server = try await Server.withoutCitus()
        let load = try await WriteLoad(on: server)
        var dump: Dump?
        let acknowledged = try await load.run {
            dump = try await Dump(of: server)
            try await server.virga("check").requireSuccess()
        }

        try await #require(dump).restore(over: server)
        try await load.expectRestored(acknowledged)
    }

    @Test func whatClientsHoldFromBeforeARenewalIsRefused() async throws {
        let server = try await Server.withoutCitus()
        var dump: Dump?
        let past = try await LostPast(on: server) { dump = try await Dump(of: server) }

        try await #require(dump).restore(over: server)
        try await past.expectWithdrawn()
    }

    @Test func aHoldKeepsObjectsUntilItIsLostAndThenFails() async throws {
        let server = try await Server()
        let (ann, done) = (try await Container(on: server).user("ann"), Scratch.newPath())
        _ = try await ann.store(Data("tune".utf8))
        let script = "echo held; timeout 120 sh -c 'until [ -e \(done) ]; do sleep 0.05; done'"
        let hold = try await Program(server.command(["assets", "hold", script]))
        try await waitUntil("the hold has begun") { hold.output.contains("held") || hold.hasEnded }

        _ = try await ann.store(Data("tune".utf8))
        #expect(try await server.objectsAfterCollecting() == 2)
        try await server.database?.run(
            """
            SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database d ON d.oid = database
            WHERE locktype = 'advisory' AND classid = 8470 AND objsubid = 2 AND datname = current_database()
            """)
        try await waitUntil("collection resumes") { try await server.objectsAfterCollecting() == 1 }
        try Data().write(to: URL(filePath: done))

        expect(try await hold.ending(), exits: 1, saying: "the hold was lost")
        expect(try await server.virga("assets", "hold", "exit 7"), exits: 1, saying: "exit status 7")
    }

    @Test func aSQLiteBackupTakesAssetsFromABucketAndRestoresThemToAnother() async throws {
        let store = try await ObjectStore.shared
        let server = try await Server(exactly: [], bucket: store.newBucket())
        let ann = try await Container(on: server).user("ann")
        let asset = try await ann.store(Data("tune".utf8))

        let withoutBucket = try await Program.run(Program.virga, "backup", Scratch.newPath(), "--data", server.folder)
        expect(withoutBucket, exits: 6, saying: "--s3-url")
        let other = store.newBucket()
        try await server.startOver(from: server.newBackup(), adding: other.flags)

        #expect(try await other.objects().count == 1)
        #expect(try await ann.download(asset).text == "tune")
    }
}
