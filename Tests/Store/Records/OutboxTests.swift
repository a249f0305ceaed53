import Testing
import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

@testable import VirgaRecordStore

extension RecordStoreScene {
    fileprivate func catalog(_ id: Int64? = nil) throws -> Catalog {
        try Catalog.load(id: id ?? tenant, in: connection)
    }

    /// Offers the outbox the creation of a public record.
    fileprivate func create(_ type: String, in id: Int64? = nil, bytes: Int = 1) throws {
        let event = Event.recordChanged(
            .init(kind: .create, type: type, encoded: Bytes(repeating: 1, count: bytes)),
            by: .init(id: [1], zone: .publicDefault))
        try connection.outbox.add(event, in: .public(of: id ?? tenant), of: catalog(id), nowMicroseconds: 0)
    }

    fileprivate func waiting(in parts: Range<Int> = OutboxParts.all) throws -> [(type: String?, place: OutboxPlace)] {
        try connection.outbox.pages(for: .subscriptions, in: parts, likely: Set(parts)).pages.joined()
            .map { ($0.committed.event.changedRecord?.type, $0.place) }
    }
}

struct OutboxTests {
    @Test(arguments: Backend.allCases) func onlyWhatIsWantedGetsARow(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene in
            let interests = scene.connection.interests
            try scene.create("Jar")
            #expect(try scene.connection.outbox.count() == 0)

            try interests.state([.publicRecords(type: "Jar")], of: .subscriptions, in: scene.catalog())
            try interests.state([.everything], of: .subscriptions, in: scene.catalog(), until: 10)
            #expect(try !interests.removeEnded(before: 10))
            try scene.create("Lid")
            #expect(try interests.removeEnded(before: 11))
            for type in ["Cork", "Jar"] { try scene.create(type) }
            try scene.create("Jar", in: scene.other)
            #expect(try scene.waiting().map(\.type) == ["Lid", "Jar"])
        }
    }

    @Test(arguments: Backend.allCases) func aTenantSendsEverythingUntilItIsTold(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene in
            let interests = scene.connection.interests
            for _ in 0..<2 { try interests.markUnstatedEverywhere(for: .subscriptions) }
            try interests.state([.publicRecords(type: "Jar")], of: .subscriptions, in: scene.catalog())
            try scene.create("Lid")
            #expect(try interests.unstatedTenants(for: .subscriptions).count == 2)

            try interests.markStated(for: .subscriptions, in: scene.catalog())
            for type in ["Cork", "Jar"] { try scene.create(type) }
            try scene.create("Seal", in: scene.other)
            #expect(try scene.waiting().map(\.type) == ["Lid", "Jar", "Seal"])
            #expect(try interests.unstatedTenants(for: .subscriptions) == [scene.catalog(scene.other).tenant])
        }
    }

    @Test(arguments: Backend.allCases) func anAcknowledgementTakesNoOtherRow(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene in
            let outbox = scene.connection.outbox
            try scene.connection.interests.state([.everything], of: .subscriptions, in: scene.catalog())
            for type in ["A", "B", "Late", "C", "Another's"] { try scene.create(type) }
            var places = try scene.waiting().map(\.place)
            try scene.connection.run("UPDATE outbox SET consumer = 'another' WHERE id = $1", places[4].position)
            places.remove(at: 2)

            try outbox.acknowledge(places, for: .subscriptions)
            #expect(try scene.waiting().map(\.type) == ["Late"])
            #expect(try outbox.count() == 2)
        }
    }

    @Test(arguments: Backend.allCases) func aPositionThatIsGivenAgainIsNotAcknowledged(on backend: Backend) async throws
    {
        try await RecordStoreScene.run(on: backend) { scene in
            try scene.connection.interests.state([.everything], of: .subscriptions, in: scene.catalog())
            for type in ["Kept", "Lost"] { try scene.create(type) }
            let handled = try scene.waiting().map(\.place)
            try scene.connection.run("DELETE FROM outbox WHERE id = $1", handled[1].position)
            try scene.connection.setLastID(handled[0].position, of: OutboxTable.definition)
            try scene.create("New")
            try #require(try scene.waiting().map(\.place.position) == handled.map(\.position))

            try scene.connection.outbox.acknowledge(handled, for: .subscriptions)
            #expect(try scene.waiting().map(\.type) == ["New"])
        }
    }

    @Test(arguments: Backend.allCases) func tenantsTakeTurnsAndAPageEndsAtAMebibyte(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene in
            try scene.connection.interests.markUnstatedEverywhere(for: .subscriptions)
            try scene.connection.tenants.restampAll()
            for _ in 0..<4 { try scene.create("Jar", bytes: 600_000) }
            try scene.create("Lid", in: scene.other)
            func types(in parts: Range<Int> = OutboxParts.all, after last: Int64 = 0, busy: Set<Int64> = []) throws
                -> [[String?]]
            {
                try scene.connection.outbox.pages(
                    for: .subscriptions, in: parts, likely: Set(parts), after: last, busy: busy
                )
                .pages.map { $0.map { $0.committed.event.changedRecord?.type } }
            }
            let part = Home.public(of: scene.other).outboxPart
            try #require(part != Home.public(of: scene.tenant).outboxPart)

            #expect(try types() == [["Jar", "Jar"], ["Lid"]])
            #expect(try types(after: scene.tenant) == [["Lid"], ["Jar", "Jar"]])
            #expect(try types(busy: [scene.tenant]) == [["Lid"]])
            #expect(try types(in: part..<part + 1) == [["Lid"]])
        }
    }

    @Test(arguments: Backend.allCases) func aDeletedTenantsRowsAreNotReadWhileTheyGo(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene in
            let (tenants, outbox) = (scene.connection.tenants, scene.connection.outbox)
            try scene.connection.interests.state([.everything], of: .subscriptions, in: scene.catalog())
            for _ in 0..<3 { try scene.create("Jar", bytes: 3 << 20) }

            try tenants.markDeleted(scene.tenant)
            try tenants.eraseSlice(of: scene.tenant)
            #expect(try outbox.count() == 1 && scene.waiting().isEmpty && tenants.firstDeleted() != nil)
            try tenants.eraseSlice(of: scene.tenant)
            #expect(try outbox.count() == 0 && tenants.firstDeleted() == nil)
        }
    }

    @Test func aSignOutComesBeforeLaterChangesInEveryPart() async throws {
        try await RecordStoreScene.run(on: .postgres) { scene throws in
            try scene.connection.interests.state([.everything], of: .subscriptions, in: scene.catalog())
            let (ann, part) = (Home(of: "ann", tenant: scene.tenant), Home.public(of: scene.tenant).outboxPart)
            try #require(ann.outboxPart != part)
            for isReminder in [true, false] {
                try scene.connection.outbox.add(
                    .sessionsEnded([[1]], user: "ann"), in: ann, of: scene.catalog(), isReminder: isReminder,
                    nowMicroseconds: 0)
            }
            try scene.create("Jar")

            #expect(try scene.waiting(in: part..<part + 1).map(\.type) == [nil, "Jar"])
            #expect(try scene.connection.outbox.count() == 1 + 64 + 1)
        }
    }

    /// That is what keeps a save's row on the save's worker, under Citus.
    @Test func aPartIsARangeOfPostgresOwnHash() async throws {
        try await RecordStoreScene.run(on: .postgres) { scene throws in
            func part(of home: Home) throws -> Int {
                Int(try scene.connection.integer("SELECT (hashint8($1) + 2147483648) >> 26", home))
            }
            for number in 0..<200 {
                let home = Home(of: Text("user\(number)"), tenant: Int64(number * number * 1000 + 1))
                let expected = try part(of: home)
                #expect(home.outboxPart == expected)
            }
            let standIns = OutboxParts.all.map(Home.standIn(forOutboxPart:))
            let parts = try standIns.map(part)
            #expect(parts == Array(OutboxParts.all))
            #expect(standIns.allSatisfy { $0.tenant == 0 })
        }
    }
}
