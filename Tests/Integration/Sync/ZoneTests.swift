import Testing
import VirgaJSON

@Suite struct ZoneTests {
    static let jars = #"{"recordType":"Jar"}"#

    let ann: Client
    let kitchen: Client

    init() async throws {
        ann = try await Container().user("ann").inPrivate
        kitchen = try await ann.addZone("Kitchen")
    }

    private func id(_ name: String, type: String = "REGULAR_CUSTOM_ZONE") -> String {
        #"{"zoneName":"\#(name)","ownerRecordName":"\#(ann.userRecordName)","zoneType":"\#(type)"}"#
    }

    @Test func zonesAreListedLookedUpAndDeleted() async throws {
        let custom = #"{"zoneID":\#(id("Kitchen")),"syncToken":"*","atomic":true}"#
        let standard = #"{"zoneID":\#(id("_defaultZone", type: "DEFAULT_ZONE")),"atomic":false}"#
        let absent = #"{"zoneID":\#(id("Attic")),"serverErrorCode":"ZONE_NOT_FOUND","reason":"Zone does not exist"}"#
        let lookup = #"{"zones":[{"zoneName":"Kitchen","ownerRecordName":"__defaultOwner__"},{"zoneName":"Attic"}]}"#

        expect(try await ann.call("zones/list"), is: #"{"zones":[\#(custom),\#(standard)]}"#)
        expect(try await ann.call("zones/lookup", lookup), is: #"{"zones":[\#(custom),\#(absent)]}"#)
        expect(try await ann.addressing("Attic", of: ann).modifyZone("delete"), is: absent)
        expect(try await kitchen.modifyZone("delete"), is: #"{"zoneID":\#(id("Kitchen")),"deleted":true}"#)
        expect(try await ann.call("zones/list"), is: #"{"zones":[\#(standard)]}"#)
    }

    @Test func theDefaultZoneCannotBeDeleted() async throws {
        let result = try await ann.addressing("_defaultZone", of: ann).modifyZone("delete")
        expect(result, includes: #"{"serverErrorCode":"BAD_REQUEST"}"#)
    }

    @Test func creatingAZoneAgainChangesNothing() async throws {
        try await kitchen.save("Jar", "rye")
        let (zone, database) = (try await kitchen.zoneChanges(), try await ann.databaseChanges())
        #expect(try await kitchen.modifyZone("create").at("syncToken") == zone.at("syncToken"))
        #expect(try await ann.databaseChanges(after: database).changes == [])
        #expect(try await kitchen.existing("rye") == ["rye"])
    }

    @Test func eachZoneOfEachUserHasItsOwnRecords() async throws {
        try await kitchen.save("Jar", "rye")
        for other in [ann, try await ann.addZone("Cellar"), try await ann.container.user("bob").addZone("Kitchen")] {
            #expect(try await other.existing("rye") == [])
            #expect(try await other.names(Self.jars) == [])
        }
    }

    @Test func aDeletedZoneTakesItsRecordsAndComesBackEmpty() async throws {
        try await kitchen.apply(numbered("jar", 300).map { saveJar($0) })
        try await kitchen.modifyZone("delete")
        expect(
            try await kitchen.send("records/modify", kitchen.body(#""operations":[\#(saveJar("late"))]"#)),
            failsWith: "ZONE_NOT_FOUND")
        #expect(try await ann.query(Self.jars, #""zoneWide":true"#).recordNames == [])

        try await kitchen.modifyZone("create")
        try await kitchen.save("Jar", "jar0299")
        #expect(try await kitchen.names(Self.jars) == ["jar0299"])
        #expect(try await kitchen.zoneChanges().changes == ["jar0299"])
    }

    @Test func anAtomicBatchWithOneStaleTagLeavesNoTrace() async throws {
        let stale = try await kitchen.save("Jar", "rye").string(at: "recordChangeTag")
        try await kitchen.apply([saveJar("rye"), saveJar("oat")])
        let phone = try await ann.newDevice()
        try await waitForClock(toPass: now)
        try await ann.subscribe("jars", to: Self.jars, #""firesOn":["create","update","delete"]"#)
        try await kitchen.watch("kitchen")
        let (zone, database) = (try await kitchen.zoneChanges(), try await ann.databaseChanges())
        let (records, schema) = (try await kitchen.query(Self.jars), try await ann.container.exportSchema())

        let reply = try await kitchen.modifyAtomically(
            saveJar("new", fields: #"{"lid":{"value":"tin"}}"#), operation("update", "rye", tag: stale),
            operation("forceDelete", "oat"))

        #expect(reply.outcomes == ["ATOMIC_ERROR", "CONFLICT", "ATOMIC_ERROR"])
        #expect(reply.recordNames == ["new", "rye", "oat"])
        #expect(try await kitchen.query(Self.jars) == records)
        #expect(try await kitchen.zoneChanges(after: zone).changes == [])
        #expect(try await ann.databaseChanges(after: database).changes == [])
        #expect(try await ann.container.exportSchema() == schema)
        try await ann.save("Jar", "marker")
        #expect(try await phone.nextRecords() == ["marker"])
    }

    @Test func onlyAnAtomicBatchFailsTogether() async throws {
        try await kitchen.save("Jar", "rye")
        let (taken, new) = (operation("create", "rye", type: "Jar"), saveJar("oat"))
        #expect(try await kitchen.modify([taken, new]).outcomes == ["CONFLICT", "OK"])
        #expect(try await kitchen.modifyAtomically(saveJar("a"), saveJar("b")).outcomes == ["OK", "OK"])
        #expect(try await kitchen.names(Self.jars).sorted() == ["a", "b", "oat", "rye"])
        expect(
            try await ann.send("records/modify", #"{"atomic":true,"operations":[\#(new)]}"#),
            failsWith: "BAD_REQUEST", saying: "atomic operations not supported in default zone")
    }

    @Test func aBatchMayDeleteWhatItsOwnCascadeTakes() async throws {
        let saved = try await kitchen.apply([
            saveJar("shelf"), saveJar("rye", fields: #"{"on":\#(reference(to: "shelf", "DELETE_SELF"))}"#),
        ])
        let tags = try saved.map { try $0.string(at: "recordChangeTag") }
        let shelf = operation("delete", "shelf", tag: tags[0])

        let refused = try await kitchen.modifyAtomically(shelf, operation("delete", "rye", tag: "0"))
        #expect(refused.outcomes == ["ATOMIC_ERROR", "CONFLICT"])
        let reply = try await kitchen.modifyAtomically(shelf, operation("delete", "rye", tag: tags[1]))
        #expect(reply.changes == ["-shelf", "-rye"])
    }

    @Test func aZoneSubscriptionHearsOfItsZoneAlone() async throws {
        let (phone, cellar) = (try await ann.newDevice(), try await ann.addZone("Cellar"))
        try await kitchen.watch("kitchen")
        try await cellar.watch("shelves", #""recordType":"Shelf""#)
        for other in [ann, cellar, try await ann.container.user("bob").addZone("Kitchen")] {
            try await other.save("Jar", "rye")
        }
        try await cellar.save("Shelf", "top")
        try await kitchen.save("Jar", "rye")
        try await kitchen.delete("rye")

        #expect(try await phone.nextZones(2) == ["shelves Cellar", "kitchen Kitchen"])
        expect(
            try await phone.next().at("ck/fet"),
            is: #"{"sid":"kitchen","zid":"Kitchen","zoid":"\#(ann.userRecordName)","dbs":1}"#)
    }

    @Test func aDatabaseSubscriptionHearsOfEveryCustomZone() async throws {
        let phone = try await ann.newDevice()
        try await ann.watch("all", #""zoneWide":true"#)
        try await ann.save("Jar", "in the default zone")
        try await ann.container.user("bob").addZone("Garage").save("Jar", "bobs")
        try await kitchen.save("Jar", "rye")
        try await ann.addZone("Cellar")
        try await kitchen.modifyZone("delete")

        expect(
            try await phone.next().at("ck/met"),
            is: #"{"sid":"all","zid":"Kitchen","zoid":"\#(ann.userRecordName)","dbs":1}"#)
        #expect(try await phone.nextZones(2) == ["all Cellar", "all Kitchen"])
    }

    @Test(arguments: [("Attic", "ZONE_NOT_FOUND"), ("_defaultZone", "BAD_REQUEST")])
    func aZoneSubscriptionNeedsACustomZone(zone: String, code: String) async throws {
        let result = try await ann.modifySubscription(
            "create", #"{"subscriptionID":"s","subscriptionType":"zone","zoneID":{"zoneName":"\#(zone)"}}"#)
        expect(result, is: #"{"subscriptionID":"s","serverErrorCode":"\#(code)","reason":"*"}"#)
    }
}
