import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaSystem
import VirgaWire

/// This gateway's live queries. One `Watch` call follows the journals for all of them, and each that is woken then asks the
/// queries service what has changed.
@EventLoop
final class LiveQueries {
    /// Whose live queries are counted together.
    struct Holder: Hashable {
        let tenant: Tenant
        let user: Text?
        let network: IPAddress?
    }

    /// One of a holder's live queries, for as long as somebody keeps this.
    final class Seat: Sendable {
        private let release: @EventLoop @Sendable () -> Void

        fileprivate init(release: @escaping @EventLoop @Sendable () -> Void) { self.release = release }

        deinit { EventLoop.task { [release] in release() } }
    }

    let index = TopicIndex()
    /// The longest that a listener goes without hearing anything.
    let silenceMilliseconds: Int64
    private(set) var isStopping = false
    let gateway: Gateway
    private let follows: CallCoalescer<FollowBatch, FollowOutcomes>
    private let limit: Int
    private var seats: [Holder: Int] = [:]
    private let hasListeners = Wakeup()

    init(_ gateway: Gateway, settings: Settings) throws {
        self.gateway = gateway
        follows = CallCoalescer(LiveService.follow, on: gateway.services.queries)
        silenceMilliseconds = min(try settings.duration(.courierWait), 30_000)
        limit = try settings.integer(.liveQueryLimit, in: 1...1_000_000)
    }

    func start(on host: ServiceHost) {
        gateway.database("POST", "records/live", prefix: "/virga/1/database") { [self] call in
            try await LiveStream(call, among: self).open(call.request)
        }
        host.addGauge(name: "virga_live_queries", help: "Open live queries.") { [self] in Double(index.count) }
        host.keepDoing("watching the journals", wokenBy: hasListeners) { [self] in try await watch() }
        host.willStop = { [self, earlier = host.willStop] in
            earlier()
            isStopping = true
            index.wakeEveryone()
        }
    }

    /// `nil` for an administrator, who has no limit.
    func seat(for call: Call) throws -> Seat? {
        let caller = call.caller
        guard !caller.isAdministrator else { return nil }
        let holder = Holder(
            tenant: caller.tenant, user: caller.user,
            network: caller.user == nil ? call.request.clientAddress?.network : nil)
        guard seats[holder, default: 0] < limit else {
            let who = caller.user == nil ? "a network's visitors" : "a user"
            throw VirgaError(
                code: .throttled, reason: Text("The limit is \(limit) live queries at once for \(who)"), retryAfter: 5)
        }
        seats[holder, default: 0] += 1
        return Seat { [self] in
            seats[holder]? -= 1
            if seats[holder] == 0 { seats[holder] = nil }
        }
    }

    func file(_ watcher: TopicIndex.Watcher, under topics: TopicFilter, asOf sequence: Int64) {
        index.file(watcher, under: topics, asOf: sequence)
        hasListeners.signal()
    }

    func follow(_ request: FollowRequest, bytes: Int) async throws -> FollowReply {
        let id = request.search.caller.requestID
        let reply = try await follows.call(request, for: request.search.caller, bytes: bytes)
        guard reply.needsLongRun else { return reply }
        return try await gateway.services.queries.callUntilIndexed(LiveService.followLong, request, requestID: id)
    }

    private func watch() async throws -> Int {
        guard index.count > 0 else {
            index.loseTrack()
            return Int(Clock.day)
        }
        let request = WatchJournalsRequest(sequence: index.sequence, waitMilliseconds: 10_000, epoch: index.epoch)
        do {
            index.advance(
                by: try await gateway.services.records.call(JournalService.watch, request, timeoutMilliseconds: 20_000))
        } catch {
            // The store may come back from a backup, with the same sequences for other entries.
            index.loseTrack()
            throw error
        }
        return 0
    }
}
