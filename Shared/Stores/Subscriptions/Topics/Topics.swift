import VirgaBasics
import VirgaDomain

/// A stretch of the index of topics, from `start` up to but not including `end`.
package struct TopicRange: Sendable, Hashable {
    var start: Bytes
    let end: Bytes
    /// Where a range that has been read in part goes on, among the subscriptions under `start`.
    var afterSubscription: Int64 = 0

    init(from start: Bytes, to end: Bytes) { (self.start, self.end) = (start, end) }

    init(prefix: Bytes) { self.init(from: prefix, to: OrderedKey.successor(of: prefix)) }
}

/// The keys under which the subscriptions to one record type in one database are filed, so that a change meets only those
/// that it might match.
///
/// A topic is the database and the type, a `TopicShape`, one hash of all the values that the subscription must equal, and a
/// place in `RangeCells`. A change is looked up once for each shape that is in use. A topic only narrows the search: the
/// subscription's whole condition is then tested.
package struct Topics: Sendable {
    /// A record that would take more lookups than this meets every subscription of the shape.
    private static let mostLookups = 10_000

    let prefix: Bytes

    /// Zone and database subscriptions have no type.
    package init(in database: WatchedDatabase, type: String?) {
        let parts = [Text(database.scope.rawValue), database.user, Text(type ?? "")]
        prefix = parts.compactMap { $0 }.flatMap { OrderedKey.encode(.string($0)) }
    }

    package var all: TopicRange { TopicRange(prefix: prefix) }

    /// The topics of all later shapes.
    package func after(_ shape: TopicShape) -> TopicRange {
        TopicRange(from: OrderedKey.successor(of: prefix + shape.bytes), to: OrderedKey.successor(of: prefix))
    }

    package func shape(of topic: Bytes) -> TopicShape { TopicShape(reading: topic.dropFirst(prefix.count)) }

    /// Where the zone and database subscriptions are that an event in the zone may fire.
    package func ranges(forEventIn zone: ZoneID) -> [TopicRange] {
        [nil, zone].map { TopicRange(prefix: topic(forEventsIn: $0)) }
    }

    /// Where the subscriptions of one shape are that a change may fire.
    package func ranges(
        of shape: TopicShape, for kind: ChangeKind, in zone: ZoneID, to record: @autoclosure () throws -> Record
    ) rethrows -> [TopicRange] {
        guard shape.fires(on: kind) else { return [] }
        let head = prefix + shape.bytes
        let equal = try shape.equalFields.map { try record()[field: $0]?.scalars ?? [] }
        let ranged = try shape.rangeField.map { try record()[field: $0]?.scalars ?? [] }
        let counts = equal.map(\.count) + [ranged?.count ?? 1]
        guard !counts.contains(0) else { return [] }
        guard counts.reduce(1, { min($0 * $1, Self.mostLookups + 1) }) <= Self.mostLookups else {
            return [TopicRange(prefix: head)]
        }
        return TopicHash.all(zone: shape.namesZone ? zone : nil, values: equal).flatMap { hash -> [TopicRange] in
            let group = head + hash
            return ranged?.map { RangeCells.range(holding: $0, depth: shape.depth, under: group) }
                ?? [TopicRange(prefix: group)]
        }
    }

    func topic(forEventsIn zone: ZoneID?) -> Bytes {
        prefix + TopicShape(kinds: [], namesZone: zone != nil).bytes + TopicHash.all(zone: zone, values: []).joined()
    }
}
