import VirgaDomain
import VirgaHosting
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Reads one consumer's events from this replica's parts of the outbox, and has tenants take turns at them.
///
/// It holds at most one page of each tenant. A round fetches pages for the tenants that have none, and then gives every page one
/// slice, the new ones first. So a tenant waits for a slice of each other's work, however much of that there is.
@EventLoop
final class OutboxFollower {
    typealias Begin = @EventLoop (OutboxPage, Membership.Lease) throws -> any PageWork

    private struct Held {
        let tenant: Int64
        let places: [OutboxPlace]
        let bytes: Int
        let work: any PageWork
        var finished = 0
    }

    /// What a round's slices have come to.
    private struct Round {
        var due: ArraySlice<Held> = []
        var hadEffect = false
        var failure: (any Error)?
    }

    private static let restUnderLoad = 10
    private static let restAfterNoEffect = 25
    /// An empty reply can come at once, while an event is held back.
    private static let restAfterEmptyReply = 50
    /// Past this, no page is fetched until some are finished.
    private static let mostBytesHeld = 32 << 20
    /// Slices that run side by side share a commit.
    private static let width = 4

    private let consumer: OutboxConsumer
    private let records: RPCClient
    private let membership: Membership
    private let wait: Int
    private let begin: Begin
    private var lease = Membership.Lease.sole
    private var held: [Held] = []
    private var round = Round()
    private var lastTenant: Int64 = 0
    /// The rows whose outcome is stored, and which the records service has yet to hear of.
    private var handled: [OutboxPlace] = []
    private var matched = 0

    init(
        for consumer: OutboxConsumer, records: RPCClient, writer: SQLWriter, membership: Membership,
        begin: @escaping Begin
    ) {
        self.consumer = consumer
        self.records = records
        self.membership = membership
        self.begin = begin
        wait = writer.isShared ? Membership.renewal : 20_000
    }

    func start(on host: ServiceHost) {
        host.keepDoing("following the outbox for \(consumer.rawValue)", step)
        host.addGauge(
            name: "virga_outbox_matched_total", help: "Changes that this replica has matched.",
            labels: ["consumer": consumer.rawValue]
        ) { [self] in Double(matched) }
    }

    /// Runs one round, and returns how many milliseconds to rest.
    ///
    /// An event is acknowledged only after its outcome is on disk, so a crash repeats it and loses nothing.
    private func step() async throws -> Int {
        let start = Clock.uptimeMilliseconds
        let new = try await fetch()
        guard !new.isEmpty || !held.isEmpty else {
            return max(0, Self.restAfterEmptyReply - Int(Clock.uptimeMilliseconds - start))
        }
        (round, held) = (Round(due: (new + held)[...]), [])
        let helpers = (1..<min(Self.width, round.due.count)).map { _ in EventLoop.task { await self.takeTurns() } }
        await takeTurns()
        for helper in helpers { await helper.value }
        if let failure = round.failure { throw failure }
        let isBehind = new.isEmpty || handled.count >= 500 || new.reduce(0) { $0 + $1.bytes } >= 512 << 10
        guard held.isEmpty, !isBehind else { return 0 }
        // While writes are pouring in, a short rest lets one round of calls and syncs serve many of them.
        return !round.hadEffect ? Self.restAfterNoEffect : handled.count > 1 ? Self.restUnderLoad : 0
    }

    private func fetch() async throws -> [Held] {
        let lease = try await membership.lease()
        if !lease.isSame(as: self.lease) { held = [] }
        self.lease = lease
        let parts = held.reduce(0) { $0 + $1.bytes } < Self.mostBytesHeld ? lease.parts : 0..<0
        let request = ReadOutboxRequest(
            consumer: consumer.rawValue, acknowledged: handled, firstPart: parts.lowerBound, endPart: parts.upperBound,
            busyTenants: held.map(\.tenant), lastTenant: lastTenant, waitMilliseconds: held.isEmpty ? wait : 0)
        membership.noteCallToRecords()
        let pages = try await records.call(OutboxService.read, request, timeoutMilliseconds: 30_000).pages
        membership.noteAnswerFromRecords()
        (handled, lastTenant) = ([], pages.last?.tenantNumber ?? lastTenant)
        return try pages.map { page in
            let places = page.entries.map {
                OutboxPlace(part: $0.part, position: $0.position, event: $0.event.id, tenantNumber: page.tenantNumber)
            }
            let bytes = page.entries.reduce(0) { $0 + $1.event.approximateSize }
            return Held(tenant: page.tenantNumber, places: places, bytes: bytes, work: try begin(page, lease))
        }
    }

    /// A page whose slice fails is dropped, and read again from its first unfinished event.
    private func takeTurns() async {
        while var page = round.due.popFirst() {
            do {
                let progress = try await page.work.advance()
                handled += page.places[page.finished..<progress.finished]
                matched += progress.finished - page.finished
                page.finished = progress.finished
                if progress.hadEffect { round.hadEffect = true }
                if page.finished < page.places.count { held.append(page) }
            } catch is Membership.Lease.Lost {
                membership.forgetLease()
            } catch {
                round.failure = error
            }
        }
    }
}

extension EventMessage {
    fileprivate var approximateSize: Int {
        let recordBytes = (record?.count ?? 0) + (previousRecord?.count ?? 0)
        return recordBytes + 64 * (participants.count + 4)
    }
}
