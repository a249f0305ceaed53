import Testing
import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaTestBasics
import VirgaWords

@testable import VirgaSubscriptions

/// Makes records and conditions from so few values that they often meet, at the edges of ranges too.
private struct Chance {
    private static let long = String(repeating: "x", count: 70)
    private static let texts = ["", "a", "ab", "ab\0", "ac", "b", "é", "+/8=", long, long + "a", long + "b"]
    private static let integers: [Int64] = [.min, -17, -1, 0, 1, 2, 15, 16, 17, 255, 256, 4097, 1 << 53 + 1, .max]
    private static let blobs: [Bytes] = [[], [0], [0x68], [0xD0], [0xFB, 0xFF], [0xFF]]
    private static let kinds: [ValueKind] = [.string, .number, .number, .timestamp, .bytes, .reference, .location]

    var generator: SeededGenerator

    mutating func one<Element>(of elements: [Element]) -> Element { elements[number(in: 0...elements.count - 1)] }

    mutating func number(in range: ClosedRange<Int>) -> Int { Int.random(in: range, using: &generator) }

    mutating func record() -> Record {
        var values: [String: FieldValue] = [:]
        for kind in Self.kinds {
            let name = kind.rawValue.lowercased()
            if number(in: 0...7) > 0 { values[name] = value(kind) }
            values[name + "s"] = .list(
                ValueList(kind: kind, elements: (0..<number(in: 0...4)).map { _ in value(kind) }))
        }
        return Pantry.jar(values)
    }

    mutating func condition(depth: Int = 0) -> Condition {
        var filters = (0..<number(in: 0...2)).map { _ in filter(one(of: Self.kinds), one(of: FilterComparator.allCases))
        }
        if number(in: 0...2) == 0 {
            let kind = one(of: Self.kinds)
            filters.append(filter(kind, one(of: [.greaterThan, .greaterThanOrEquals])))
            filters.append(filter(kind, one(of: [.lessThan, .lessThanOrEquals])))
        }
        return Condition(
            filters: filters,
            groups: (0..<number(in: 0...max(0, 1 - depth / 2))).map { _ in condition(depth: depth + 1) },
            isDisjunction: number(in: 0...3) == 0, isNegated: number(in: 0...11) == 0)
    }

    private mutating func filter(_ wanted: ValueKind, _ comparator: FilterComparator) -> Filter {
        let isForText = comparator.testsPrefix || comparator.isWordSearch
        let kind: ValueKind =
            comparator == .near ? .location : isForText ? .string : wanted == .location ? .number : wanted
        let operands = (0..<(comparator.takesList ? number(in: 0...3) : 1)).map { _ in operand(kind) }
        let value: FieldValue = comparator.takesList ? .list(ValueList(kind: kind, elements: operands)) : operands[0]
        return Filter(
            field: kind.rawValue.lowercased() + (comparator.needsListField ? "s" : ""), comparator: comparator,
            value: comparator.testsPresence ? nil : value, distance: one(of: [0, 111_196, 500_000, 1e9]))
    }

    /// Half are as JSON gives them before the field has a type.
    private mutating func operand(_ kind: ValueKind) -> FieldValue {
        let typed = value(kind)
        guard number(in: 0...1) == 0 else { return typed }
        switch typed {
        case .timestamp(let time): return one(of: [.int64(time), .double(Double(time % 5000))])
        case .bytes(let bytes): return .string(Text(one(of: [Base64.encode(bytes), Base64.encodeForURL(bytes)])))
        case .reference(let reference): return .string(reference.name)
        default: return typed
        }
    }

    private mutating func value(_ kind: ValueKind) -> FieldValue {
        switch kind {
        case .string: return .string(Text(one(of: Self.texts)))
        case .reference: return .reference(Reference(name: Text(one(of: Self.texts))))
        case .timestamp: return .timestamp(one(of: Self.integers))
        case .bytes: return .bytes(one(of: Self.blobs))
        case .location:
            return .location(Location(latitude: one(of: [-90, -1, 0, 1, 4, 90]), longitude: one(of: [0, 3])))
        default:
            let integer = one(of: Self.integers)
            return one(of: [.int64(integer), .double(Double(integer)), .double(Double(number(in: -40...600)) / 2)])
        }
    }
}

extension SQLConnection {
    /// For each event, the names of the subscriptions that the index offers.
    fileprivate func candidates(among subscriptions: [Subscription], for events: [Event]) throws -> [Set<Text>] {
        let table = self.subscriptions(of: Pantry.tenant)
        for subscription in subscriptions { try table.add(subscription, of: "ann", in: .public, savedAt: 0) }
        let names = Dictionary(
            uniqueKeysWithValues: try table.all(of: "ann", in: .public).map { ($0.id, $0.subscription.id) })
        var (page, search) = (try EventPage(Pantry.page(of: events)), CandidateSearch())
        var found = events.map { _ in Set<Text>() }
        while search.unfinished < events.count {
            for candidate in try search.nextBatch(of: &page, in: topics(of: Pantry.tenant), within: Stint()) {
                found[candidate.event].insert(names[candidate.subscription] ?? "")
            }
        }
        return found
    }
}

struct TopicTests {
    @Test(arguments: Backend.allCases) func theIndexOffersWhateverTheEvaluatorWouldFire(on backend: Backend)
        async throws
    {
        try Words.loadLibrary()
        try await backend.newStore(.subscriptions).write { connection in
            var chance = Chance(generator: SeededGenerator(state: backend == .sqlite ? 1 : 2))
            let subscriptions = (0..<300).map { number in
                Pantry.subscription(
                    Text("\(number)"), chance.condition(), on: chance.one(of: [[.create], ChangeKind.allCases]))
            }
            let records = (0..<60).map { _ in chance.record() }
            let events = records.map { Pantry.event(chance.one(of: [.create, .create, .delete]), of: $0) }
            let offered = try connection.candidates(among: subscriptions, for: events)

            let type = Pantry.jarType()
            var fired = 0
            for (index, event) in events.enumerated() {
                for one in subscriptions
                where one.fires(on: event, record: records[index], type: type, splitter: Words()) {
                    fired += 1
                    try #require(offered[index].contains(one.id), "\(one) misses \(records[index])")
                }
            }
            let pairs = subscriptions.count * events.count
            #expect(fired > pairs / 10 && offered.joined().count < pairs * 2 / 3)
        }
    }

    /// `?` is each number from 0 to 49, and the record's are 7.
    @Test(arguments: [
        ("a > ?", 7), ("a >= ?", 8), ("a < ?", 42), ("a > 1?00", 0), ("a BETWEEN {?, ?.5}", 1),
        ("a > ? AND a < ?.9", 0),
        ("status == 'open' AND who == 'user?'", 1), ("who == 'user?' AND status == 'open'", 1),
        ("status == 'open' AND a > ?", 7), ("status IN {'open', 'new'} AND a IN {?, 99}", 1),
        ("who BEGINSWITH 'user?'", 1), ("tags CONTAINS 'tag?'", 1), ("a == ? OR who == 'nobody?'", 1),
        ("status == 'open' AND (a == ? OR b == 1?)", 1), ("a > 0 AND b > 1?0", 1),
        ("tags CONTAINS 'all' AND tags CONTAINS 'tag?'", 2),
    ])
    func aChangeMeetsFewThatItDoesNotFire(predicate: String, offered: Int) async throws {
        try await Backend.sqlite.newStore(.subscriptions).write { connection in
            let subscriptions = try (0..<50).map { number in
                let format = predicate.map { $0 == "?" ? "\(number)" : String($0) }.joined()
                return Pantry.subscription(Text("\(number)"), try Condition(format: format, now: 0))
            }
            let record = Pantry.jar([
                "a": .int64(7), "b": .int64(7), "status": .string("open"), "who": .string("user7"),
                "tags": .list(ValueList(kind: .string, elements: [.string("all"), .string("tag7")])),
            ])
            let events = [Pantry.event(.create, of: record), Pantry.event(.delete, of: record)]
            #expect(try connection.candidates(among: subscriptions, for: events).map(\.count) == [offered, 0])
        }
    }
}
