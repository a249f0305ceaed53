import VirgaCrypto
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire
import VirgaWords

/// The service's routes, background work and metrics for webhooks.
@EventLoop
final class Webhooks {
    private let records: RPCClient
    private let writer: SQLWriter
    private let readers: SQLReaders
    private let cipher: Cipher
    private let membership: Membership
    private let rules: EndpointRules
    private let policy: WebhookPolicy
    private let sender: WebhookSender
    private let follower: WebhookFollower
    private let untidiness = Wakeup()

    init(
        _ settings: Settings, records: RPCClient, writer: SQLWriter, readers: SQLReaders, cipher: Cipher,
        membership: Membership, news: StoreWakeup
    ) throws {
        self.membership = membership
        (self.records, self.writer, self.readers, self.cipher) = (records, writer, readers, cipher)
        rules = try EndpointRules(settings)
        policy = try WebhookPolicy(settings)
        sender = WebhookSender(
            http: try EndpointClient(settings), writer: writer, readers: readers, cipher: cipher,
            membership: membership,
            policy: policy)
        follower = WebhookFollower(
            records: records, writer: writer, readers: readers, policy: policy, news: news, untidiness: untidiness)
    }

    func wakeSender() { sender.wake() }

    func serve(on rpc: RPCServer, of host: ServiceHost) {
        rpc.serve(WebhookService.add, add)
        rpc.serve(WebhookService.edit) { [self] request in
            defer { untidiness.signal() }
            return try await administer { try $0.edit(request) }
        }
        rpc.serve(WebhookService.rotate) { [self] request in try await administer { try $0.rotate(request) } }
        rpc.serve(WebhookService.replay) { [self] request in
            let plan = try await readers.read { [policy] in try WebhookReplay(request, in: $0, policy: policy) }
            defer { untidiness.signal() }
            return try await administer { try $0.replay(plan) }
        }
        rpc.serve(WebhookService.skip) { [self] request in try await administer { try $0.skip(request) } }
        rpc.serve(WebhookService.remove) { [self] name in
            defer { untidiness.signal() }
            return try await administer(freesSpace: true) { try $0.remove(name) }
        }
        rpc.serve(WebhookService.list) { [self] request in try await report { try $0.list(request) } }
        rpc.serve(WebhookService.readLog) { [self] request in try await report { try $0.log(request) } }

        sender.start(on: host)
        OutboxFollower(
            for: .webhooks, records: records, writer: writer, membership: membership, begin: follower.beginWork
        )
        .start(on: host)
        host.keepDoing("stating webhooks' interests", follower.narrowUnstatedTenants)
        host.keepDoing("tidying webhooks", wokenBy: untidiness, tidy)
        addGauges(to: host)
    }

    /// Gives each webhook that has work a transaction, so that none waits for another's long job. Returns how many
    /// milliseconds to rest.
    private func tidy() async throws -> Int {
        let untidy = try await readers.read { [policy] in
            try $0.webhooks.allUntidy(loggedBytes: policy.logBytes, finishedAt: Clock.now - policy.retention)
        }
        var hasMore = try await administer(freesSpace: true) { try $0.eraseRemoved() }
        for webhook in untidy {
            let isUnfinished = try await administer(freesSpace: true) { try $0.tidy(webhook.name, in: webhook.tenant) }
            hasMore = hasMore || isUnfinished
        }
        return hasMore ? 0 : Int(min(Clock.minute, policy.retention / 4))
    }

    /// The interest commits first, so no change after the reply goes without a row in the outbox.
    private func add(_ requested: AddWebhookRequest) async throws -> WebhookReport {
        var request = requested
        let tenant = request.webhook.tenant
        try rules.check(request.url.string)
        request.query = try WebhookRules.admitted(
            request.query, in: request.database, of: tenant.environment,
            schema: await records.call(CatalogService.exportSchema, tenant), words: Words())
        try await follower.stateInterest(in: request.query.type, of: request.database, tenant: tenant)
        return try await administer { [request] in try $0.add(request) }
    }

    private func administer<Value: Sendable>(
        freesSpace: Bool = false, _ work: @escaping @Sendable (WebhookAdministration) throws -> Value
    ) async throws -> Value {
        defer { sender.wake() }
        return try await writer.write(freesSpace: freesSpace) { [cipher, rules, policy] connection in
            try connection.lock(.webhooks, .exclusive)
            return try work(
                WebhookAdministration(
                    connection: connection, cipher: cipher, rules: rules, policy: policy, now: Clock.now))
        }
    }

    private func report<Value: Sendable>(_ work: @escaping @Sendable (WebhookReports) throws -> Value) async throws
        -> Value
    {
        try await readers.read { [cipher] in try work(WebhookReports(connection: $0, cipher: cipher, now: Clock.now)) }
    }

    private func addGauges(to host: ServiceHost) {
        host.addBacklogGauges(
            count: ("virga_webhook_queued", "Messages that webhooks' endpoints have not accepted yet."),
            seconds: ("virga_webhook_lag_seconds", "The age of the oldest of those messages.")
        ) { [readers] in
            try await readers.read { connection in
                let waiting = try connection.webhooks.all().filter { $0.backlog.count > 0 }
                let oldest = try waiting.compactMap { try connection.webhookMessages.oldestQueuedTime(of: $0.id) }.min()
                let count = waiting.reduce(0) { $0 + $1.backlog.count }
                return (Double(count), oldest.map { max(0, Double(Clock.now - $0) / 1000) } ?? 0)
            }
        }
        for outcome in [DeliveryOutcome.sent, .retrying] {
            host.addGauge(
                name: "virga_webhook_requests_total", help: "Requests to webhooks' endpoints from this replica.",
                labels: ["outcome": outcome.rawValue]
            ) { [sender] in Double(sender.requests[outcome] ?? 0) }
        }
        host.addGauge(name: "virga_webhooks_disabled", help: "Webhooks whose endpoints are gone, or failed for days.") {
            [readers] in Double(try await readers.read { try $0.webhooks.all().count { $0.state == .disabled } })
        }
        host.addGauge(name: "virga_webhooks_full", help: "Webhooks that miss changes because their queues are full.") {
            [readers] in Double(try await readers.read { try $0.webhooks.all().count { $0.missingSince != nil } })
        }
    }
}
