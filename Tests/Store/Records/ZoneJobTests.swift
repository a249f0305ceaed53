import Testing
import VirgaBasics
import VirgaDomain
import VirgaTestBasics
import VirgaWire

@testable import VirgaRecordStore
@testable import VirgaRecords
@testable import VirgaSQL

struct ZoneJobTests {
    private static let jars = (10..<40).map { Text("jar\($0)") }

    /// Thirty jars stand on a shelf that Bob shares.
    private static func kitchen(in scene: ZoneScene) throws -> Zone {
        let zone = try scene.addZone("Kitchen")
        let operations = jars.map { RecordOperation.jar($0, under: "room", on: "shelf") }
        try #require(try scene.modify([.jar("room"), .jar("shelf", under: "room")] + operations, in: zone.id) == nil)
        try #require(try scene.modify([.sharing("room", as: "share")], in: zone.id) == nil)
        try scene.accept("share", in: zone, as: "bob")
        return zone
    }

    @Test(arguments: Backend.allCases) func nobodySeesACascadeHalfDone(on backend: Backend) async throws {
        try await ZoneScene.run(on: backend) { scene throws in
            let zone = try Self.kitchen(in: scene)
            try ZoneScene.within(50) { () throws in
                #expect(try scene.modify([.deleting("shelf")], in: zone.id) == nil)

                #expect(try scene.shares(in: zone).count > 20)
                for user: Text in ["ann", "bob"] {
                    #expect(throws: VirgaError.zoneBusy) { try scene.view(of: user).zone(zone.id) }
                    #expect(throws: VirgaError.zoneBusy) { try scene.view(of: user).allZones() }
                }
                #expect(try scene.settle(zone) >= 4)
            }
            #expect(try scene.feed(of: "bob", in: zone) == ["room", "share"])
            #expect(try scene.shares(in: zone).count == 2)
        }
    }

    @Test(arguments: Backend.allCases) func aParticipantIsRefusedBeforeTheirShareIsCleared(on backend: Backend)
        async throws
    {
        try await ZoneScene.run(on: backend) { scene throws in
            let zone = try Self.kitchen(in: scene)
            try ZoneScene.within(20) { () throws in
                #expect(try scene.modify([.deleting("share")], in: zone.id) == nil)
                #expect(throws: VirgaError.zoneNotFound) { try scene.view(of: "bob").zone(zone.id) }
                #expect(try scene.settle(zone) >= 4)
            }
            #expect(try scene.feed(of: "bob", in: zone).isEmpty)
            #expect(try Set(scene.shares(in: zone).values) == [""])
        }
    }

    @Test(arguments: Backend.allCases) func joiningHoldsUpOnlyTheNewcomersFeed(on backend: Backend) async throws {
        try await ZoneScene.run(on: backend) { scene throws in
            let zone = try Self.kitchen(in: scene)
            func changes(of user: Text) throws -> Int {
                let view = try scene.view(of: user)
                let request = ZoneChangesRequest(caller: view.caller, zone: zone.id)
                return try view.zoneChanges(request, cipher: scene.settings.cipher).results.count
            }
            try ZoneScene.within(10) { try scene.accept("share", in: zone, as: "cat") }

            #expect(throws: VirgaError.zoneBusy) { try changes(of: "cat") }
            #expect(try scene.modify([.jar("new", under: "room")], in: zone.id, as: "cat") == nil)
            #expect(try changes(of: "bob") == 34)
            try scene.settle(zone)
            #expect(try changes(of: "cat") == 34)
        }
    }

    @Test(arguments: Backend.allCases) func whatALongChangeWouldMeetRefusesItBeforehand(on backend: Backend)
        async throws
    {
        try await ZoneScene.run(on: backend) { scene throws in
            let zone = try Self.kitchen(in: scene)
            try scene.modify([.jar("note", pinning: "jar39"), .jar("room", on: "jar38"), .jar("house")], in: zone.id)
            try scene.modify([.jar("attic", under: "house"), .jar("box", under: "attic")], in: zone.id)
            try scene.modify([.sharing("box", as: "boxed")], in: zone.id)
            let before = try scene.shares(in: zone)
            try ZoneScene.within(1) { () throws in
                #expect(try scene.modify([.deleting("shelf")], in: zone.id)?.code == .validatingReferenceError)
                #expect(try scene.modify([.sharing("house", as: "outer")], in: zone.id) == .alreadyShared)
                #expect(try scene.modify([.deleting("note")], in: zone.id) == nil)
                #expect(try scene.modify([.deleting("shelf")], in: zone.id, as: "bob") == .rootOfShare)
                #expect(try scene.modify([.deleting("shelf"), .jar("jar39")], in: zone.id) == .followsLargeChange)
            }
            #expect(try scene.shares(in: zone) == before.filter { $0.key != "note" })
        }
    }

    @Test(arguments: Backend.allCases) func bothZonesOfAHandOverWaitForItsRecords(on backend: Backend) async throws {
        try await ZoneScene.run(on: backend) { scene throws in
            let zone = try Self.kitchen(in: scene)
            let link = try #require(try scene.connection.records.find("share", in: zone.key)?.decoded().shortGUID)
            func request(by user: Text) throws -> HandOverRequest {
                let caller = try scene.view(of: user, in: .public).caller
                return HandOverRequest(
                    share: ShareReference(caller: caller, shortGUID: Text(link)), user: "bob", isDryRun: false)
            }
            let (offer, taking) = (try request(by: "ann"), try request(by: "bob"))
            _ = try ShareManagement(offer.share, in: scene.connection).offer(offer)
            let heirs = ZoneID(name: "Kitchen", owner: "bob")
            try ZoneScene.within(100) { () throws in
                _ = try ShareManagement(taking.share, in: scene.connection).takeOver(taking, quota: .max)

                #expect(throws: VirgaError.zoneBusy) { try scene.view(of: "bob", in: .private).zone(heirs) }
                #expect(throws: VirgaError.zoneBusy) {
                    try scene.view().discard(scene.view().possiblyBusyZone(zone.id), within: WorkBudget())
                }
                #expect(try scene.settle(zone) >= 4)
            }
            let arrived = try scene.view(of: "bob", in: .private).zone(heirs)
            #expect(try scene.feed(of: "ann", in: arrived).count == 33)
            #expect(try scene.shares(in: zone).isEmpty)
        }
    }

    @Test(arguments: Backend.allCases) func aDeletedZonesSharesEndInSlices(on backend: Backend) async throws {
        try await ZoneScene.run(on: backend) { scene throws in
            let (zone, connection, tenant) = (try Self.kitchen(in: scene), scene.connection, try scene.catalog().id)
            try scene.view().discard(scene.view().zone(zone.id), within: WorkBudget(0))
            #expect(throws: VirgaError.zoneNotFound) { try scene.view(of: "bob").zone(zone.id) }

            var slices = 0
            while try connection.zones.findDeleted(zone.key) != nil, slices < 100 {
                try ZoneScene.within(50) { try ZoneWriter.purgeSome(of: zone.key, on: connection) }
                slices += 1
            }

            #expect((4..<100).contains(slices))
            let feed = try connection.zoneChanges.page(
                for: "bob", ofOwnZones: false, after: 0, limit: 5, tenant: tenant)
            #expect(feed.map(\.isDeleted) == [true])
            #expect(try connection.shareAccess.shares(acceptedBy: "bob", tenant: tenant).isEmpty)
            #expect(try scene.shares(in: zone).isEmpty)
        }
    }

    @Test(arguments: Backend.allCases) func aDeletedAccountLeavesItsSharesInSlices(on backend: Backend) async throws {
        try await ZoneScene.run(on: backend) { scene throws in
            let (zone, accounts) = (try Self.kitchen(in: scene), try Accounts(scene.tenant, in: scene.connection))
            let share = ShareKey("share", in: zone.key)
            try ZoneScene.within(0) { try accounts.delete("bob") }
            #expect(try scene.connection.deletedMembers.first(from: 0)?.user == "bob")

            try accounts.continueDeleting("bob")

            #expect(try scene.connection.participants.all(of: share).isEmpty)
            #expect(try scene.connection.deletedMembers.first(from: 0)?.user == nil)
        }
    }

    @Test(arguments: Backend.allCases) func aDeletedAccountsIdempotencyKeysGoInSlices(on backend: Backend) async throws
    {
        try await ZoneScene.run(on: backend) { scene throws in
            let (connection, accounts) = (scene.connection, try Accounts(scene.tenant, in: scene.connection))
            let (home, reply) = (
                Home.public(of: try scene.catalog().id), RecordsReply(zone: .publicDefault, results: [])
            )
            for key in Self.jars {
                try connection.idempotentWrites.add(
                    reply, key: key, requestDigest: [1], of: "bob", expiresAt: .max, writing: home)
            }
            var left: [Int] = []
            try ZoneScene.within(36) { () throws in
                try accounts.delete("bob")
                while try connection.deletedMembers.first(from: 0) != nil, left.count < 10 {
                    try accounts.continueDeleting("bob")
                    left.append(
                        try Self.jars.count {
                            try connection.idempotentWrites.find($0, of: "bob", writing: home) != nil
                        })
                }
            }

            #expect(left == [6, 0])
        }
    }

    @Test(arguments: Backend.allCases) func aResetGivesUsersTheirZonesAgainInSlices(on backend: Backend) async throws {
        try await ZoneScene.run(on: backend) { scene throws in
            let administration = Administration(connection: scene.connection)
            _ = try Self.kitchen(in: scene)
            try ZoneScene.within(1) { _ = try administration.resetDevelopment(of: scene.tenant.container) }

            let cats = try scene.view(of: "cat", in: .private)
            #expect(try scene.view().allZones().map(\.id.name) == [ZoneID.defaultName])
            #expect(throws: VirgaError.zoneBusy) { try cats.zone(.callersDefault) }
            #expect(throws: VirgaError.zoneBusy) { try cats.allZones() }
            #expect(throws: VirgaError.zoneBusy) { try scene.view(of: "ann", in: .public).zone(.publicDefault) }
            try scene.connection.users.add("dan", alias: nil, tenant: scene.catalog().id)
            try administration.createDefaultZoneAndUserRecords(of: "dan", in: scene.catalog())

            let publicZone = try scene.view(of: "ann", in: .public).possiblyBusyZone(.publicDefault)
            #expect(try ZoneScene.within(1) { try scene.settle(publicZone) } == 3)
            #expect(try Set(scene.shares(in: publicZone).keys) == ["ann", "bob", "cat", "dan"])
            #expect(try Array(scene.shares(in: cats.zone(.callersDefault)).keys) == ["cat"])
        }
    }

    @Test(arguments: Backend.allCases) func participantsCountTowardTheWorkOfABatch(on backend: Backend) async throws {
        try await ZoneScene.run(on: backend) { scene throws in
            let zone = try Self.kitchen(in: scene)
            try scene.accept("share", in: zone, as: "cat")
            var writer = try scene.view().writer(for: scene.view().zone(zone.id))

            try writer.endShare(#require(try writer.existing("share")))

            #expect(writer.operationsWork == 8)
        }
    }

    @Test(arguments: Backend.allCases) func aQueuedCascadeSparesWhatIsSavedUnderANewTarget(on backend: Backend)
        async throws
    {
        try await ZoneScene.run(on: backend) { scene throws in
            let zone = try scene.view().zone(.callersDefault)
            try scene.modify([.jar("moved"), .jar("shelf")] + Self.jars.map { .jar($0, on: "shelf") }, in: zone.id)
            try scene.modify([.jar("last", on: "shelf")], in: zone.id)
            try ZoneScene.within(20) { try scene.modify([.deleting("shelf")], in: zone.id) }
            try scene.modify([.jar("shelf"), .jar("moved", on: "shelf"), .jar("new", on: "shelf")], in: zone.id)

            while try scene.connection.cascades.oldest(in: zone.key) != nil {
                try ZoneScene.within(50) { try QueuedCascades(connection: scene.connection).advance(in: zone.key) }
            }

            // The last may have been saved in the millisecond of the deletion.
            #expect(try Set(scene.shares(in: zone).keys).subtracting(["last"]) == ["ann", "shelf", "moved", "new"])
        }
    }

    @Test(arguments: Backend.allCases) func aRepeatedValueEndsTheTrialOfAUniqueRule(on backend: Backend) async throws {
        try await ZoneScene.run(on: backend) { scene throws in
            let (zone, table) = (try Self.kitchen(in: scene), scene.connection.indexes)
            let definition = IndexDefinition(parts: [IndexPart(field: "shelf")])
            let tenant = try scene.catalog().id
            let id =
                try scene.catalog().indexes(of: "Jar").first { $0.definition == definition }?.id
                ?? table.add(definition, type: "Jar", state: .ready, tenant: tenant)
            try table.setTrial(of: id, from: 0, to: 7, tenant: tenant)
            try SchemaWriter.restamp(scene.catalog(), in: scene.connection)

            #expect(try scene.modify([.jar("first", on: "room"), .jar("loose")], in: zone.id) == nil)
            #expect(try table.trial(of: id, tenant: tenant) == 7)
            #expect(try scene.modify([.jar("second", on: "room")], in: zone.id) == nil)
            #expect(try table.trial(of: id, tenant: tenant) == 0)
        }
    }

    @Test func tenantsTakeTurnsAndSoDoTheirZones() throws {
        let zones = [(1, 5), (1, 6), (1, 7), (2, 8)].map { (tenant: Int64, id: Int64) in
            ZoneKey(home: .public(of: tenant), id: id)
        }
        let turns = Rotation()
        let order = try (0..<8).map { _ in
            try turns.nextZone { after in zones.first { ($0.home.number, $0.id) > (after.home.number, after.id) } }?.id
        }
        #expect(order == [5, 8, 6, 8, 7, 8, 5, 8])
    }

    /// The same writes go to two zones, and in one of them nearly everything is left to slices.
    @Test(arguments: UInt64(1)...2) func slicesEndWhereOneTransactionWould(seed: UInt64) async throws {
        try await ZoneScene.run(on: .sqlite) { scene throws in
            var random = SeededGenerator(state: seed)
            let (whole, sliced) = (try scene.addZone("Whole"), try scene.addZone("Sliced"))
            let (names, shares) = ((0..<12).map { Text("r\($0)") }, ["s", "t", Share.zoneShareName] as [Text])
            func roll(_ sides: Int) -> Int { Int.random(in: 0..<sides, using: &random) }
            func name(inTen chance: Int = 10) -> Text? { roll(10) < chance ? names[roll(names.count)] : nil }
            func operation() -> RecordOperation {
                let (own, share) = (names[roll(names.count)], shares[roll(5) / 2])
                return switch roll(20) {
                case 0..<3: .deleting(own)
                case 3: .deleting(share)
                case 4..<7: .sharing(share == Share.zoneShareName ? nil : own, as: share)
                default: .jar(own, under: name(inTen: 7), on: name(inTen: 4), pinning: name(inTen: 1))
                }
            }
            var slices = 0
            for step in 0..<250 {
                let (budget, guest) = (1 + roll(12), ZoneScene.guests[roll(2)])
                if roll(5) == 0 {
                    let share = shares[roll(shares.count)]
                    try scene.accept(share, in: whole, as: guest)
                    try ZoneScene.within(budget) { try scene.accept(share, in: sliced, as: guest) }
                } else {
                    let user = roll(4) == 0 ? guest : "ann"
                    let batch = (0...(user == "ann" ? roll(3) : 0)).map { _ in operation() }
                    let refusal = try ZoneScene.within(budget) { try scene.modify(batch, in: sliced.id, as: user) }
                    // A batch may be refused for what its unfinished beginning hides.
                    if refusal == nil || batch.count == 1 {
                        let expected = try scene.modify(batch, in: whole.id, as: user)
                        try #require((refusal == nil) == (expected == nil), "\(step): \(batch)")
                    }
                }
                let backlog: Zone.Backlog = roll(4) == 0 ? .nothing : .feeds
                slices += try ZoneScene.within(budget) { try scene.settle(sliced, to: backlog) }
                let placed = try scene.shares(in: sliced)
                try #require(try placed == scene.shares(in: whole), "\(step)")
                for guest in ZoneScene.guests where backlog == .nothing {
                    let joined = try scene.connection.shareAccess.shares(acceptedBy: guest, in: sliced.key)
                    let visible = Set(placed.filter { joined[$0.value] != nil }.keys)
                    try #require(try scene.feed(of: guest, in: sliced) == visible, "\(step)")
                    try #require(try scene.feed(of: guest, in: whole) == visible, "\(step)")
                }
            }
            #expect(slices > 5)
        }
    }
}
