import Testing
import VirgaJSON

@Suite struct ChangeFeedTests {
    static let expired = #"{"zoneID":"*","serverErrorCode":"CHANGE_TOKEN_EXPIRED","reason":"*"}"#

    let ann: Client
    let kitchen: Client

    init() async throws {
        ann = try await Container().user("ann").inPrivate
        kitchen = try await ann.addZone("Kitchen")
    }

    @Test func aRecordAppearsOnceAsItIsNow() async throws {
        try await kitchen.apply(["rye", "oat", "salt"].map { saveJar($0) })
        let first = try await kitchen.zoneChanges()
        for grams in 1...3 { try await kitchen.save("Jar", "rye", #"{"grams":{"value":\#(grams)}}"#) }
        try await kitchen.delete("oat")

        let second = try await kitchen.zoneChanges(after: first)

        #expect(first.changes == ["rye", "oat", "salt"])
        expect(
            second,
            is:
                #"{"zoneID":"*","records":["*",{"recordName":"oat","deleted":true}],"syncToken":"*","moreComing":false}"#
        )
        expect(second.at("records/0"), includes: #"{"recordName":"rye","fields":{"grams":{"value":3}}}"#)
        #expect(try await kitchen.zoneChanges(after: first) == second)
        #expect(try await kitchen.zoneChanges(after: second).changes == [])
        #expect(try await kitchen.zoneChanges().changes == ["salt", "rye"])
    }

    @Test func writesBetweenPagesAreNotMissed() async throws {
        try await kitchen.apply(["a", "b", "c", "d"].map { saveJar($0) })
        var pages = [try await kitchen.zoneChanges(#""resultsLimit":2"#)]
        try await kitchen.apply([operation("forceDelete", "a"), saveJar("b"), saveJar("c")])
        for _ in 0..<2 {
            pages.append(try await kitchen.zoneChanges(after: pages[pages.count - 1], #""resultsLimit":2"#))
        }

        #expect(pages.map(\.changes) == [["a", "b"], ["d", "-a"], ["b", "c"]])
        #expect(pages.map { $0.at("moreComing") } == [.bool(true), .bool(true), .bool(false)])
    }

    @Test func theTokenOfASaveFollowsThatSave() async throws {
        let reply = try await kitchen.modify([saveJar("rye")])
        try await kitchen.save("Jar", "oat")
        #expect(try await kitchen.zoneChanges(after: reply).changes == ["oat"])
    }

    @Test func desiredRecordTypesNarrowsChangesAndTombstones() async throws {
        let jars = #""desiredRecordTypes":["Jar"]"#
        for (type, name) in [("Jar", "rye"), ("Shelf", "top"), ("Jar", "reused")] { try await kitchen.save(type, name) }
        let first = try await kitchen.zoneChanges(jars)
        for name in ["rye", "top", "reused"] { try await kitchen.delete(name) }
        try await kitchen.save("Shelf", "reused")

        #expect(first.changes == ["rye", "reused"])
        #expect(try await kitchen.zoneChanges(after: first, jars).changes == ["-rye", "-reused"])
    }

    @Test func eachZoneHasItsOwnOptionsAndErrors() async throws {
        for zone in [kitchen, try await ann.addZone("Cellar")] {
            try await zone.apply(["a", "b"].map { saveJar($0, fields: #"{"grams":{"value":1}}"#) })
        }
        let zones = try await ann.call(
            "changes/zone",
            """
            {"resultsLimit":1,"desiredKeys":[],"zones":[{"zoneID":{"zoneName":"Kitchen"}},
             {"zoneID":{"zoneName":"Cellar"},"resultsLimit":5,"desiredKeys":["grams"],"reverse":true},
             {"zoneID":{"zoneName":"Attic"}},{"zoneID":{"zoneName":"_defaultZone"}},
             {"zoneID":{"zoneName":"Kitchen"},"syncToken":"not a token"}]}
            """)
        expect(
            zones,
            includes: """
                {"zones":[{"records":[{"recordName":"a","fields":{"grams":null}}],"moreComing":true},
                 {"records":[{"recordName":"b","fields":{"grams":"*"}},{"recordName":"a"}],"moreComing":false},
                 {"zoneID":{"zoneName":"Attic"},"serverErrorCode":"ZONE_NOT_FOUND"},
                 {"serverErrorCode":"BAD_REQUEST","reason":"cannot get changes in default zone"},
                 {"serverErrorCode":"BAD_REQUEST"}]}
                """)
    }

    @Test func aFullReplyLeavesItsLastZonesForTheNextRequest() async throws {
        try await kitchen.save("Jar", "big", #"{"label":{"value":"\#(String(repeating: "x", count: 1 << 20))"}}"#)
        let request = #"{"zones":[\#(Array(repeating: kitchen.body(), count: 40).joined(separator: ","))]}"#

        let zones = try await ann.call("changes/zone", request).at("zones").elements

        #expect(zones.map(\.changes.count) == (0..<40).map { $0 < 16 ? 1 : 0 })
        expect(zones[39], is: #"{"zoneID":"*","records":[],"syncToken":"*","moreComing":true}"#)
        #expect(try await kitchen.zoneChanges(after: zones[39], #""desiredKeys":[]"#).changes == ["big"])
    }

    @Test func theDatabaseFeedPagesThroughTheZonesThatChanged() async throws {
        for name in ["Cellar", "Attic"] { try await ann.addZone(name) }
        let first = try await ann.databaseChanges(limit: 2)
        try await kitchen.save("Jar", "rye")
        try await ann.save("Jar", "in the default zone")
        let second = try await ann.databaseChanges(after: first, limit: 2)

        #expect([first.changes, second.changes] == [["Kitchen", "Cellar"], ["Attic", "Kitchen"]])
        expect(first, is: #"{"zones":[{"zoneID":"*","deleted":false},"*"],"syncToken":"*","moreComing":true}"#)
        #expect(second.at("moreComing") == .bool(false))
        #expect(try await ann.databaseChanges(after: second).changes == [])
    }

    @Test func aDeletedZoneIsListedOnce() async throws {
        let before = try await ann.databaseChanges()
        try await kitchen.apply(numbered("jar", 5).map { saveJar($0) })
        try await kitchen.modifyZone("delete")

        let after = try await ann.databaseChanges(after: before)

        #expect(after.changes == ["-Kitchen"])
        #expect(try await ann.databaseChanges(after: after).changes == [])
    }

    @Test func theOlderFormsPageTheSameFeeds() async throws {
        try await kitchen.apply([saveJar("rye"), saveJar("oat")])
        try await ann.addZone("Cellar")

        let zones = try await ann.call("zones/changes", #"{"resultsLimit":1}"#)
        let token = zones.at("metaSyncToken")
        expect(zones, is: #"{"zones":["*"],"metaSyncToken":"*","moreComing":true}"#)
        #expect(try await ann.call("zones/changes", #"{"metaSyncToken":\#(token)}"#).changes == ["Cellar"])
        #expect(try await ann.call("zones/changes", #"{"syncToken":\#(token)}"#).changes == ["Kitchen", "Cellar"])

        let records = try await ann.call("records/changes", kitchen.body(#""resultsLimit":1"#))
        try await kitchen.delete("rye")
        expect(records, is: #"{"records":["*"],"syncToken":"*","moreComing":true}"#)
        let next = kitchen.body(#""syncToken":\#(records.at("syncToken"))"#)
        #expect(try await ann.call("records/changes", next).changes == ["oat", "-rye"])
    }

    @Test func aTokenIsNoGoodInAnotherZoneOrAfterItsZoneIsMadeAgain() async throws {
        let (zone, database) = (try await kitchen.zoneChanges(), try await ann.databaseChanges())
        for other in [try await ann.addZone("Cellar"), try await ann.container.user("bob").addZone("Kitchen")] {
            expect(try await other.zoneChanges(after: zone), is: Self.expired)
        }
        for kind in ["delete", "create"] { try await kitchen.modifyZone(kind) }

        expect(try await kitchen.zoneChanges(after: zone), is: Self.expired)
        #expect(try await ann.databaseChanges(after: database).changes == ["Cellar", "Kitchen"])
    }

    @Test func aTokenExpiresOnlyWhenItNeedsAForgottenTombstone() async throws {
        let ann = try await Container(on: Server("--tombstone-retention", "1")).user("ann").inPrivate
        let (kitchen, cellar) = (try await ann.addZone("Kitchen"), try await ann.addZone("Cellar"))
        try await kitchen.apply(["rye", "oat", "salt"].map { saveJar($0) })
        let (oldZone, oldDatabase) = (try await kitchen.zoneChanges(), try await ann.databaseChanges())
        try await kitchen.delete("oat")
        try await cellar.modifyZone("delete")
        let (zone, database) = (try await kitchen.zoneChanges(), try await ann.databaseChanges())

        let request = #"{"syncToken":\#(oldDatabase.at("syncToken"))}"#
        try await waitUntil("the tombstones are gone") { try await ann.send("changes/database", request).status != 200 }

        expect(try await ann.send("changes/database", request), failsWith: "CHANGE_TOKEN_EXPIRED")
        expect(try await kitchen.zoneChanges(after: oldZone), is: Self.expired)
        expect(try await kitchen.zoneChanges(after: zone), includes: #"{"records":[]}"#)
        #expect(try await ann.databaseChanges(after: database).changes == [])
        let restart = try await kitchen.zoneChanges(#""resultsLimit":1"#)
        #expect(try await restart.changes + kitchen.zoneChanges(after: restart).changes == ["rye", "salt"])
    }
}
