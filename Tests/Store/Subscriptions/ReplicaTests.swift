import Testing
import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire

@testable import VirgaSubscriptions

/// Two openings of one PostgreSQL store, which have sessions of their own as two replicas do.
private struct Pair {
    let first: TestStore
    let second: TestStore

    init() async throws {
        first = try await Backend.postgres.newStore(.subscriptions)
        second = try await TestStore(.subscriptions, at: first.location)
    }

    /// Nobody's lease runs out unless the test says so, however slow the machine is.
    func renew(_ replica: Int64, isCutOff: Bool = false) async throws -> Membership.Lease {
        try await (replica == 1 ? first : second).write {
            let lease = try Membership.renew(replica, isCutOff: isCutOff, in: $0)
            try $0.run("UPDATE replicas SET renewed_at = renewed_at + 600000 WHERE replica = $1", replica)
            return lease
        }
    }

    func expire(_ replica: Int64) async throws {
        try await second.write { try $0.run("UPDATE replicas SET renewed_at = 0 WHERE replica = $1", replica) }
    }

    func holds(_ lease: Membership.Lease) async throws -> Bool {
        do { try await second.write { try lease.lock(.logs, in: $0) } } catch is Membership.Lease.Lost { return false }
        return true
    }
}

struct ReplicaTests {
    private static let tenant = Tenant(container: "iCloud.pantry", environment: .production)
    private static let ann = Caller(tenant: tenant, scope: .private, user: "ann", device: nil, requestID: "")

    @Test(arguments: 1...70) func everyPartHasOneReplica(count: Int) {
        let shares = OutboxParts.divided(amongCutOff: Array(repeating: false, count: count))
        #expect(Array(shares.joined()) == Array(OutboxParts.all))
        #expect(shares.allSatisfy { (64 / count...64 / count + 1).contains($0.count) })
    }

    @Test func partsAreDividedAnewAndEachEarlierLeaseIsThenRefused() async throws {
        let pair = try await Pair()
        let alone = try await pair.renew(1)
        #expect(try await pair.renew(1).parts == 0..<64)
        #expect(try await pair.holds(alone))

        let joined = try await pair.renew(2)
        #expect(try await [pair.renew(1).parts, joined.parts] == [0..<32, 32..<64])
        #expect(try await [pair.holds(alone), pair.holds(joined)] == [false, true])

        #expect(try await pair.renew(2, isCutOff: true).parts.isEmpty)
        #expect(try await pair.renew(1).parts == 0..<64)
        // It has the same parts again, but another has had them meanwhile.
        #expect(try await !pair.holds(alone))
        #expect(try await pair.renew(1, isCutOff: true).parts == 0..<32)

        try await pair.expire(1)
        #expect(try await pair.renew(2).parts == 0..<64)
        #expect(try await pair.renew(1).parts == 32..<64)
    }

    @Test func aReplicaThatFreezesWithTheLogsLockedLosesTheLock() async throws {
        let pair = try await Pair()
        let frozen = try await pair.renew(1)
        let stuck = Task {
            try await pair.first.write {
                try frozen.lock(.logs, in: $0)
                _ = try $0.exists("SELECT pg_sleep(25)")
            }
        }
        let sleeping: SQL =
            "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()"
        while try await !pair.second.read({ try $0.exists(sleeping) }) { try await Task.sleep(for: .milliseconds(10)) }

        try await pair.expire(1)
        #expect(try await pair.holds(pair.renew(2)))
        await #expect(throws: (any Error).self) { try await stuck.value }
    }

    @Test func matchingNeedsNoLockAndWhatGoesMeanwhileGetsNothing() async throws {
        let pair = try await Pair()
        let lease = try await pair.renew(1)
        try await pair.first.write { connection in
            for id in ["kept", "dropped"] as [Text] {
                try connection.subscriptions(of: Self.tenant).add(
                    Subscription(id: id), of: "ann", in: .private, savedAt: 0)
            }
            for _ in 0..<2 {
                _ = try Devices(connection: connection).register(
                    RegisterDeviceRequest(caller: Self.ann, apnsEnvironment: .production), now: 1)
            }
        }
        let write = Event.Write(id: Random.bytes(16), zone: ZoneID(name: "Pantry", owner: "ann"))
        let event = CommittedEvent(id: write.id, tenant: Self.tenant, committedAt: 1, event: .zoneCreated(by: write))
        let page = OutboxPage(
            tenant: Self.tenant, tenantNumber: 1, entries: [OutboxEntry(position: 1, event: event.message)])
        let locks =
            "SELECT 1 FROM pg_locks l JOIN pg_database d ON d.oid = l.database WHERE datname = current_database()"

        async let removal: Void = pair.second.write { connection in
            try connection.lock(.logs, .exclusive)
            try connection.run("LOCK TABLE channel_keys")
            // The dispatcher asks for the lock once it has matched.
            while try !connection.exists(SQL(unsafeText: locks + " AND locktype = 'advisory' AND NOT granted")) {
                try connection.run("SELECT pg_sleep(0.01)")
            }
            let subscriptions = connection.subscriptions(of: Self.tenant)
            try subscriptions.remove(#require(try subscriptions.find("dropped", of: "ann", in: .private)).id)
            try connection.devices.remove(#require(try connection.devices.all(of: "ann", in: Self.tenant).first).id)
        }
        let isLocked = SQL(unsafeText: locks + " AND relation = to_regclass('channel_keys') AND granted")
        while try await !pair.first.read({ try $0.exists(isLocked) }) { try await Task.sleep(for: .milliseconds(10)) }
        try await pair.first.write { try $0.dispatch(page, lease: lease) }
        try await removal

        #expect(try await pair.first.read { try $0.integer("SELECT count(*) FROM notifications") } == 1)
    }
}
