import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaWire
import VirgaWords

/// Finds the notifications that one tenant's page of the outbox makes, a slice at a time.
///
/// It only reads, so it holds up no writer, and replicas match side by side. A slice may end in the middle of an event. If
/// that event is begun again after a crash, the logs refuse what they have already.
struct Dispatcher: Sendable {
    /// What is to be stored of a slice before the next is matched.
    struct Slice: Sendable {
        fileprivate var fanout: Fanout
        /// The subscriptions that fire once and have.
        fileprivate var spent = Set<Int64>()
        /// The events that it finishes, if an administrator is watching.
        fileprivate var tapped: [CommittedEvent] = []

        var isEmpty: Bool { fanout.count == 0 && spent.isEmpty && tapped.isEmpty }

        func store(lease: Membership.Lease, in connection: SQLConnection, now: Int64) throws -> Fanout.NewWork {
            try lease.lock(.logs, in: connection)
            var work = try fanout.append(in: connection, now: now)
            if !tapped.isEmpty, try Tap(in: connection, now: now).keep(tapped) { work.forListeners = true }
            for subscription in spent { try connection.subscriptions(of: fanout.tenant).remove(subscription) }
            return work
        }
    }

    private static let subscriptionsPerRead = 200
    private static let mostUsersRemembered = 20_000

    /// How many of the events are finished, once the latest slice is stored.
    private(set) var finished = 0
    /// Matching goes on only when it has been told these users' roles.
    private(set) var usersInQuestion: [Text] = []
    private var page: EventPage
    private var search = CandidateSearch()
    private var candidates: ArraySlice<CandidateSearch.Candidate> = []
    /// The subscriptions of the next candidates. One may have gone since it was read, which storing a slice finds out.
    private var rows: [Int64: SubscriptionTable.Row?] = [:]
    /// The last device that has had the first candidate's notice.
    private var lastDevice: Int64 = 0
    /// They are read after the page's events committed, so a role that was taken away before an event does not count.
    private var roles: [Text: [String]] = [:]

    init(_ page: OutboxPage) throws { self.page = try EventPage(page) }

    var tenant: Tenant { page.tenant }

    /// The events about accounts that come next. Nothing later is matched until they are `skipped`.
    var accountEvents: ArraySlice<CommittedEvent> { page.events[finished...].prefix { $0.event.write == nil } }

    mutating func skip(accountEvents count: Int) {
        finished += count
        search.skip(to: finished)
    }

    mutating func learn(_ holdings: [RoleHolding]) {
        if roles.count > Self.mostUsersRemembered { roles = [:] }
        for user in usersInQuestion { roles[user] = [] }
        for holding in holdings { roles[holding.user, default: []].append(holding.role) }
        usersInQuestion = []
    }

    mutating func match(in connection: SQLConnection, now: Int64, within stint: Stint = .ofMatching) throws -> Slice {
        var slice = Slice(fanout: Fanout(tenant: tenant))
        repeat {
            guard let candidate = candidates.first else {
                let next = search.unfinished
                guard next < page.events.count, page.events[next].event.write != nil else { break }
                let topics = connection.topics(of: tenant)
                candidates = try search.nextBatch(of: &page, in: topics, within: stint)[...]
                continue
            }
            if rows[candidate.subscription] == nil { rows = try nextRows(in: connection) }
            if case let row?? = rows[candidate.subscription], !slice.spent.contains(row.id),
                row.savedAt < page.events[candidate.event].committedAt
            {
                guard roles[row.user] != nil || !dependsOnRoles(candidate.event) else {
                    usersInQuestion = Array(Set(rows.values.compactMap { $0?.user }).filter { roles[$0] == nil })
                    break
                }
                if let notice = try notice(of: candidate.event, for: row, now: now) {
                    lastDevice =
                        try slice.fanout.gather(notice, subscription: row.id, after: lastDevice, in: connection) ?? 0
                    if lastDevice > 0 { break }
                    if row.subscription.firesOnce { slice.spent.insert(row.id) }
                }
            }
            lastDevice = 0
            candidates.removeFirst()
        } while !slice.fanout.isFull && !stint.isOver
        let end = candidates.first?.event ?? search.unfinished
        if end > finished, try connection.taps.find(tenant)?.openUntil ?? 0 > 0 {
            slice.tapped = Array(page.events[finished..<end])
        }
        finished = end
        return slice
    }

    /// With `nil` for one that has gone.
    private func nextRows(in connection: SQLConnection) throws -> [Int64: SubscriptionTable.Row?] {
        var rows: [Int64: SubscriptionTable.Row?] = [:]
        for candidate in candidates.prefix(Self.subscriptionsPerRead) {
            rows.updateValue(nil, forKey: candidate.subscription)
        }
        for row in try connection.subscriptions(of: tenant).find(Set(rows.keys)) { rows[row.id] = row }
        return rows
    }

    private func recordType(at index: Int) -> RecordType? {
        page.events[index].event.changedRecord.flatMap { page.type(named: $0.type) }
    }

    private func dependsOnRoles(_ index: Int) -> Bool {
        guard page.events[index].event.write?.zone.ownersScope == .public, let type = recordType(at: index) else {
            return false
        }
        if case .only(_, let roles) = Readers(of: type), !roles.isEmpty { return true }
        return type.limitsReading
    }

    /// `nil` unless the event fires the subscription, and its user may read the record.
    private mutating func notice(of index: Int, for row: SubscriptionTable.Row, now: Int64) throws -> Notice? {
        let (committed, type, held) = (page.events[index], recordType(at: index), roles[row.user] ?? [])
        var record: Record?
        if row.subscription.query != nil {
            let caller = Caller(tenant: tenant, scope: row.scope, user: row.user, device: nil, requestID: "")
            let access = RecordAccess(caller: caller, now: now, words: Words()) { held }
            let whole = try page.record(at: index)
            guard try access.isGranted(.read, on: type, creator: whole.created.user) else { return nil }
            // It is matched as the subscriber may see it, or whether it fires would give a hidden value away.
            record = if let sieve = try access.sieve(for: type) { sieve.sifted(whole) } else { whole }
        }
        guard row.subscription.fires(on: committed.event, record: record, type: type, splitter: Words()) else {
            return nil
        }
        return Notice(of: committed, record: record, for: row.subscription, in: row.scope, of: row.user)
    }
}
