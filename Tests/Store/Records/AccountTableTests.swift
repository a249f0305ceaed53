import Testing
import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

struct AccountTableTests {
    @Test(arguments: Backend.allCases) func aUserIsFoundByNameAliasOrAddressInTheirTenantOnly(on backend: Backend)
        async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (users, tenant) = (scene.connection.users, scene.tenant)
            try users.add("_1", alias: "ann", tenant: tenant)
            try users.add("_2", alias: nil, tenant: tenant)
            try users.setEmail("Bob@Example.org", of: "_2", tenant: tenant)

            #expect(try users.find(nameOrAlias: "ann", tenant: tenant)?.name == "_1")
            #expect(try users.claim(email: "BOB@example.org", tenant: tenant)?.email == "bob@example.org")
            #expect(try users.page(matching: "Bo", limit: 5, tenant: tenant).map(\.name) == ["_2"])
            #expect(try users.page(after: "_1", limit: 5, tenant: tenant).map(\.name) == ["_2"])
            #expect(try users.find("_1", tenant: scene.other) == nil && !users.hasAny(in: scene.other))
        }
    }

    @Test(arguments: Backend.allCases) func revokingATokenEndsItsSessionsInEveryHome(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let sessions = scene.connection.sessions
            let begun: [(user: Text, token: Text, tenant: Int64)] = [
                ("ann", "old", scene.tenant), ("bob", "old", scene.tenant), ("cat", "new", scene.tenant),
                ("ann", "old", scene.other),
            ]
            for (user, token, tenant) in begun {
                try sessions.add(
                    SessionDescription(id: [1], createdAt: 0, userAgent: nil), of: user, apiToken: token, endsAt: 100,
                    tenant: tenant)
            }

            try sessions.endAll(begunWith: "old", tenant: scene.tenant, at: 10)

            let isOpen = try begun.map {
                try sessions.isOpen(SessionKey(id: [1], user: $0.user, tenant: $0.tenant), at: 10)
            }
            #expect(isOpen == [false, false, true, true])
            #expect(try sessions.ending(before: 11).map(\.user).sorted() == ["ann", "bob"])
        }
    }

    @Test(arguments: Backend.allCases) func usageIsTheSumOverAUsersHomeAndThePublicOne(on backend: Backend) async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (usage, tenant) = (scene.connection.usage, scene.tenant)
            try usage.add(100, to: "ann", writing: Home(of: "ann", tenant: tenant))
            try usage.add(-30, to: "ann", writing: .public(of: tenant))
            // A participant's upload is given back while they write in somebody else's zone.
            try usage.add(-5, to: "ann", writing: Home(of: "bob", tenant: tenant))
            try usage.add(7, to: "bob", writing: .public(of: tenant))
            try usage.add(1000, to: "ann", writing: .public(of: scene.other))

            #expect(
                try [
                    usage.bytes(of: "ann", tenant: tenant), usage.bytes(of: "bob", tenant: tenant),
                    usage.bytes(in: tenant),
                ] == [65, 7, 72])
        }
    }

    @Test(arguments: Backend.allCases) func anIdempotencyKeyIsItsUsersInEachDatabase(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (writes, tenant, owners) = (
                scene.connection.idempotentWrites, scene.tenant, [ZoneID.publicOwner, "ann", "bob"]
            )
            for (number, owner) in owners.enumerated() {
                try writes.add(
                    RecordsReply(zone: .publicDefault, results: []), key: owner, requestDigest: [UInt8(number)],
                    of: "ann",
                    expiresAt: Int64(number), writing: Home(of: owner, tenant: tenant))
            }
            func digests(of user: Text) throws -> [Bytes] {
                try owners.compactMap {
                    try writes.find($0, of: user, writing: Home(of: $0, tenant: tenant))?.requestDigest
                }
            }

            #expect(try digests(of: "ann") == [[0], [1], [2]] && digests(of: "bob").isEmpty)
            #expect(try writes.removeExpired(at: 9, limit: 1) == 1 && digests(of: "ann") == [[1], [2]])
            #expect(try writes.removeSome(of: "ann", tenant: tenant, limit: 1) == 1 && digests(of: "ann").count == 1)
            #expect(try writes.removeSome(of: "ann", tenant: tenant, limit: 2) == 1)
            #expect(try digests(of: "ann").isEmpty)
        }
    }

    @Test(arguments: Backend.allCases) func aQueueKeepsItsLatestWriteAndTheIdlestMakesWay(on backend: Backend)
        async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (writes, tenant) = (scene.connection.idempotentWrites, scene.tenant)
            let (reply, home) = (RecordsReply(zone: .publicDefault, results: []), Home(of: "ann", tenant: tenant))
            try writes.add(reply, key: "a", requestDigest: [9], of: "ann", expiresAt: 0, writing: home)
            let queues: [Text] = ["a", "b", "a", "c"]
            for (time, queue) in queues.enumerated() {
                try writes.setLatest(
                    reply, in: queue, requestDigest: [UInt8(time)], of: "ann", expiresAt: Int64(time),
                    keeping: (2, .max),
                    writing: home)
            }

            let latest = try queues.map {
                try writes.findLatest(in: $0, of: "ann", writing: home)?.requestDigest
            }
            #expect(latest == [[2], nil, [2], [3]])
            #expect(try writes.find("a", of: "ann", writing: home)?.requestDigest == [9])
        }
    }

    @Test(arguments: Backend.allCases) func queuesThatGrowPushOutTheIdlest(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (writes, tenant) = (scene.connection.idempotentWrites, scene.tenant)
            let queues: [Text] = ["a", "b", "c"]
            let result = RecordResult(name: Text(String(repeating: "x", count: 200)))
            for (round, count) in [0, 20].enumerated() {
                for (turn, queue) in queues.enumerated() {
                    try writes.setLatest(
                        RecordsReply(zone: .publicDefault, results: Array(repeating: result, count: count)), in: queue,
                        requestDigest: [], of: "ann", expiresAt: Int64(3 * round + turn), keeping: (10, 10_000),
                        writing: Home(of: "ann", tenant: tenant))
                }
            }

            let home = Home(of: "ann", tenant: tenant)
            #expect(try queues.filter { try writes.findLatest(in: $0, of: "ann", writing: home) != nil } == ["b", "c"])
        }
    }

    @Test(arguments: Backend.allCases) func attemptsCountWithinAWindowAndThenStartOver(on backend: Backend) async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let attempts = scene.connection.attempts
            func guess(at now: Int64) throws -> [Int64] {
                let tries = try attempts.add(to: "guess", window: 10, tenant: scene.tenant, at: now)
                return [tries.count, tries.expiresAt]
            }

            #expect(try [guess(at: 0), guess(at: 9)] == [[1, 10], [2, 10]])
            try attempts.takeOneBack(from: "guess", tenant: scene.tenant)
            #expect(try [guess(at: 9), guess(at: 10)] == [[2, 10], [1, 20]])
            #expect(
                try [attempts.removeExpired(at: 20, limit: 5), attempts.removeExpired(at: 21, limit: 5)] == [0, 1])
        }
    }

    @Test(arguments: Backend.allCases) func anUploadWaitsOnceUntilItsLatestReceiptExpires(on backend: Backend)
        async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (uploads, tenant, photo) = (scene.connection.pendingUploads, scene.tenant, Asset(digest: [1], size: 40))

            #expect(
                try uploads.add(photo, of: "ann", until: 10, tenant: tenant)
                    && !uploads.add(photo, of: "ann", until: 20, tenant: tenant))
            #expect(try uploads.claim(among: [photo, photo], of: "ann", tenant: tenant) == [photo])
            #expect(try uploads.claim(among: [photo], of: "bob", tenant: tenant).isEmpty)
            #expect(try uploads.takeExpired(at: 15, limit: 5).isEmpty)
            #expect(
                try uploads.takeExpired(at: 21, limit: 5).map(\.size) == [40]
                    && uploads.bytes(of: "ann", tenant: tenant) == 0)
        }
    }

    @Test(arguments: Backend.allCases) func aTaskFallsDueAgainAndOnlyItsLatestTurnCanPutItOff(on backend: Backend)
        async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let tasks = scene.connection.outgoingTasks
            try tasks.add(.mail, [7], about: [1], tenant: scene.other, now: 0, expiresAt: 100)
            try tasks.add(.revocation, [8], about: [2], tenant: scene.other, now: 0, expiresAt: nil)
            let first = try #require(try tasks.due(.mail, now: 0, limit: 5).first)
            try tasks.begin(first.claim, until: 10)
            #expect(
                try first.sealed == [7] && first.claim.tenant == scene.other
                    && tasks.due(.mail, now: 9, limit: 5).isEmpty)

            let second = try #require(try tasks.due(.mail, now: 10, limit: 5).first)
            try tasks.begin(second.claim, until: 20)
            try tasks.putOff(first.claim, until: 90)

            #expect(try tasks.backlog(.mail, now: 10) == (1, 20))
            #expect(try tasks.removeExpired(now: 100, limit: 5) == 1)
            try tasks.cancel(about: [2], tenant: scene.tenant)
            #expect(try tasks.backlog(.revocation, now: 100).count == 1)
            try tasks.cancel(about: [2], tenant: scene.other)
            #expect(try tasks.backlog(.revocation, now: 100).count == 0)
        }
    }

    @Test(arguments: Backend.allCases) func pendingRemovalsAreTakenInOrderAcrossHomes(on backend: Backend) async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (removals, share) = (scene.connection.pendingRemovals, ShareKey("one", in: try scene.zone(of: "ann")))
            try removals.add(.account("bob"), tenant: scene.other)
            try removals.add(.participants(of: share, later: nil), tenant: scene.tenant)

            guard case (scene.other, .account("bob"))? = try removals.takeFirst(),
                case (scene.tenant, .participants(of: share, later: nil))? = try removals.takeFirst()
            else { throw Failure("they came back changed, or in another order") }
            #expect(try removals.takeFirst() == nil)
        }
    }
}
