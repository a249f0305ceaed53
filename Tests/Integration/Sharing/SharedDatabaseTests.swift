import Testing
import VirgaJSON

/// What a participant can see and do.
@Suite struct SharedDatabaseTests {
    let kitchen: SharedKitchen
    var ann: Client { kitchen.ann }
    var bob: Client { kitchen.bob }
    var cat: Client { kitchen.cat }

    init() async throws { kitchen = try await SharedKitchen() }

    /// Bob is refused each operation, and the zone stays as it was.
    private func expectRefusal(
        _ code: String = "ACCESS_DENIED", of operations: String..., sourceLocation: SourceLocation = #_sourceLocation
    ) async throws {
        let before = try await ann.zoneChanges()
        for operation in operations {
            #expect(
                try await bob.modify([operation]).outcomes == [code], "\(operation)", sourceLocation: sourceLocation)
        }
        #expect(try await ann.zoneChanges() == before, sourceLocation: sourceLocation)
    }

    @Test func everyWayOfReadingShowsTheHierarchyAlone() async throws {
        try await kitchen.admitBob("READ_ONLY")
        let secrets =
            #"{"recordType":"Jar","filterBy":[{"fieldName":"label","comparator":"EQUALS","fieldValue":{"value":"secret"}}]}"#

        #expect(try await bob.call("zones/list").changes == ["Kitchen"])
        #expect(try await bob.lookup(["lid", "share", "diary"]).outcomes == ["OK", "OK", "NOT_FOUND"])
        #expect(
            try await bob.pages(SharedKitchen.jars, #""resultsLimit":1"#).flatMap(\.recordNames).sorted() == [
                "lid", "rye", "shelf",
            ])
        #expect(try await bob.wholeDatabase.query(SharedKitchen.jars, #""zoneWide":true"#).recordNames.count == 3)
        #expect(try await bob.names(secrets) == [])
        #expect(try await bob.zoneChanges().changes.sorted() == ["lid", "rye", "share", "shelf"])
        #expect(try await bob.inPrivate.databaseChanges().changes == [])
        let count = try await bob.call(
            "records/aggregate", bob.body(#""query":\#(SharedKitchen.jars)"#), under: "/virga/1/database")
        #expect(try count.integer(at: "groups/0/values/0/value") == 3)
        expect(
            try await bob.send("records/explain", bob.body(#""query":\#(secrets)"#), under: "/virga/1/database"),
            failsWith: "ACCESS_DENIED")
    }

    @Test func aWriterChangesTheOwnersRecords() async throws {
        try await kitchen.admitBob()
        let before = try await ann.zoneChanges()
        let reply = try await bob.modifyAtomically(
            saveJar("oat", under: "shelf"), saveJar("shelf"), operation("forceDelete", "lid"))

        #expect(reply.outcomes == ["OK", "OK", "OK"])
        #expect(try await ann.zoneChanges(after: before).changes.sorted() == ["-lid", "oat", "shelf"])
        #expect(try await ann.record("oat").string(at: "created/userRecordName") == bob.userRecordName)
    }

    @Test func aReaderChangesNothingUntilAllowedTo() async throws {
        try await kitchen.admitBob("READ_ONLY")
        try await expectRefusal(
            of: saveJar("rye"), saveJar("oat", under: "shelf"), operation("forceDelete", "rye"),
            updateShare("share", participants: [participant(bob)]))
        try await ann.apply([updateShare("share", participants: [participant(bob)])])
        try await bob.save("Jar", "rye")
    }

    @Test func aWriterStaysInsideTheShare() async throws {
        try await kitchen.admitBob()
        try await expectRefusal(
            of: saveJar("loose"), saveJar("page", under: "diary"), saveJar("diary"), saveJar("diary", under: "shelf"),
            operation("create", "diary", type: "Jar"), operation("forceDelete", "diary"),
            saveJar("rye", under: "diary"), operation("forceReplace", "rye"), operation("forceDelete", "shelf"),
            createShare("bobs", of: "rye"), createShare("cloudkit.zoneshare", of: nil),
            updateShare("share", link: "READ_WRITE"))
    }

    @Test func permissionInOneShareGivesNoneInAnother() async throws {
        try await kitchen.admitBob()
        try await bob.accept(ann.share("diary", as: "second", with: participant(bob, "READ_ONLY")))
        try await expectRefusal(of: saveJar("diary"), saveJar("page", under: "diary"), saveJar("rye", under: "diary"))
    }

    @Test func aWriterCannotDeleteTheRootThroughACascade() async throws {
        try await kitchen.admitBob()
        try await bob.save("Jar", "shelf", #"{"on":\#(reference(to: "lid", "DELETE_SELF"))}"#)
        try await expectRefusal(of: operation("forceDelete", "lid"))
    }

    @Test func aWriterCannotPinARecordOutsideTheShare() async throws {
        try await kitchen.admitBob()
        let pins = ["diary", "absent", "lid"].map {
            saveJar("rye", fields: #"{"pin":\#(reference(to: $0, "VALIDATE"))}"#)
        }
        try await expectRefusal("VALIDATING_REFERENCE_ERROR", of: pins[0], pins[1])
        try await bob.apply([pins[2]])
    }

    @Test func aWriterCannotAdoptTheOwnersOrphans() async throws {
        try await ann.apply([saveJar("page", under: "diary")])
        try await ann.delete("diary")
        try await kitchen.admitBob()
        try await expectRefusal(of: saveJar("diary", under: "shelf"))
    }

    @Test func aShareNamedAfterADeletedParentDoesNotAdoptItsChildren() async throws {
        try await ann.apply([saveJar("share"), saveJar("diary", under: "share")])
        try await ann.delete("share")
        try await kitchen.admitBob()
        try await ann.save("Jar", "diary")
        #expect(try await bob.visibleJars() == ["lid", "rye", "shelf"])
    }

    @Test func aShareThatGoesWithItsRootCascades() async throws {
        try await ann.share("shelf")
        try await ann.save("Jar", "diary", #"{"about":\#(reference(to: "share", "DELETE_SELF"))}"#)
        try await ann.delete("shelf")
        #expect(try await ann.existing("share", "diary") == [])
    }

    @Test func anAdministratorManagesEveryoneButTheOwner() async throws {
        let link = try await kitchen.admitBob(type: "ADMINISTRATOR")
        let participants = [participant(ann, "NONE"), participant(bob, type: "ADMINISTRATOR"), participant(cat)]
        let share = try await bob.apply([updateShare("share", participants: participants)])[0]
        expect(
            share.at("owner"),
            includes: #"{"permission":"READ_WRITE","userIdentity":{"userRecordName":"\#(ann.userRecordName)"}}"#)
        try await cat.accept(link)
        #expect(try await cat.visibleJars() == ["lid", "rye", "shelf"])
    }

    @Test func reparentingMovesASubtreeInAndOutOfTheFeed() async throws {
        try await kitchen.admitBob()
        let (first, database) = (try await bob.zoneChanges(), try await bob.databaseChanges())
        try await ann.save("Jar", "diary")
        #expect(try await bob.databaseChanges(after: database).changes == [])

        try await ann.apply([saveJar("rye", under: "diary")])
        let second = try await bob.zoneChanges(after: first)
        #expect(second.changes == ["-rye", "-lid"])
        #expect(try await bob.databaseChanges(after: database).changes == ["Kitchen"])

        try await ann.apply([saveJar("diary", under: "shelf")])
        #expect(try await bob.zoneChanges(after: second).changes == ["diary", "rye", "lid"])
        #expect(try await ann.modify([saveJar("diary", under: "lid")]).outcomes == ["BAD_REQUEST"])
    }

    @Test func aParticipantHearsOfSharedRecordsUntilRemoved() async throws {
        let (phone, cellar) = (try await bob.newDevice(), try await ann.addZone("Cellar"))
        try await bob.accept(cellar.share(nil, as: "cloudkit.zoneshare", with: participant(bob)))
        try await bob.wholeDatabase.watch("shared")
        try await bob.wholeDatabase.inPrivate.watch("private")
        func expectPushes(_ count: Int, sourceLocation: SourceLocation = #_sourceLocation) async throws {
            try await cellar.save("Jar", "marker")
            let expected = Array(repeating: "shared Kitchen", count: count) + ["shared Cellar"]
            #expect(try await phone.nextZones(count + 1) == expected, sourceLocation: sourceLocation)
        }

        try await kitchen.admitBob()
        expect(
            try await phone.next().at("ck/met"),
            is: #"{"sid":"shared","zid":"Kitchen","zoid":"\#(ann.userRecordName)","dbs":3}"#)
        try await ann.apply([saveJar("diary"), saveJar("lid")])
        try await expectPushes(1)
        try await ann.apply([updateShare("share", participants: [])])
        try await expectPushes(1)
        try await ann.save("Jar", "lid")
        try await expectPushes(0)
    }

    @Test func aWriteReachesTheZoneSubscriptionsOfOwnerAndParticipants() async throws {
        let link = try await ann.share("shelf", link: "READ_WRITE")
        for guest in [bob, cat] { try await guest.accept(link) }
        let phones = [try await ann.newDevice(), try await cat.newDevice()]
        for user in [ann, cat] { try await user.watch("kitchen") }

        try await bob.save("Jar", "rye")

        for (phone, scope) in zip(phones, [1, 3]) {
            expect(try await phone.next().at("ck/fet"), includes: #"{"sid":"kitchen","zid":"Kitchen","dbs":\#(scope)}"#)
        }
    }

    @Test func aSubscriptionToOneTypeHearsWhenThatTypeComesIntoView() async throws {
        let (phone, cellar) = (try await bob.newDevice(), try await ann.addZone("Cellar"))
        try await bob.accept(cellar.share(nil, as: "cloudkit.zoneshare", with: participant(bob)))
        try await ann.apply([saveJar("label", under: "lid").replacing("Jar", with: "Label")])
        try await bob.wholeDatabase.watch("labels", #""recordType":"Label""#)

        try await kitchen.admitBob()
        for parent in ["diary", "shelf"] { try await ann.apply([saveJar("rye", under: parent)]) }
        try await ann.save("Jar", "rye")
        try await cellar.save("Label", "marker")

        for zone in ["Kitchen", "Kitchen", "Kitchen", "Cellar"] {
            try #require(try await phone.nextZones() == ["labels " + zone])
        }
    }
}
