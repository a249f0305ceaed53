import Foundation
import Testing
import VirgaJSON

@testable import VirgaSQL

@Suite(.inPostgresPass) struct PostgresOperationTests {
    @Test func servicesOutliveARestartOfPostgreSQLAndWaitForItAtStart() async throws {
        let cluster = try await Postgres()
        let scene = try await PostgresScene(on: cluster)
        let alice = try await scene.container.user("alice")
        try await alice.save("Jar", "before")
        try await alice.subscribe("jars", to: #"{"recordType":"Jar"}"#)
        let device = try await alice.newDevice()

        try await cluster.stop()
        let refusal = try await alice.send("records/modify", #"{"operations":[\#(saveJar("during"))]}"#)
        expect(refusal, failsWith: "TRY_AGAIN_LATER")
        #expect(try await scene.server.send("GET", "/readyz").status == 503)
        try await cluster.start()

        try await alice.save("Jar", "after")
        #expect(try await alice.names(#"{"recordType":"Jar"}"#) == ["before", "after"])
        #expect(try await device.nextRecords() == ["after"])

        try await scene.server.stop()
        try await cluster.stop()
        let early = try await Program(Server.command(on: scene.server.folder) + ["--database-url", scene.database.url])
        try await waitUntil("the services miss PostgreSQL") { early.errors.contains("PostgreSQL cannot be reached") }
        try await cluster.start()
        try await waitUntil("they are ready") { early.output.contains("curl ") }
    }

    @Test func theLeaseOfAReplicaThatHasDiedIsNotWaitedOut() async throws {
        let scene = try await PostgresScene()
        let alice = try await scene.container.user("alice")
        try await alice.subscribe("jars", to: #"{"recordType":"Jar"}"#)
        let device = try await alice.newDevice()
        try await alice.save("Jar", "before")
        #expect(try await device.nextRecords() == ["before"])

        _ = try await scene.server.without(.subscriptions) {
            try await scene.database.run("UPDATE virga_subscriptions.replicas SET renewed_at = renewed_at * 2")
        }
        try await alice.save("Jar", "after")

        #expect(try await device.nextRecords() == ["after"])
    }

    @Test func everyTableWithAHomeOrATenantCanBePartitionedByIt() async throws {
        let scene = try await PostgresScene()
        try await scene.server.stop()
        let tables = try await scene.database.run(
            """
            SELECT DISTINCT table_schema || '.' || table_name FROM information_schema.columns
            WHERE table_schema LIKE 'virga%' AND column_name IN ('home', 'tenant')
            """)
        #expect(tables.contains("virga_records.records") && tables.contains("virga_subscriptions.notifications"))
        let withHomes = try await scene.database.run(
            "SELECT table_schema || '.' || table_name FROM information_schema.columns WHERE column_name = 'home'")
        let steps = tables.map { table in
            let key = withHomes.contains(table) ? "home" : "tenant"
            let parts = (0..<2).map {
                "CREATE TABLE \(table)_\($0) PARTITION OF \(table)_new FOR VALUES WITH (MODULUS 2, REMAINDER \($0));"
            }
            return """
                CREATE TABLE \(table)_new (LIKE \(table) INCLUDING ALL) PARTITION BY HASH (\(key)); \(parts.joined())
                DROP TABLE \(table); ALTER TABLE \(table)_new RENAME TO \(table.split(separator: ".")[1]);
                """
        }
        try await scene.database.run("SET ROLE virga; " + steps.joined())
        try await scene.server.start()

        let alice = try await scene.container.user("alice")
        let zone = try await alice.addZone("Pantry")
        let device = try await alice.newDevice()
        try await zone.watch("pantry")
        try await zone.save("Jar", "jam", #"{"label":{"value":"Jam"}}"#)
        #expect(try await zone.names(#"{"recordType":"Jar"}"#) == ["jam"])
        #expect(try await zone.zoneChanges().changes == ["jam"])
        #expect(try await device.nextZones() == ["pantry Pantry"])
    }

    @Test func aNewerFormatStopsTheServices() async throws {
        let scene = try await PostgresScene()
        try await scene.server.stop()
        try await scene.database.run("UPDATE virga_records.format SET version = 99")

        let ending = try await Program(
            Server.command(on: scene.server.folder) + ["--database-url", scene.database.url]
        )
        .ending()

        #expect(ending.status != 0)
        #expect(ending.errors.contains("the records store has format version 99"))
    }

    @Test func anotherInstallationsKeysAreRefused() async throws {
        let scene = try await PostgresScene()

        let ending = try await Program(Server.command(on: Scratch.newPath()) + ["--database-url", scene.database.url])
            .ending()

        #expect(ending.status != 0)
        #expect(ending.errors.contains("encryption.key"))
    }

    @Test func aDatabaseThatCannotHoldEveryTextIsRefused() async throws {
        let database = try await Postgres.shared.newDatabase("ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0")

        let ending = try await Program(Server.command(on: Scratch.newPath()) + ["--database-url", database.url])
            .ending()

        #expect(ending.status != 0)
        #expect(ending.errors.contains("has the encoding LATIN1"))
    }

    @Test(arguments: [("0", "2MB"), ("256kB", "256kB")])
    func aSessionFlushesItsPagesAsItGoes(setting: String, used: String) async throws {
        let database = try await Postgres.shared.newDatabase()
        let name = try await database.run("SELECT current_database()").joined()
        try await database.run("ALTER DATABASE \(name) SET backend_flush_after = '\(setting)'")

        let session = try PostgresServer.at(PostgresAddress(url: database.url, poolSize: 1)).connect(schema: "public")

        #expect(try session.runScript("SHOW backend_flush_after") == [used])
    }

    @Test func aScriptGivesUpOnASilentServerUnlessItMayTakeLong() async throws {
        let address = PostgresAddress(url: try await Postgres.shared.newDatabase().url, poolSize: 1)
        let session = try PostgresServer.at(address).connect(schema: "public")
        session.silenceMilliseconds = 20
        try session.runScript("SELECT pg_sleep(0.3)", mayTakeLong: true)

        let error = #expect(throws: SQLError.self) { try session.runScript("SELECT pg_sleep(60)") }

        #expect(error?.description == "PostgreSQL does not answer")
        #expect(!session.isUsable)
    }

    @Test(arguments: [
        "mysql://virga:hunter2@127.0.0.1/virga", "postgresql://virga:hunter2@127.0.0.1/virga?colour=red",
        "postgresql://virga:a@hunter2@/virga?hostaddr=none", "postgresql://virga:hunter2/a@/virga?hostaddr=none",
    ])
    func aBadURLIsNamedAndItsPasswordIsNot(url: String) async throws {
        let ending = try await Program(Server.command(on: Scratch.newPath()) + ["--database-url", url]).ending()

        #expect(ending.status != 0)
        #expect(ending.errors.contains("--database-url"))
        #expect(!ending.errors.contains("hunter2"))
    }
}
