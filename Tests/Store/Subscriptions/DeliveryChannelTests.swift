import Testing
import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire

@testable import VirgaSubscriptions

/// All that a new channel has to be. It answers from a script, and keeps what it was asked to send.
@EventLoop
private final class ScriptedChannel: DeliveryChannel {
    nonisolated static let name = "scripted"
    nonisolated static let title = "Scripted"
    nonisolated static let flags: [Flag] = []

    let retryDelay: Int64 = 1
    var script: [DeliveryResult] = []
    var sent: [(push: Push, secret: String)] = []

    init(_ settings: Settings) {}

    func connect(with key: ChannelKey) -> any ChannelConnection { Connection(channel: self, key: key) }

    @EventLoop
    private final class Connection: ChannelConnection {
        let channel: ScriptedChannel
        let key: ChannelKey

        init(channel: ScriptedChannel, key: ChannelKey) { (self.channel, self.key) = (channel, key) }

        func send(_ push: Push) -> DeliveryResult? {
            channel.sent.append((push, String(decoding: (try? key.openSecret()) ?? [], as: UTF8.self)))
            return channel.script.isEmpty ? .delivered : channel.script.removeFirst()
        }

        func close() {}
    }
}

/// The service's own dispatcher, queue and sender, with that channel and Ann's subscription to her database.
@EventLoop
private struct Scene {
    nonisolated static let tenant = Tenant(container: "iCloud.pantry", environment: .production)
    nonisolated static let ann = Caller(tenant: tenant, scope: .private, user: "ann", device: nil, requestID: "")

    let store: TestStore
    let channel: ScriptedChannel
    private let cipher: Cipher
    private let sender: PushSender

    init(_ store: TestStore) async throws {
        let secrets = Scratch.newPath()
        try KeyFile.create(.encryption, in: secrets)
        self.store = store
        cipher = try Cipher(keysIn: secrets)
        channel = ScriptedChannel(try Settings(arguments: [], flags: []))
        sender = PushSender(
            through: channel, writer: store.writer, readers: store.readers, cipher: cipher,
            membership: Membership(writer: store.writer), retention: Clock.hour)
        try await store.write {
            try $0.subscriptions(of: Self.tenant).add(
                Subscription(id: "all"), of: "ann", in: .private, savedAt: 0)
        }
    }

    func register(token: Bytes, through channel: String = ScriptedChannel.name) async throws {
        let request = RegisterDeviceRequest(
            caller: Self.ann, token: token, apnsEnvironment: .production, bundleID: "hallway", channel: channel)
        try await store.write { try Devices(connection: $0).register(request, now: 1) }
    }

    func setKey(_ secret: String) async throws {
        let request = SetPushKeyRequest(
            container: Self.tenant.container, key: AppleKey(teamID: "issuer", keyID: "key", pem: secret))
        try await store.write { [cipher] in
            try ChannelKeys(channel: ScriptedChannel.self, connection: $0).set(request, cipher: cipher, now: Clock.now)
        }
    }

    /// Dispatches the creation of each zone. A zone's name is also its event's ID.
    func create(_ zones: String...) async throws {
        let entries = zones.map { name in
            let write = Event.Write(
                id: Bytes(name.utf8) + Bytes(repeating: 0, count: 16), zone: ZoneID(name: Text(name), owner: "ann"))
            let event = CommittedEvent(
                id: write.id, tenant: Self.tenant, committedAt: 1, event: .zoneCreated(by: write))
            return OutboxEntry(position: 0, event: event.message)
        }
        try await store.write { try $0.dispatch(OutboxPage(tenant: Self.tenant, tenantNumber: 1, entries: entries)) }
    }

    func answer(_ results: DeliveryResult...) { channel.script = results }

    /// Runs the sender until the channel's queue is empty.
    func drain() async throws {
        for _ in 0..<2000 {
            _ = try await sender.startDueTurns()
            let queued = try await store.read { try $0.notifications.queuedPushes(for: ScriptedChannel.name) }
            if queued.count == 0 { return }
            await EventLoop.sleep(milliseconds: 10)
        }
        throw Failure("the queue never emptied")
    }

    /// What an administrator sees, oldest first.
    func deliveries() async throws -> [String] {
        let page = try await store.read {
            try Listings(connection: $0).deliveries(ListingRequest(tenant: Self.tenant, limit: 100), now: Clock.now)
        }
        return page.deliveries.reversed().map {
            "\($0.channel ?? "") \($0.outcome) \($0.attempts ?? 0)" + ($0.reason.map { " \($0)" } ?? "")
        }
    }

    var zonesSent: [String] {
        channel.sent.map {
            String(decoding: $0.push.payload, as: UTF8.self).firstMatch(of: /"zid":"(\w+)"/).map { String($0.1) } ?? ""
        }
    }
}

struct DeliveryChannelTests {
    @Test(arguments: Backend.allCases) func aNewChannelGetsOrderAndRetriesFromTheQueue(on backend: Backend) async throws
    {
        let scene = try await Scene(backend.newStore(.subscriptions))
        try await scene.setKey("first")
        try await scene.register(token: [1])
        try await scene.create("a", "b", "c", "a")
        await scene.answer(.retry(.short, reason: "Busy"), .delivered, .refused(reason: "TooLarge"))
        try await scene.drain()

        #expect(await scene.zonesSent == ["a", "a", "b", "c"])
        #expect(try await scene.deliveries() == ["scripted sent 2", "scripted failed 1 TooLarge", "scripted sent 1"])
        let pushes = await scene.channel.sent.map(\.push)
        #expect(pushes[0] == pushes[1] && Set(pushes.map(\.id)).count == 3)
        #expect(pushes.allSatisfy { $0.token == [1] && $0.address == "hallway" })
    }

    @Test(arguments: Backend.allCases) func aDeviceThatIsGoneGetsNoMore(on backend: Backend) async throws {
        let scene = try await Scene(backend.newStore(.subscriptions))
        try await scene.setKey("first")
        try await scene.register(token: [1])
        try await scene.create("a", "b")
        await scene.answer(.deviceGone(since: 2, reason: "Moved"))
        try await scene.drain()
        try await scene.create("c")
        try await scene.drain()

        #expect(await scene.zonesSent == ["a"])
        #expect(try await scene.deliveries() == ["scripted failed 1 Moved", "scripted skipped 0 Moved"])
    }

    @Test(arguments: Backend.allCases) func aChannelHasItsOwnKeysAndDevices(on backend: Backend) async throws {
        let scene = try await Scene(backend.newStore(.subscriptions))
        try await scene.register(token: [1])
        try await scene.register(token: [2], through: "apns")
        try await scene.create("a")
        #expect(try await scene.deliveries().sorted() == ["apns queued 0 NoKey", "scripted queued 0 NoKey"])

        try await scene.setKey("first")
        try await scene.drain()
        try await scene.setKey("second")
        try await scene.create("b")
        try await scene.drain()

        #expect(await scene.channel.sent.map { "\($0.push.token) \($0.secret)" } == ["[1] first", "[1] second"])
        #expect(try await scene.deliveries().count { $0 == "apns queued 0 NoKey" } == 2)
    }
}
