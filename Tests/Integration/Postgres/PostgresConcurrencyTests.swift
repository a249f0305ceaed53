import Testing
import VirgaJSON

@Suite(.inPostgresPass) struct PostgresConcurrencyTests {
    @Test func aStalledWriteHoldsUpNeitherOtherUsersNorThePublicDatabase() async throws {
        let scene = try await PostgresScene()
        let (alice, bob) = (try await scene.container.user("alice"), try await scene.container.user("bob"))
        let (hers, his) = (try await alice.addZone("Pantry"), try await bob.addZone("Pantry"))
        try await hers.save("Jar", "first")
        try await alice.save("Jar", "first")

        _ = try await scene.stalling {
            try await hers.save("Jar", "stalled")
        } during: {
            // More than the pool has connections, all behind the stalled write.
            let queued = Task { try await concurrently(30) { try await hers.save("Jar", "queued\($0)") } }
            try await his.save("Jar", "his")
            try await bob.inPrivate.save("Jar", "his")
            try await alice.save("Jar", "public")
            #expect(try await hers.existing("stalled", "queued0") == [])
            return queued
        }.value

        #expect(try await hers.existing("stalled", "queued0") == ["stalled", "queued0"])
    }

    @Test func publicWritesPassAStalledOneAndItsNotificationIsNotSkipped() async throws {
        let scene = try await PostgresScene()
        let (alice, bob) = (try await scene.container.user("alice"), try await scene.container.user("bob"))
        try await alice.save("Jar", "first")
        try await bob.subscribe("jars", to: #"{"recordType":"Jar"}"#)
        let device = try await bob.newDevice()

        try await scene.stalling {
            try await alice.save("Jar", "stalled")
        } during: {
            try await alice.save("Jar", "later")
            #expect(try await device.nextRecords() == ["later"])
        }

        #expect(try await device.nextRecords() == ["stalled"])
    }

    @Test func listenersGetEachNotificationOnceAndPassOneThatIsLocked() async throws {
        let scene = try await PostgresScene()
        let alice = try await scene.container.user("alice")
        try await alice.subscribe("jars", to: #"{"recordType":"Jar"}"#)
        let locked = try await alice.newDevice()
        let others = try await concurrently(24) { _ in try await alice.newDevice() }
        for name in ["first", "second"] { try await alice.save("Jar", name) }

        let lock = "SELECT 1 FROM virga_subscriptions.devices ORDER BY id LIMIT 1 FOR UPDATE"
        let (late, heard) = try await scene.database.holding(lock) {
            let late = Task { try await locked.nextRecords(2) }
            let heard = try await concurrently(others.count) { try await others[$0].nextRecords(2) }
            try await scene.database.waitUntilBlocked()
            return (late, heard)
        }

        #expect(heard == Array(repeating: ["first", "second"], count: others.count))
        #expect(try await late.value == ["first", "second"])
        try await alice.save("Jar", "third")
        for device in others + [locked] { #expect(try await device.nextRecords() == ["third"]) }
    }

    @Test func changeTokensDoNotSkipATransactionThatCommitsLate() async throws {
        let scene = try await PostgresScene()
        let alice = try await scene.container.user("alice")
        let (pantry, cellar) = (try await alice.addZone("Pantry"), try await alice.addZone("Cellar"))
        try await pantry.save("Jar", "first")
        let start = try await alice.inPrivate.databaseChanges()

        let (zones, records) = try await scene.stalling {
            try await pantry.save("Jar", "stalled")
        } during: {
            try await cellar.save("Jar", "later")
            return (try await alice.inPrivate.databaseChanges(after: start), try await pantry.zoneChanges())
        }

        #expect(zones.changes == ["Cellar"])
        #expect(records.changes == ["first"])
        #expect(try await alice.inPrivate.databaseChanges(after: zones).changes == ["Pantry"])
        #expect(try await pantry.zoneChanges(after: records).changes == ["stalled"])
    }

    @Test(arguments: ["serialization_failure", "deadlock_detected"])
    func aTransactionThatLosesARaceIsRunAgain(error: String) async throws {
        let scene = try await PostgresScene()
        let alice = try await scene.container.user("alice")
        try await scene.database.run("CREATE SEQUENCE public.tries")
        try await scene.whenSaving("unlucky", do: "IF nextval('public.tries') < 4 THEN RAISE \(error); END IF")

        try await alice.save("Jar", "unlucky")

        #expect(try await scene.database.run("SELECT last_value FROM public.tries") == ["4"])
        #expect(try await alice.names(#"{"recordType":"Jar"}"#) == ["unlucky"])
    }

    @Test func aDeletionWaitsForASaveThatDependsOnItsRecord() async throws {
        let scene = try await PostgresScene()
        let alice = try await scene.container.user("alice")
        let fields = { #"{"shelf":\#(reference(to: "shelf", $0))}"# }
        try await alice.save("Shelf", "shelf")
        try await alice.save("Jar", "first", fields("NONE"))

        let deletion = try await scene.stalling { [fields = fields("DELETE_SELF")] in
            try await alice.save("Jar", "stalled", fields)
        } during: {
            let deletion = Task { try await alice.delete("shelf") }
            try await scene.database.waitUntilBlocked(2)
            return deletion
        }
        try await deletion.value

        #expect(try await alice.existing("shelf", "stalled", "first") == ["first"])
    }

    @Test func aValidatedReferenceThatRacesItsTargetsDeletionIsRefused() async throws {
        let scene = try await PostgresScene()
        let alice = try await scene.container.user("alice")
        try await alice.save("Shelf", "stalledShelf")
        try await alice.save("Jar", "first", #"{"shelf":\#(reference(to: "stalledShelf"))}"#)

        let save = try await scene.stalling {
            try await alice.delete("stalledShelf")
        } during: {
            // The record's bytes name the shelf, so this save stalls too, before it has checked its reference.
            let fields = #"{"shelf":\#(reference(to: "stalledShelf", "VALIDATE"))}"#
            let save = Task { try await alice.modify([operation("create", "jar", type: "Jar", fields: fields)]) }
            try await scene.database.waitUntilBlocked(2)
            return save
        }

        #expect(try await save.value.outcomes == ["VALIDATING_REFERENCE_ERROR"])
        #expect(try await alice.existing("stalledShelf", "jar") == [])
    }
}
