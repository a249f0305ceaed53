import Testing
import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL

struct SharingAndSyncTableTests {
    @Test(arguments: Backend.allCases) func aLinkLeadsToItsShareUntilThatGoes(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (connection, zone) = (scene.connection, try scene.zone(of: "ann"))
            for name: Text in ["one", "two"] {
                try connection.shares.add(ShareKey(name, in: zone), shortGUID: Text("link \(name)"))
            }

            #expect(try connection.shareLinks.find("link one", tenant: scene.tenant) == ShareKey("one", in: zone))
            #expect(try connection.shareLinks.find("link one", tenant: scene.other) == nil)
            try connection.shares.remove(ShareKey("one", in: zone))
            #expect(try connection.shareLinks.find("link one", tenant: scene.tenant) == nil)
            #expect(try connection.shares.names(in: zone, limit: 5) == ["two"])
            try connection.shares.remove(ShareKey("two", in: zone))
            #expect(
                try connection.shareLinks.find("link two", tenant: scene.tenant) == nil
                    && !connection.shares.hasAny(in: zone))
        }
    }

    @Test(arguments: Backend.allCases) func ownersAndParticipantsHomesAlwaysAgree(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (connection, zone, users) = (
                scene.connection, try scene.zone(of: "ann"), ["bob", "cat", "dan"] as [Text]
            )
            var random = SeededGenerator(state: 15)
            var expected: [Text: [Text: Bool]] = [:]
            for _ in 0..<60 {
                let share: Text = Bool.random(using: &random) ? "one" : "two"
                if Int.random(in: 0..<10, using: &random) == 0 {
                    try connection.participants.remove("bob", from: ShareKey(share, in: zone))
                    expected[share]?["bob"] = nil
                } else {
                    let members = users.filter { _ in Bool.random(using: &random) }.map {
                        ($0, Bool.random(using: &random))
                    }
                    expected[share] = Dictionary(uniqueKeysWithValues: members)
                    try connection.participants.set(expected[share] ?? [:], of: ShareKey(share, in: zone))
                }
                #expect(
                    try connection.participants.all(of: ShareKey(share, in: zone)) == Set((expected[share] ?? [:]).keys)
                )
                for user in users {
                    let accepted = expected.compactMapValues { $0[user] }
                    #expect(try connection.shareAccess.shares(acceptedBy: user, in: zone) == accepted)
                    #expect(
                        try connection.shareAccess.zones(sharedWith: user, tenant: scene.tenant)
                            == (accepted.isEmpty ? [] : [zone]))
                }
            }
        }
    }

    @Test(arguments: Backend.allCases) func aViewerHasOnlyTheLastChangeToEachName(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (changes, zone) = (scene.connection.recordChanges, try scene.zone(of: "ann"))
            try scene.jar("rye", in: zone)
            try changes.note("rye", type: "Pot", for: "", sequence: 1, deletedAt: nil, in: zone)
            try changes.note("oats", type: "Jar", for: "", sequence: 2, deletedAt: 50, in: zone)
            try changes.note("rye", type: "Jar", for: "", sequence: 3, deletedAt: nil, in: zone)
            try changes.note("rye", type: "Jar", for: "bob", sequence: 4, deletedAt: 70, in: zone)
            func seen(by viewer: Text, horizon: Int64 = 0) throws -> [String] {
                var seen: [String] = []
                try changes.scan(zone, for: viewer, after: 0, horizon: horizon) {
                    seen.append(
                        "\($0.sequence) \($0.name)\($0.record == nil ? " gone" : "")\($0.wasRetyped ? " retyped" : "")")
                    return true
                }
                return seen
            }

            #expect(try seen(by: "") == ["2 oats gone", "3 rye retyped"])
            #expect(try seen(by: "", horizon: 2) == ["3 rye retyped"])
            #expect(try seen(by: "bob") == ["4 rye gone"])

            let tombstones = try changes.tombstones(before: 100, limit: 10)
            try changes.note("rye", type: "Jar", for: "bob", sequence: 5, deletedAt: nil, in: zone)
            for tombstone in tombstones { try changes.remove(tombstone) }
            #expect(try seen(by: "") == ["3 rye retyped"] && seen(by: "bob") == ["5 rye"])
        }
    }

    @Test(arguments: Backend.allCases) func aDatabaseFeedTellsOwnZonesFromSharedOnes(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (changes, tenant) = (scene.connection.zoneChanges, scene.tenant)
            let (own, shared) = (ZoneID(name: "Kitchen", owner: "bob"), ZoneID(name: "Kitchen", owner: "ann"))
            try changes.note(own, for: "bob", deletedAt: nil, tenant: tenant)
            try changes.note(shared, for: "bob", deletedAt: nil, tenant: tenant)
            try changes.note(shared, for: "bob", deletedAt: 9, tenant: tenant)
            func page(own: Bool) throws -> [String] {
                try changes.page(for: "bob", ofOwnZones: own, after: 0, limit: 5, tenant: tenant).map {
                    "\($0.sequence) \($0.zone.owner) \($0.isDeleted)"
                }
            }

            #expect(try page(own: true) == ["1 bob false"] && page(own: false) == ["3 ann true"])
            let tombstone = try #require(try changes.tombstones(before: 10, limit: 5).first)
            try scene.connection.feeds.raiseFloor(of: tombstone.user, to: tombstone.sequence, in: tombstone.home)
            try changes.remove(tombstone)
            #expect(
                try page(own: false).isEmpty && scene.connection.feeds.counters(of: "bob", tenant: tenant) == (3, 3, 0))
        }
    }
}
