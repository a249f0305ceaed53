import VirgaBasics
import VirgaDomain
import VirgaSubscriptionStore

/// Goes through a page's events, and finds in the index the subscriptions that each might fire, a batch at a time.
///
/// What it remembers of the index holds for the whole page, since a subscription that is saved later is not for these events.
struct CandidateSearch: Sendable {
    struct Candidate: Sendable, Hashable {
        let event: Int
        let subscription: Int64
    }

    private struct Lookup {
        let event: Int
        var range: TopicRange
    }

    private static let lookupsPerBatch = 200
    private static let candidatesPerBatch = 1000
    private static let mostRemembered = 2000

    /// The first event that has lookups yet to be listed.
    private var event = 0
    /// The shapes that are left to try for that event, once it has been begun.
    private var unlisted: (topics: Topics, rest: TopicRange)?
    private var lookups: [Lookup] = []
    private var firstShapes: [TopicRange: TopicShape?] = [:]
    /// The subscriptions of ranges that have few.
    private var known: [TopicRange: [Int64]] = [:]

    /// The first event that may have more candidates.
    var unfinished: Int { lookups.first?.event ?? event }

    /// For the events about accounts, at which a search stops.
    mutating func skip(to index: Int) { event = index }

    /// By event, and then oldest first. A candidate can come again in a later batch.
    mutating func nextBatch(of page: inout EventPage, in table: TopicTable, within stint: Stint) throws -> [Candidate] {
        if firstShapes.count > Self.mostRemembered { firstShapes = [:] }
        if known.count > Self.mostRemembered { known = [:] }
        while lookups.count < Self.lookupsPerBatch, try listLookups(of: &page, in: table), !stint.isOver {}
        let count = min(lookups.count, Self.lookupsPerBatch)
        let empty = try table.empty(among: Set(lookups[..<count].map(\.range).filter { known[$0] == nil }))
        for range in empty { known[range] = [] }
        var (found, done) = (Set<Candidate>(), 0)
        while done < count, found.count < Self.candidatesPerBatch {
            let lookup = lookups[done]
            let (subscriptions, rest) = try read(lookup.range, in: table)
            for subscription in subscriptions {
                found.insert(Candidate(event: lookup.event, subscription: subscription))
            }
            if let rest {
                lookups[done].range = rest
                break
            }
            done += 1
        }
        lookups.removeFirst(done)
        return found.sorted { ($0.event, $0.subscription) < ($1.event, $1.subscription) }
    }

    private mutating func read(_ range: TopicRange, in table: TopicTable) throws -> (
        subscriptions: [Int64], rest: TopicRange?
    ) {
        if let subscriptions = known[range] { return (subscriptions, nil) }
        let page = try table.page(of: range, limit: Self.candidatesPerBatch)
        if page.subscriptions.count <= 100 { known[range] = page.subscriptions }
        return page
    }

    /// Lists an event's lookups for zone and database subscriptions, or those of one shape. Returns false if there is nothing
    /// left to list.
    private mutating func listLookups(of page: inout EventPage, in table: TopicTable) throws -> Bool {
        guard event < page.events.count, case let happened = page.events[event].event, let zone = happened.write?.zone
        else { return false }
        guard let (topics, rest) = unlisted, let kind = happened.changedRecord?.kind else {
            for database in zone.isDefault ? [] : happened.databases {
                add(Topics(in: database, type: nil).ranges(forEventIn: zone))
            }
            if let type = happened.changedRecord?.type {
                let topics = Topics(in: WatchedDatabase(zone.ownersScope, of: zone.owner), type: type)
                unlisted = (topics, topics.all)
            } else {
                event += 1
            }
            return true
        }
        let shape: TopicShape? =
            if let known = firstShapes[rest] { known } else { try table.first(in: rest).map(topics.shape) }
        firstShapes.updateValue(shape, forKey: rest)
        if let shape {
            let index = event
            add(try topics.ranges(of: shape, for: kind, in: zone, to: page.record(at: index)))
            unlisted = (topics, topics.after(shape))
        } else {
            (unlisted, event) = (nil, event + 1)
        }
        return true
    }

    private mutating func add(_ ranges: [TopicRange]) {
        for range in ranges { lookups.append(Lookup(event: event, range: range)) }
    }
}
