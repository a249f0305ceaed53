import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaHosting
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem

/// Works through the queue for one channel, whichever that is.
///
/// A push leaves the queue only once its channel has reported on it. After a crash, or while two replicas both think
/// that they lead, it may therefore go twice, with the same ID.
@EventLoop
final class PushSender {
    /// A lane's connection, for as long as its key stays the same.
    private struct OpenLane {
        let key: ChannelKeyTable.Row
        let connection: any ChannelConnection
        var lastLoggedAt: Int64?
    }

    private nonisolated static let requestsPerLane = 100

    let channel: any DeliveryChannel
    private let channelType: any DeliveryChannel.Type
    private let writer: SQLWriter
    private let readers: SQLReaders
    private let cipher: Cipher
    private let membership: Membership
    private let retention: Int64
    private let wakeup = Wakeup()
    private var openLanes: [Lane: OpenLane] = [:]
    /// The devices with a request under way, or a result that is not stored yet.
    private var busy: [Lane: RequestsUnderWay<DeviceID>] = [:]
    private var requests: [DeliveryOutcome: Int] = [:]

    init(
        through channel: any DeliveryChannel, writer: SQLWriter, readers: SQLReaders, cipher: Cipher,
        membership: Membership, retention: Int64
    ) {
        self.channel = channel
        channelType = type(of: channel)
        self.writer = writer
        self.readers = readers
        self.cipher = cipher
        self.membership = membership
        self.retention = retention
    }

    func start(on host: ServiceHost) {
        let (name, title) = (channelType.name, channelType.title)
        host.keepDoing("sending pushes", wokenBy: wakeup, startDueTurns)
        host.addBacklogGauges(
            count: ("virga_\(name)_queued", "Pushes that \(title) has not accepted yet."),
            seconds: ("virga_\(name)_lag_seconds", "The age of the oldest of those pushes.")
        ) { [readers] in
            let (count, since) = try await readers.read { try $0.notifications.queuedPushes(for: name) }
            return (Double(count), since.map { max(0, Double(Clock.now - $0) / 1000) } ?? 0)
        }
        for outcome in [DeliveryOutcome.sent, .retrying, .failed] {
            host.addGauge(
                name: "virga_\(name)_requests_total", help: "Requests to \(title) from this replica.",
                labels: ["outcome": outcome.rawValue]
            ) { [self] in Double(requests[outcome] ?? 0) }
        }
    }

    /// Call it after a commit that may have made a push due.
    func wake() { wakeup.signal() }

    /// Returns how many milliseconds to rest.
    func startDueTurns() async throws -> Int {
        guard try await membership.leads() else {
            closeLanes(notUsing: [])
            return Membership.renewal
        }
        let (room, uptime) = (channelType.roomForStalled, Clock.uptimeMilliseconds)
        // A device that is not busy before the read has its last result in what is read.
        let lanes = try await readers.read { [busy, retention, name = channelType.name] connection in
            try connection.channelKeys.all(for: name).map { key in
                let underWay = busy[key.lane] ?? RequestsUnderWay()
                let limit = Self.requestsPerLane + min(room, underWay.stalled(at: uptime))
                let turns = try PushQueue(connection: connection, now: Clock.now).turns(
                    in: key.lane, busy: underWay.ids, limit: limit, retention: retention)
                return (key: key, due: turns.due, nextAt: turns.nextAt)
            }
        }
        closeLanes(notUsing: lanes.map(\.key))
        for (key, due, _) in lanes where !due.isEmpty {
            let connection = connection(using: key)
            for turn in due {
                busy[key.lane, default: RequestsUnderWay()].begin(turn.device, at: Clock.uptimeMilliseconds)
                EventLoop.start { [self] in await take(turn, in: key.lane, on: connection) }
            }
        }
        let longest = writer.isShared ? Int64(Membership.renewal) : Clock.hour
        let untilDue = lanes.compactMap(\.nextAt).map { $0 - Clock.now }
        // A request that stalls makes room for another.
        let stalls = room == 0 ? [] : busy.values.compactMap { $0.nextStall(after: uptime) }
        return Int((untilDue + stalls.map { max(0, $0 - Clock.uptimeMilliseconds) }).reduce(longest, min))
    }

    private func connection(using key: ChannelKeyTable.Row) -> any ChannelConnection {
        if let open = openLanes[key.lane] { return open.connection }
        let connection = channel.connect(with: channelType.key(key, openedBy: cipher))
        openLanes[key.lane] = OpenLane(key: key, connection: connection)
        return connection
    }

    private func closeLanes(notUsing keys: [ChannelKeyTable.Row]) {
        for (lane, open) in openLanes where !keys.contains(open.key) {
            open.connection.close()
            openLanes[lane] = nil
        }
    }

    private func take(_ turn: PushQueue.Turn, in lane: Lane, on connection: any ChannelConnection) async {
        var result: DeliveryResult?
        if let push = turn.first?.push { result = await connection.send(push) }
        if let result { requests[result.outcome, default: 0] += 1 }
        if case .retry(_, let reason) = result {
            // A key that was replaced meanwhile says nothing against the new one.
            if openLanes[lane]?.connection === connection { logRetry(in: lane, reason.string) } else { result = nil }
        }
        let device = turn.device
        await writer.storeAnswer(of: device.tenant, lane: "pushes \(device.number % 4)") {
            [result, retryDelay = channel.retryDelay] in
            try PushQueue(connection: $0, now: Clock.now).finish(turn, with: result, retryDelay: retryDelay)
        }
        busy[lane]?.end(turn.device)
        wake()
    }

    /// At most once a minute for each lane, since an outage fails every push.
    private func logRetry(in lane: Lane, _ reason: String) {
        let now = Clock.uptimeMilliseconds
        guard openLanes[lane]?.lastLoggedAt.map({ now - $0 > Clock.minute }) ?? true else { return }
        openLanes[lane]?.lastLoggedAt = now
        Log.error(
            "a push will be tried again",
            [
                "channel": lane.channel, "container": lane.container, "environment": lane.environment.rawValue,
                "reason": reason,
            ])
    }
}
