import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaWire
import VirgaWords

/// Finds the messages that one tenant's page of the outbox makes, a slice at a time. It only reads.
struct WebhookDispatcher: Sendable {
    fileprivate struct Match: Sendable {
        let webhook: Int64
        let committed: CommittedEvent
        /// `nil` for a deleted account that the webhook is not told of, but whose messages it erases.
        let message: WebhookMessage?
    }

    /// What is to be queued before the next slice is matched.
    struct Slice: Sendable {
        let tenant: Tenant
        fileprivate var matches: [Match] = []

        var isEmpty: Bool { matches.isEmpty }
        var erasesUser: Bool { matches.contains { $0.committed.event.deletedUser != nil } }

        /// Returns the webhooks whose queues have just become full.
        func queue(lease: Membership.Lease, in connection: SQLConnection, policy: WebhookPolicy, now: Int64) throws
            -> [StoredWebhook]
        {
            try lease.lock(.webhooks, in: connection)
            return try connection.webhooks.all(in: tenant).compactMap { webhook in
                var queue = WebhookQueue(webhook, in: connection, policy: policy, now: now)
                for match in matches where match.webhook == webhook.id {
                    if let user = match.committed.event.deletedUser { try queue.beginErasure(of: user) }
                    if let message = match.message { try queue.offer(message, of: match.committed) }
                }
                if queue.webhook != webhook { try queue.save() }
                return webhook.missingSince == nil && queue.webhook.missingSince != nil ? queue.webhook : nil
            }
        }
    }

    private static let messagesPerSlice = 200
    private static let bytesPerSlice = 1 << 20

    /// How many of the events are finished, once the latest slice is queued.
    private(set) var finished = 0
    private var page: EventPage
    /// The webhooks that have been tried with the next event.
    private var tried = Set<Int64>()

    init(_ page: OutboxPage) throws { self.page = try EventPage(page) }

    mutating func match(in connection: SQLConnection) throws -> Slice {
        let webhooks = try connection.webhooks.all(in: page.tenant)
        let filters = webhooks.map {
            WebhookFilter($0.query, in: $0.database, declared: page.type(named: $0.query.type), splitter: Words())
        }
        var (slice, bytes) = (Slice(tenant: page.tenant), 0)
        if webhooks.isEmpty { finished = page.events.count }
        let stint = Stint.ofMatching
        while finished < page.events.count {
            let committed = page.events[finished]
            let changed = committed.event.changedRecord
            let record = changed == nil ? nil : try page.record(at: finished)
            let previous = try changed?.previous.map { try Record(wire: $0) }
            var untried = zip(webhooks, filters).filter { !tried.contains($0.0.id) }[...]
            var isFull = false
            while !isFull, let (webhook, filter) = untried.popFirst() {
                let message = filter.message(for: committed.event, record: record, previous: previous)
                if message != nil || committed.event.deletedUser != nil {
                    slice.matches.append(Match(webhook: webhook.id, committed: committed, message: message))
                    bytes += changed?.encoded.count ?? 0
                }
                tried.insert(webhook.id)
                isFull = slice.matches.count >= Self.messagesPerSlice || bytes >= Self.bytesPerSlice || stint.isOver
            }
            if untried.isEmpty { (finished, tried) = (finished + 1, []) }
            if isFull { break }
        }
        return slice
    }
}

extension Event {
    fileprivate var deletedUser: Text? { if case .userDeleted(let user) = self { user } else { nil } }
}
