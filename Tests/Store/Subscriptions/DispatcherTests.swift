import Testing
import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire

@testable import VirgaSubscriptions

extension SQLConnection {
    fileprivate func subscribe(_ user: Text, devices count: Int = 1, firesOnce: Bool = false) throws {
        var subscription = Pantry.subscription("jars", Condition())
        subscription.firesOnce = firesOnce
        try subscriptions(of: Pantry.tenant).add(subscription, of: user, in: .public, savedAt: 0)
        for _ in 0..<count {
            try devices.add(
                token: Random.bytes(16), of: user, in: Pantry.tenant, listens: true,
                .init(installation: nil, session: nil, route: nil, at: 0))
        }
    }

    /// The user of each notification, in the order of the logs.
    fileprivate func notified() throws -> [Text] {
        try all("SELECT member FROM notifications n JOIN devices d ON d.id = n.device ORDER BY n.id") { $0.text(0) }
    }

    /// Returns how many notifications the slice added.
    @discardableResult fileprivate func advance(_ dispatcher: inout Dispatcher, for milliseconds: Int64) throws -> Int64
    {
        let before = try notifications.countUntaken()
        let slice = try dispatcher.match(in: self, now: 20, within: Stint(milliseconds: milliseconds))
        _ = try slice.store(lease: .sole, in: self, now: 20)
        return try notifications.countUntaken() - before
    }
}

struct DispatcherTests {
    private static let created = Pantry.event(.create, of: Pantry.jar([:]))

    @Test(arguments: Backend.allCases) func aCrowdIsNotifiedInSlicesAndOnceDespiteACrash(on backend: Backend)
        async throws
    {
        try await backend.newStore(.subscriptions).write { connection in
            try connection.subscribe("ann", devices: 700)
            try connection.subscribe("bob")
            let page = Pantry.page(of: [Self.created], type: Pantry.jarType())
            var (crashed, next) = (try Dispatcher(page), try Dispatcher(page))

            #expect(try connection.advance(&crashed, for: 60_000) == 500)
            #expect(crashed.finished == 0)
            let added = try (0..<2).map { _ in try connection.advance(&next, for: 60_000) }
            #expect(added == [0, 201] && next.finished == 1)
        }
    }

    @Test(arguments: Backend.allCases) func theShortestSlicesKeepTheOrder(on backend: Backend) async throws {
        try await backend.newStore(.subscriptions).write { connection in
            for user in ["ann", "bob", "cat"] as [Text] { try connection.subscribe(user, firesOnce: user == "bob") }
            var dispatcher = try Dispatcher(Pantry.page(of: [Self.created, Self.created], type: Pantry.jarType()))

            while dispatcher.finished < 2 {
                let added = try connection.advance(&dispatcher, for: 0)
                #expect(added <= 1)
            }
            #expect(try connection.notified() == ["ann", "bob", "cat", "ann", "cat"])
        }
    }

    @Test(arguments: Backend.allCases) func onlySubscribersRolesAreAskedForAPageAtATime(on backend: Backend)
        async throws
    {
        try await backend.newStore(.subscriptions).write { connection in
            for number in 0..<250 { try connection.subscribe(Text("user\(number)")) }
            let page = Pantry.page(of: [Self.created, Self.created], type: Pantry.jarType(readBy: "Cook"))
            var (dispatcher, asked) = (try Dispatcher(page), [Int]())

            while dispatcher.finished < 2 {
                try connection.advance(&dispatcher, for: 60_000)
                guard case let users = dispatcher.usersInQuestion, !users.isEmpty else { continue }
                asked.append(users.count)
                dispatcher.learn(
                    users.map { RoleHolding(user: $0, role: $0 == "user3" || $0 == "user240" ? "Cook" : "Guest") })
            }
            #expect(asked == [200, 50])
            #expect(try connection.notified() == ["user3", "user240", "user3", "user240"])
        }
    }

    @Test(arguments: Backend.allCases) func nothingIsMatchedPastABanUntilItHasHadItsEffect(on backend: Backend)
        async throws
    {
        try await backend.newStore(.subscriptions).write { connection in
            for user in ["ann", "bob"] as [Text] { try connection.subscribe(user) }
            var dispatcher = try Dispatcher(
                Pantry.page(of: [Self.created, .userBanned("ann"), Self.created], type: Pantry.jarType()))

            for _ in 0..<2 { try connection.advance(&dispatcher, for: 60_000) }
            #expect(dispatcher.finished == 1)
            let count = try AccountCleanup(connection: connection).run(after: dispatcher.accountEvents)
            dispatcher.skip(accountEvents: count)
            try connection.advance(&dispatcher, for: 60_000)
            #expect(try connection.notified() == ["bob", "bob"] && dispatcher.finished == 3)
        }
    }
}
