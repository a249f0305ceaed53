import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaSystem
import VirgaWire

/// The courier polls and event streams that wait for notifications.
///
/// They wait here rather than in the subscriptions service, which one `Watch` call follows for all of them.
@EventLoop
final class Listeners {
    /// The listeners of one device.
    @EventLoop private final class Waiting {
        let wakeup = Wakeup()
        var count = 0
        var watch: CutOffs.Watch?
    }

    /// How long a listener goes without hearing anything.
    let silenceMilliseconds: Int64
    private(set) var isStopping = false
    private let gateway: Gateway
    private var waiting: [Bytes: Waiting] = [:]
    private var position: Int64?

    init(_ gateway: Gateway, settings: Settings) throws {
        self.gateway = gateway
        silenceMilliseconds = try settings.duration(.courierWait)
    }

    func start(on host: ServiceHost) {
        host.router.add("GET", "/virga/1/courier", shedding: .never, handler: Courier(listeners: self).poll)
        host.router.add("GET", "/virga/1/events", shedding: .never) { [self] in
            try await EventStream($0, among: self).open()
        }
        host.addGauge(name: "virga_listeners", help: "Open event streams and waiting courier polls.") { [self] in
            Double(waiting.values.reduce(0) { $0 + $1.count })
        }
        host.keepDoing("watching for notifications", watch)
        host.willStop = { [self] in
            isStopping = true
            wakeEveryone()
        }
    }

    func ticket(in request: HTTPRequest) throws -> CourierTicket {
        guard let text = request.target.query("tok") else {
            throw VirgaError(.badRequest, "The URL has no tok parameter")
        }
        return try gateway.links.courierTicket(text)
    }

    /// Returns a wakeup that signals when the device may have news. Each call needs a `leave`.
    func join(_ ticket: CourierTicket) -> Wakeup {
        let entry = waiting[ticket.deviceToken] ?? Waiting()
        waiting[ticket.deviceToken] = entry
        entry.count += 1
        if entry.watch == nil {
            entry.watch = gateway.cutOffs.watch(subject: ticket.user) { [wakeup = entry.wakeup] in wakeup.signal() }
        }
        return entry.wakeup
    }

    func leave(_ ticket: CourierTicket) {
        waiting[ticket.deviceToken]?.count -= 1
        if waiting[ticket.deviceToken]?.count == 0 { waiting.removeValue(forKey: ticket.deviceToken)?.watch?.end() }
    }

    /// Call it before each `take`, since the ticket's token may have been revoked during a wait.
    func confirm(_ ticket: CourierTicket, for request: HTTPRequest) async throws {
        try await gateway.authenticator.confirm(ticket, for: request)
    }

    func take(_ ticket: CourierTicket, after: Int64? = nil, for request: HTTPRequest) async throws -> TakeReply {
        try await gateway.services.take.call(
            TakeRequest(token: ticket.deviceToken, after: after), in: ticket.tenant, requestID: request.id, bytes: 4096)
    }

    /// If this fails, the notification is offered again a little later.
    func report(_ receipt: CourierReceipt, on ticket: CourierTicket, requestID: String) async {
        _ = try? await gateway.services.take.call(
            TakeRequest(token: ticket.deviceToken, receipt: receipt), in: ticket.tenant, requestID: requestID, bytes: 0)
        if !receipt.isDelivered { waiting[ticket.deviceToken]?.wakeup.signal() }
    }

    private func watch() async throws -> Int {
        let request = WatchRequest(position: position, waitMilliseconds: 20_000)
        let reply = try await gateway.services.subscriptions.call(
            SubscriptionService.watch, request, timeoutMilliseconds: 30_000)
        // Without a position to go on from, anything may have been missed.
        if position.map({ reply.position < $0 }) ?? true { wakeEveryone() }
        position = reply.position
        for token in reply.tokens { waiting[token]?.wakeup.signal() }
        return 0
    }

    private func wakeEveryone() {
        for entry in waiting.values { entry.wakeup.signal() }
    }
}
