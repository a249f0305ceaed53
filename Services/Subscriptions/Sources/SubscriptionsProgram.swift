import VirgaCrypto
import VirgaDomain
import VirgaHosting
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire
import VirgaWords

/// virga-subscriptions: follows the records service's outbox, keeps each device's notifications, and
/// pushes those that go through a delivery channel.
@EventLoop
package final class SubscriptionsProgram {
    private let writer: SQLWriter
    private let readers: SQLReaders
    private let records: RPCClient
    private let newNotifications: StoreWakeup
    private let membership: Membership
    private let interests: OutboxInterests
    private let cipher: Cipher
    private let senders: [PushSender]
    private let retention: Int64
    private let webhooks: Webhooks

    package nonisolated static func run() -> Never {
        let summary = "Matches Virga's changes against subscriptions and delivers the notifications."
        let flags =
            [.url(of: .records)] + Flag.database + Flag.endpoints + Flag.webhooks + [.notificationRetention]
            + Channels.all.flags
        ServiceHost.run(.subscriptions, summary: summary, flags: flags) { host in
            try SubscriptionsProgram(host.settings).serve(on: host)
        }
    }

    private init(_ settings: Settings) throws {
        try Words.loadLibrary()
        records = try RPCClient(.records, settings: settings)
        writer = try SQLWriter(.subscriptions, settings: settings)
        readers = try SQLReaders(.subscriptions, settings: settings, threads: 3)
        newNotifications = try StoreWakeup(.subscriptions, settings: settings)
        interests = OutboxInterests(records: records, readers: readers)
        membership = Membership(writer: writer)
        cipher = try Cipher(keysIn: settings.secretsFolder)
        retention = try settings.duration(.notificationRetention)
        senders = try Channels.all.types.map { [writer, readers, cipher, membership, retention] channel in
            PushSender(
                through: try channel.init(settings), writer: writer, readers: readers, cipher: cipher,
                membership: membership, retention: retention)
        }
        webhooks = try Webhooks(
            settings, records: records, writer: writer, readers: readers, cipher: cipher, membership: membership,
            news: newNotifications)
        newNotifications.onTopics = { [senders, webhooks] topics in
            if topics.contains(QueueNews.pushes.rawValue) { for sender in senders { sender.wake() } }
            if topics.contains(QueueNews.webhookMessages.rawValue) { webhooks.wakeSender() }
        }
    }

    private func wakeSenders() { newNotifications.announce([QueueNews.pushes.rawValue]) }

    private func beginWork(on page: OutboxPage, lease: Membership.Lease) throws -> any PageWork {
        let means = NotificationWork.Means(
            writer: writer, readers: readers,
            findRoles: { [records] in try await records.call(OutboxService.findRoles, $0) },
            didQueue: { [self] work in
                if work.forListeners { newNotifications.signal() }
                if work.forChannels { wakeSenders() }
            })
        return try NotificationWork(page, lease: lease, means: means)
    }

    private func channel(named name: String) throws -> (any DeliveryChannel)? {
        let wanted = try Channels.all.named(name)
        return senders.map(\.channel).first { type(of: $0) == wanted }
    }

    private func serve(on host: ServiceHost) throws {
        let rpc = try RPCServer(host)
        serveUsers(on: rpc)
        serveAdministration(on: rpc)
        startBackgroundWork(on: host)
        webhooks.serve(on: rpc, of: host)
        host.checkReadiness = { [readers] in try await readers.read { _ in } }
        host.addWriteQueueGauge { [writer] in writer.backlog }
        host.addGauge(name: "virga_notifications_queued", help: "Notifications that no listener has taken.") {
            [readers] in Double(try await readers.read { try $0.notifications.countUntaken() })
        }
        host.addGauge(name: "virga_outbox_parts", help: "Parts of the outbox that are this replica's to match.") {
            [membership] in Double(membership.partCount)
        }
        host.willStop = newNotifications.signal
    }

    private func serveUsers(on rpc: RPCServer) {
        rpc.serve(SubscriptionService.modify, modify)
        rpc.serve(SubscriptionService.watch, watch)
        rpc.serve(SubscriptionService.lookup) { [readers] request in
            try await readers.read {
                SubscriptionsReply(results: try UserSubscriptions(request.caller, in: $0).lookup(request))
            }
        }
        rpc.serve(SubscriptionService.registerDevice) { [self] request in
            let channel = try channel(named: request.channel)
            if let address = request.bundleID { try channel?.check(address: address) }
            // The device may have taken its queue to another lane.
            defer { if request.bundleID != nil { wakeSenders() } }
            return try await writer.write(turn: Turn(request.caller.tenant)) {
                try Devices(connection: $0).register(request, now: Clock.now)
            }
        }
        rpc.serve(SubscriptionService.unregisterDevice) { [writer] request in
            try await writer.write(turn: Turn(request.caller.tenant)) {
                try Devices(connection: $0).unregister(request)
            }
        }
        rpc.serve(SubscriptionService.ensureWebPushKey, webPushKey)
        rpc.serve(SubscriptionService.setBadge) { [writer] request in
            try await writer.write(turn: Turn(request.caller.tenant)) { try Devices(connection: $0).setBadge(request) }
        }
        rpc.serve(SubscriptionService.readLog) { [writer] request in
            try await writer.write(turn: Turn(request.caller.tenant)) {
                try InstallationLog(connection: $0).read(request, now: Clock.now)
            }
        }
        rpc.serve(SubscriptionService.take) { [writer] batch in
            let allowance = BatchAllowance()
            let results = await writer.write(each: batch.calls, lane: \.lane, grouping: TakeRequest.grouping) {
                connection, call in
                try allowance.run(size: \.payloadBytes) {
                    try NotificationLogs(in: connection).take(call, now: Clock.now)
                }
            }
            return TakeOutcomes(outcomes: results.map { TakeOutcome($0) })
        }
    }

    private func startBackgroundWork(on host: ServiceHost) {
        for sender in senders { sender.start(on: host) }
        OutboxFollower(for: .subscriptions, records: records, writer: writer, membership: membership, begin: beginWork)
            .start(on: host)
        host.keepDoing("stating interests") { [interests] in try await interests.narrowUnstatedTenants() }
        host.keepDoing("forgetting watched changes") { [writer, start = Clock.uptimeMilliseconds] in
            guard Clock.uptimeMilliseconds - start >= Limits.graceAfterStart else { return Int(Clock.minute) }
            return try await writer.write { try Tap(in: $0, now: Clock.now).forgetOldEvents() } ? 0 : Int(Clock.minute)
        }
        host.keepDoing("erasing dropped devices' logs") { [writer, readers] in
            guard let device = try await readers.read({ try $0.droppedLogs.first() }) else { return 10_000 }
            try await writer.write(freesSpace: true) { try $0.droppedLogs.eraseSlice(of: device) }
            return 0
        }
        host.keepDoing("forgetting old notifications") { [writer, retention] in
            let hasMore = try await writer.write {
                try NotificationLogs(in: $0).forget(queuedBefore: Clock.now - retention)
            }
            return hasMore ? 0 : Int(min(Clock.hour, retention / 4))
        }
    }

    private func serveAdministration(on rpc: RPCServer) {
        rpc.serve(TapService.readTap, readTap)
        rpc.serve(SubscriptionService.reset) { [writer] tenant in
            while try await writer.write(
                turn: Turn(tenant), { try TenantRemoval(connection: $0).resetSlice(of: tenant) })
            {}
            return ResetReply()
        }
        rpc.serve(ContainerService.erase) { [self] container in
            defer { wakeSenders() }
            return try await writer.write { try TenantRemoval(connection: $0).eraseSlice(of: container) }
        }
        rpc.serve(SubscriptionService.listSubscriptions) { [readers] request in
            try await readers.read { try Listings(connection: $0).subscriptions(request) }
        }
        rpc.serve(SubscriptionService.listDeliveries) { [readers] request in
            try await readers.read { try Listings(connection: $0).deliveries(request, now: Clock.now) }
        }
        rpc.serve(SubscriptionService.listDevices) { [readers] request in
            try await readers.read { try Listings(connection: $0).devices(request) }
        }
        rpc.serve(SubscriptionService.sendTestPush) { [self] request in
            try await writer.write { try TestPush(connection: $0).queue(request, now: Clock.now) }
            wakeSenders()
            return Empty()
        }
        rpc.serve(SubscriptionService.listPushKeys) { [readers] request in
            let channel = try Channels.all.named(request.channel)
            return try await readers.read {
                try ChannelKeys(channel: channel, connection: $0).list(container: request.container)
            }
        }
        rpc.serve(SubscriptionService.setPushKey) { [self] request in
            let channel = try Channels.all.named(request.channel)
            let secret = try request.keyFile.flatMap { try self.channel(named: request.channel)?.secret(inKeyFile: $0) }
            defer { wakeSenders() }
            return try await writer.write { [cipher] in
                try ChannelKeys(channel: channel, connection: $0).set(
                    request, fromFile: secret, cipher: cipher, now: Clock.now)
            }
        }
    }

    private func webPushKey(of tenant: Tenant) async throws -> PushKey {
        let stored = try await readers.read {
            try ChannelKeys(channel: WebPushChannel.self, connection: $0).find(for: tenant)
        }
        if let stored { return stored }
        let secret = try WebPushChannel.newSecret()
        defer { wakeSenders() }
        return try await writer.write { [cipher] in
            try ChannelKeys(channel: WebPushChannel.self, connection: $0).ensure(
                secret, for: tenant, cipher: cipher, now: Clock.now)
        }
    }

    /// Has the records service check the subscriptions that are being saved, and then stores those that pass.
    private func modify(_ request: ModifySubscriptionsRequest) async throws -> SubscriptionsReply {
        let check = CheckSubscriptionsRequest(
            caller: request.caller, subscriptions: request.operations.compactMap(\.subscription))
        let verdicts =
            check.subscriptions.isEmpty
            ? []
            : try await records.call(RecordService.checkSubscriptions, check, requestID: request.caller.requestID)
                .verdicts
        var unread = verdicts[...]
        let operations = request.operations.map { requested -> (operation: SubscriptionOperation, error: VirgaError?) in
            guard requested.subscription != nil else { return (requested, nil) }
            var operation = requested
            let verdict = unread.popFirst()
            operation.subscription = verdict?.subscription
            return (operation, operation.subscription == nil ? verdict?.error ?? .serverFault : nil)
        }
        // Each operation stands alone, so a large request takes several turns at the writer.
        var results: [SubscriptionResult] = []
        repeat {
            let rest = operations[results.count...]
            results += try await writer.write(turn: Turn(request.caller.tenant)) { connection -> [SubscriptionResult] in
                var subscriptions = try UserSubscriptions(request.caller, in: connection)
                var done: [SubscriptionResult] = []
                let stint = Stint()
                for (operation, error) in rest {
                    if let error {
                        done.append(SubscriptionResult(id: operation.id, error: error))
                    } else {
                        done.append(try subscriptions.apply(operation, nowMicroseconds: Clock.nowMicroseconds))
                    }
                    if stint.isOver { break }
                }
                return done
            }
        } while results.count < operations.count
        return SubscriptionsReply(results: results)
    }

    private func watch(_ request: WatchRequest) async throws -> WatchReply {
        let signals = newNotifications.signals
        let reply = try await readers.read { try NotificationLogs(in: $0).notified(after: request.position) }
        guard reply.position == request.position else { return reply }
        await newNotifications.wait(after: signals, milliseconds: request.waitMilliseconds)
        return try await readers.read { try NotificationLogs(in: $0).notified(after: request.position) }
    }

    private func readTap(_ request: TapRequest) async throws -> TapReply {
        var wait = request.waitMilliseconds
        if try await readers.read({ try Tap(in: $0, now: Clock.now).needsRenewal(request.tenant) }) {
            if let receipt = try await interests.stateForTap(of: request.tenant, now: Clock.now) {
                try await writer.write {
                    try Tap(in: $0, now: Clock.now).renew(request.tenant, wasSentEverything: receipt.wereStated)
                }
            } else {
                // The tap opens, and reports the gap, at the first read after the container has been created.
                wait = min(wait, 1000)
            }
        }
        let signals = newNotifications.signals
        let reply = try await readers.read { try Tap(in: $0, now: Clock.now).read(request) }
        guard reply.position == request.position, !reply.hasGap else { return reply }
        await newNotifications.wait(after: signals, milliseconds: wait)
        return try await readers.read { try Tap(in: $0, now: Clock.now).read(request) }
    }
}

extension TakeReply {
    fileprivate var payloadBytes: Int { notifications.reduce(0) { $0 + $1.payload.count } }
}
