import VirgaDomain
import VirgaHosting
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire

/// The outbox's consumer `webhooks`: it states what they need, and queues what it is then sent.
@EventLoop
struct WebhookFollower {
    private static let consumer = OutboxConsumer.webhooks.rawValue

    let records: RPCClient
    let writer: SQLWriter
    let readers: SQLReaders
    let policy: WebhookPolicy
    let news: StoreWakeup
    let untidiness: Wakeup

    func beginWork(on page: OutboxPage, lease: Membership.Lease) throws -> any PageWork {
        WebhookWork(follower: self, lease: lease, dispatcher: try WebhookDispatcher(page))
    }

    fileprivate func queue(_ slice: WebhookDispatcher.Slice, lease: Membership.Lease) async throws {
        let filled = try await writer.write(turn: Turn(slice.tenant), freesSpace: true) { [policy] in
            try slice.queue(lease: lease, in: $0, policy: policy, now: Clock.now)
        }
        for webhook in filled { webhook.log("a webhook's queue is full, so it misses changes") }
        news.announce([QueueNews.webhookMessages.rawValue])
        if slice.erasesUser { untidiness.signal() }
    }

    /// Every change to such records that commits afterwards has a row in the outbox.
    func stateInterest(in type: String, of database: Scope, tenant: Tenant) async throws {
        let statement = InterestStatement(
            consumer: Self.consumer, tenant: tenant, interests: [Self.interest(in: type, of: database)])
        _ = try await records.call(OutboxService.stateInterests, statement)
    }

    /// After a restore, tenants send everything. This narrows each to what its webhooks need, and returns how many
    /// milliseconds to rest.
    func narrowUnstatedTenants() async throws -> Int {
        let unstated = try await records.call(OutboxService.listUnstated, UnstatedRequest(consumer: Self.consumer))
        for tenant in unstated.tenants {
            let webhooks = try await readers.read { try $0.webhooks.all(in: tenant) }
            let statement = InterestStatement(
                consumer: Self.consumer, tenant: tenant,
                interests: webhooks.map { Self.interest(in: $0.query.type, of: $0.database) }, isComplete: true)
            _ = try await records.call(OutboxService.stateInterests, statement)
        }
        return Int(Clock.hour)
    }

    private static func interest(in type: String, of database: Scope) -> String {
        (database == .public ? Interest.publicRecords(type: type) : .privateRecords(type: type)).name
    }
}

/// Turns a page of the outbox into messages: it has each slice matched on a reader, and then queued.
@EventLoop
private final class WebhookWork: PageWork {
    private let follower: WebhookFollower
    private let lease: Membership.Lease
    private var dispatcher: WebhookDispatcher

    init(follower: WebhookFollower, lease: Membership.Lease, dispatcher: WebhookDispatcher) {
        (self.follower, self.lease, self.dispatcher) = (follower, lease, dispatcher)
    }

    func advance() async throws -> PageProgress {
        let (next, slice) = try await follower.readers.read { [dispatcher] connection in
            var next = dispatcher
            let slice = try next.match(in: connection)
            return (next, slice)
        }
        if !slice.isEmpty { try await follower.queue(slice, lease: lease) }
        dispatcher = next
        return PageProgress(finished: dispatcher.finished, hadEffect: !slice.isEmpty)
    }
}
