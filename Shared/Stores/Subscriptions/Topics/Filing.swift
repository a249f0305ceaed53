import VirgaBasics
import VirgaDomain

/// Chooses the topics of a subscription. A change that fires it looks for at least one of them.
///
/// Each branch of its condition is filed by all of its equalities together, by one term about a list's members, and by one
/// range. Negations and word searches play no part.
struct Filing {
    /// A field that must have one of these values.
    private struct Equality {
        let field: String
        let values: [FieldValue]
    }

    private struct Span {
        let field: String
        let cells: RangeCells
        /// One entry that covers them all.
        let wider: RangeCells
    }

    private static let mostTopics = 4000
    /// Lists of values are multiplied up to this, or to the length of the longest.
    private static let mostCombinations = 64
    /// PostgreSQL limits the size of an index's entry.
    private static let mostNameBytes = 600
    /// Among the terms about lists, and among the ranges.
    private static let mostChoices = 4

    private let subscription: Subscription
    private let topics: Topics

    init(_ subscription: Subscription, in database: WatchedDatabase) {
        self.subscription = subscription
        topics = Topics(in: database, type: subscription.query?.type)
    }

    /// `crowd` tells how many subscriptions a topic has. Where there is a choice of terms, the one that the fewest others
    /// share is taken for the most selective.
    func all(crowd: (Bytes) throws -> Int64) rethrows -> Set<Bytes> {
        guard let condition = subscription.query?.condition else {
            return [topics.topic(forEventsIn: subscription.zone)]
        }
        var all = Set<Bytes>()
        for branch in condition.branches {
            all.formUnion(try best(for: branch, crowd: crowd))
            if all.count > Self.mostTopics { return try Set(best(for: condition.flattened.filters, crowd: crowd)) }
        }
        return all
    }

    private func best(for filters: [Filter], crowd: (Bytes) throws -> Int64) rethrows -> [Bytes] {
        let equalities = filters.filter { $0.comparator == .equals || $0.comparator == .in }.map {
            Equality(field: $0.field, values: $0.value?.scalars ?? [])
        }
        let members: [[Equality]] = filters.flatMap(Self.members).prefix(Self.mostChoices).map { [$0] }
        let spans: [Span?] = Self.spans(of: filters).prefix(Self.mostChoices).map { $0 }
        var choices: [[Bytes]] = []
        for member in members.isEmpty ? [[]] : members {
            for span in spans.isEmpty ? [nil] : spans { choices.append(keys(equalities + member, span)) }
        }
        guard choices.count > 1 else { return choices[0] }
        let crowds = try choices.map { try $0.first.map(crowd) ?? 0 }
        return zip(choices, crowds).min { $0.1 < $1.1 }?.0 ?? choices[0]
    }

    private func keys(_ equalities: [Equality], _ span: Span?) -> [Bytes] {
        // A long list of values is one of many more, so it says the most.
        let longestFirst = equalities.sorted { ($1.values.count, $0.field) < ($0.values.count, $1.field) }
        let most = max(Self.mostCombinations, longestFirst.first?.values.count ?? 0)
        var (taken, combinations, nameBytes) = ([Equality](), 1, span?.field.utf8.count ?? 0)
        for one in longestFirst {
            let (more, longer) = (combinations * one.values.count, nameBytes + one.field.utf8.count + 1)
            guard more <= most, longer <= Self.mostNameBytes else { continue }
            taken.append(one)
            (combinations, nameBytes) = (more, longer)
        }
        taken.sort { $0.field < $1.field }
        let cells = span.map { combinations * $0.cells.entries.count <= 4 * most ? $0.cells : $0.wider }
        let shape = TopicShape(
            kinds: subscription.firesOn, namesZone: subscription.zone != nil, equalFields: taken.map(\.field),
            rangeField: span?.field, depth: cells?.depth ?? 0)
        let head = topics.prefix + shape.bytes
        let entries: [Bytes] = cells?.entries ?? [[]]
        return TopicHash.all(zone: subscription.zone, values: taken.map(\.values)).flatMap { hash in
            entries.map { head + hash + $0 }
        }
    }

    private static func members(of filter: Filter) -> [Equality] {
        let values = filter.value?.scalars ?? []
        switch filter.comparator {
        case .listContains, .listContainsAny: return [Equality(field: filter.field, values: values)]
        case .listContainsAll: return values.map { Equality(field: filter.field, values: [$0]) }
        default: return []
        }
    }

    /// Those with two ends come first.
    private static func spans(of filters: [Filter]) -> [Span] {
        var closed: [Span] = []
        var ends: [String: (low: Bytes?, high: Bytes?)] = [:]
        for filter in filters {
            guard let value = filter.value?.scalars.first else { continue }
            var (low, high) = ends[filter.field] ?? (nil, nil)
            switch (filter.comparator, value) {
            case (.beginsWith, .string(let text)), (.listMemberBeginsWith, .string(let text)):
                let cells = RangeCells(stringsStarting: text)
                closed.append(Span(field: filter.field, cells: cells, wider: cells))
            case (.near, .location(let centre)):
                // A degree of latitude is a little longer than that.
                let degrees = min(180, (filter.distance ?? 0) / 110_000 + 1e-6)
                closed.append(
                    span(
                        filter.field, RangeCells.key(.double(centre.latitude - degrees)),
                        RangeCells.key(.double(centre.latitude + degrees))))
            case (.greaterThan, _), (.greaterThanOrEquals, _):
                let key = RangeCells.key(value, nudge: filter.comparator == .greaterThan ? 1 : 0)
                low = [low, key].compactMap { $0 }.max { $0.precedes($1) }
            case (.lessThan, _), (.lessThanOrEquals, _):
                let key = RangeCells.key(value, nudge: filter.comparator == .lessThan ? -1 : 0)
                high = [high, key].compactMap { $0 }.min { $0.precedes($1) }
            default: break
            }
            if low != nil || high != nil { ends[filter.field] = (low, high) }
        }
        var open: [Span] = []
        for (field, (low, high)) in ends.sorted(by: { $0.key < $1.key }) {
            if low != nil, high != nil {
                closed.append(span(field, low, high))
            } else {
                open.append(span(field, low, high))
            }
        }
        return closed + open
    }

    private static func span(_ field: String, _ low: Bytes?, _ high: Bytes?) -> Span {
        Span(
            field: field, cells: RangeCells(low: low, high: high),
            wider: RangeCells(low: low, high: low == nil ? high : nil))
    }
}

extension Condition {
    private static let mostBranches = 128

    /// A record that meets the condition meets all the filters of one of these.
    fileprivate var branches: [[Filter]] {
        guard !isNegated else { return [[]] }
        guard !isDisjunction else { return filters.map { [$0] } + groups.flatMap(\.branches) }
        var all = [filters]
        for more in groups.map(\.branches) where all.count * more.count <= Self.mostBranches {
            all = all.flatMap { branch in more.map { branch + $0 } }
        }
        return all
    }
}
