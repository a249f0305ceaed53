import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWebhooks

/// Sends the messages that are due. Each webhook has requests of its own, so none waits for another's endpoint.
///
/// A message leaves the queue only once its answer is stored. After a crash it may go twice, with the same ID.
@EventLoop
final class WebhookSender {
    private struct Turn: Sendable {
        let webhook: StoredWebhook
        let message: WebhookMessageTable.Row
        /// What it takes of its tenant's room for large messages.
        let largeBytes: Int64
    }

    private static let timeout = 15_000
    private nonisolated static let smallMessageBytes: Int64 = 64 << 10
    /// A tenant's larger messages wait while this much of them is under way.
    private nonisolated static let roomForLarge: Int64 = 16 << 20

    private let http: EndpointClient
    private let writer: SQLWriter
    private let readers: SQLReaders
    private let cipher: Cipher
    private let membership: Membership
    private let policy: WebhookPolicy
    private let wakeup = Wakeup()
    /// For each webhook, the order keys with a request under way, or an answer that is not stored yet.
    private var busy: [Int64: Set<Text?>] = [:]
    private var largeBytes: [Tenant: Int64] = [:]
    private(set) var requests: [DeliveryOutcome: Int] = [:]

    init(
        http: EndpointClient, writer: SQLWriter, readers: SQLReaders, cipher: Cipher, membership: Membership,
        policy: WebhookPolicy
    ) {
        self.http = http
        self.writer = writer
        self.readers = readers
        self.cipher = cipher
        self.membership = membership
        self.policy = policy
    }

    func start(on host: ServiceHost) { host.keepDoing("sending webhooks", wokenBy: wakeup, startDueTurns) }

    /// Call it after a commit that may have made a message due.
    func wake() { wakeup.signal() }

    /// Returns how many milliseconds to rest.
    private func startDueTurns() async throws -> Int {
        guard try await membership.leads() else { return Membership.renewal }
        // A key that is not busy before the read has its last answer in what is read.
        let (turns, times) = try await readers.read { [busy, largeBytes] in
            try Self.turns(in: $0, busy: busy, largeBytes: largeBytes, now: Clock.now)
        }
        for turn in turns {
            busy[turn.webhook.id, default: []].insert(turn.message.orderKey)
            largeBytes[turn.webhook.tenant, default: 0] += turn.largeBytes
            EventLoop.start { [self] in await take(turn) }
        }
        let longest = writer.isShared ? Int64(Membership.renewal) : Clock.minute
        return Int(max(0, times.reduce(longest) { min($0, $1 - Clock.now) }))
    }

    /// What can be sent now, and the times at which more can.
    private nonisolated static func turns(
        in connection: SQLConnection, busy: [Int64: Set<Text?>], largeBytes: [Tenant: Int64], now: Int64
    ) throws
        -> ([Turn], [Int64])
    {
        var (turns, times, largeBytes) = ([Turn](), [Int64](), largeBytes)
        // In any fixed order, the first webhooks could take all the room.
        for webhook in try connection.webhooks.allWithSomethingToSend().shuffled() {
            let (taken, width) = (busy[webhook.id] ?? [], webhook.health.width)
            let free = try connection.webhookMessages.soonest(of: webhook.id, limit: width)
                .filter { !taken.contains($0.key) }.prefix(max(0, width - taken.count))
            for first in free {
                let time = max(first.dueAt, webhook.health.restsUntil)
                let large = first.size > smallMessageBytes ? first.size : 0
                if time > now {
                    times.append(time)
                } else if large == 0 || largeBytes[webhook.tenant, default: 0] < roomForLarge,
                    let message = try connection.webhookMessages.find(first.sequence, of: webhook.id)
                {
                    turns.append(Turn(webhook: webhook, message: message, largeBytes: large))
                    largeBytes[webhook.tenant, default: 0] += large
                }
            }
        }
        return (turns, times)
    }

    private func take(_ turn: Turn) async {
        let attempt = await send(turn.message, to: turn.webhook)
        requests[attempt.isAccepted ? .sent : .retrying, default: 0] += 1
        await store(attempt, of: turn)
        largeBytes[turn.webhook.tenant]? -= turn.largeBytes
        if largeBytes[turn.webhook.tenant] == 0 { largeBytes[turn.webhook.tenant] = nil }
        busy[turn.webhook.id]?.remove(turn.message.orderKey)
        if busy[turn.webhook.id]?.isEmpty == true { busy[turn.webhook.id] = nil }
        wake()
    }

    private func send(_ message: WebhookMessageTable.Row, to webhook: StoredWebhook) async -> WebhookAttempt {
        do {
            let (secrets, now) = (WebhookSecrets(cipher: cipher, webhook: webhook.id), Clock.now)
            let request = try WebhookRequest(
                id: message.id, body: message.body, keys: secrets.keys(of: webhook.endpoint, now: now), now: now)
            let reply = try await http.post(
                secrets.url(of: webhook.endpoint), headers: request.headers, body: request.body,
                timeoutMilliseconds: Self.timeout)
            return .answered(status: reply.status, retryAfter: reply.retryAfter(now: Clock.now))
        } catch {
            return .unanswered(reason: "\(error)")
        }
    }

    private func store(_ attempt: WebhookAttempt, of turn: Turn) async {
        let change = await writer.storeAnswer(of: turn.webhook.tenant, lane: "webhooks") {
            [policy, replica = membership.replica] connection -> (before: StoredWebhook, after: StoredWebhook)? in
            try connection.replicas.markTransaction(of: replica)
            try connection.lock(.webhooks, .exclusive)
            // A failure says nothing against a URL or a secret that was set meanwhile.
            guard let webhook = try connection.webhooks.find(turn.webhook.name, in: turn.webhook.tenant),
                webhook.id == turn.webhook.id, attempt.isAccepted || webhook.endpoint == turn.webhook.endpoint
            else { return nil }
            var queue = WebhookQueue(webhook, in: connection, policy: policy, now: Clock.now)
            try queue.note(attempt, at: turn.message.sequence)
            try queue.save()
            return (webhook, queue.webhook)
        }
        guard let (before, after) = change else { return }
        if after.state != before.state {
            after.log("a webhook was disabled")
        } else if after.health.width < before.health.width {
            after.log("a webhook keeps failing")
        }
    }
}
