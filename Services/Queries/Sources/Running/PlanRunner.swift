import VirgaBasics
import VirgaDomain
import VirgaRecordStore

/// Finds one page of a query's results.
struct PlanRunner {
    let prepared: PreparedQuery
    let limit: Int
    /// The last record of the page before, as `ResultOrder.parts` and then its zone.
    let marker: [Bytes]?
    let meter: Meter

    /// Chooses a plan and runs it.
    ///
    /// There are no statistics. Where the choice is not plain, the plans race: on an allowance that keeps growing, a
    /// narrow plan wins as soon as it fits, and an ordered one as soon as it fills the page. So a query costs a small
    /// multiple of its best plan.
    func run() throws -> (page: Page, plan: Plan) {
        // A rule that hides little is cheapest to sift for. One that hides much soon runs out this allowance.
        if let ideal = prepared.plansWithoutRules?.first(where: { $0.isExact && $0.isOrdered }) {
            let allowance = min(4 * limit + 64, meter.budget.rows)
            if let found = try attempt(allowance, { (try pageFromIndex(ideal) ?? fillPage(by: ideal), ideal) }) {
                return found
            }
            meter.allowance = meter.budget.rows
        }
        let plans = prepared.plans.sorted { $0.isLikelyBetter(than: $1) }
        if let ideal = plans.first(where: { $0.isExact && $0.isOrdered }) {
            return (try pageFromIndex(ideal) ?? fillPage(by: ideal), ideal)
        }
        var allowance = max(256, 4 * limit)
        while true {
            allowance = min(allowance, meter.budget.rows)
            let narrow = try prepared.smallest(of: plans.filter { $0.narrowing > 0 }, upTo: allowance, meter: meter)
            if narrow == nil, let found = try attempt(allowance, searchOutwards) { return found }
            if let plan = try narrow
                ?? prepared.smallest(of: plans.filter { $0.narrowing == 0 }, upTo: allowance, meter: meter)
            {
                meter.allowance = meter.budget.rows
                return (try fillPage(by: plan), plan)
            }
            for plan in plans.filter(\.canStopEarly).prefix(2) {
                if let found = try attempt(allowance, { (try fillPage(by: plan), plan) }) { return found }
            }
            guard allowance < meter.budget.rows else { throw Budget.Exhausted() }
            allowance *= 8
        }
    }

    private func attempt(_ allowance: Int, _ run: () throws -> (Page, Plan)?) throws -> (Page, Plan)? {
        meter.allowance = allowance
        do { return try run() } catch is Budget.Exhausted { return nil }
    }

    private var nearestFirstIndex: StoredIndex? {
        guard let key = prepared.planner.order.keys.first, key.origin != nil, !key.isDescending else { return nil }
        return prepared.planner.indexes.first {
            $0.isReady && $0.definition.parts == [IndexPart(field: key.field, kind: .place)]
        }
    }

    /// For a sort by distance: reads ever wider circles, until one holds the whole page.
    private func searchOutwards() throws -> (Page, Plan)? {
        guard let index = nearestFirstIndex, let key = prepared.planner.order.keys.first, let origin = key.origin else {
            return nil
        }
        let filters = prepared.query.condition.filters.filter { $0.field == key.field }
        let reach = filters.compactMap { filter in
            if case .location(let centre) = filter.value {
                origin.distance(to: centre) + (filter.distance ?? 0) + 1
            } else {
                nil
            }
        }
        let furthest = (reach + [Double.pi * Location.earthRadius]).min() ?? 0
        // Records without a location come first, unless a filter rules them out or the marker is past them.
        let missing = OrderedKey.encode(nil)
        let first = filters.contains { $0.comparator == .isPresent } ? PartRange.present.low : missing
        let placeless =
            reach.isEmpty && marker?.first ?? missing == missing
            ? [PartRange(low: first, high: PartRange.present.low)] : []
        var radius = 50.0
        while true {
            radius = min(radius * 2, furthest)
            let edge = OrderedKey.encode(.double(radius))
            if radius < furthest, let passed = marker?.first, edge.precedes(passed) { continue }
            let bounds = (placeless + PartRange.around(origin, metres: radius)).map { $0.bounds(in: index.keyParts[0]) }
            let plan = Plan(scans: bounds.map { Scan(index: index, lower: $0.lower, upper: $0.upper) }, narrowing: 1)
            let page = try fillPage(by: plan)
            if radius == furthest || page.threshold?.precedes(edge) == true { return (page, plan) }
        }
    }

    /// The commonest case: one range of an index is the page, in order, and no key needs comparing.
    /// `nil` if the plan is not that simple, or meets a key that has been cut.
    private func pageFromIndex(_ plan: Plan) throws -> Page? {
        guard plan.scans.count == 1, prepared.zones.count == 1, let zone = prepared.zones.first,
            !zone.access.isParticipant,
            marker?.joined().count ?? 0 < IndexKeys.maximumPartLength,
            try prepared.laggingRecords(of: plan, in: zone).isEmpty
        else { return nil }
        let range = keyRange(of: plan.scans[0], in: zone, includingMarker: false)
        var page: Page? = Page(limit: limit)
        try prepared.view.connection.indexEntries.scanBodies(
            from: range.lower, before: range.upper, isBackward: plan.scans[0].isBackward, type: prepared.type.name,
            in: zone.key.home
        ) { row, keyLength in
            try meter.chargeForRow(bytes: row.bytes.count)
            if keyLength - range.prefixLength >= IndexKeys.maximumPartLength { page = nil }
            guard let row = try prepared.sifted(row) else { return page != nil }
            return page?.append(row) ?? false
        }
        return page
    }

    private func fillPage(by plan: Plan) throws -> Page {
        var page = Page(limit: limit)
        let start = marker.map { Bytes($0.joined()) }
        for (position, zone) in prepared.zones.enumerated() {
            var zoneKey = Bytes()
            OrderedKey.append(id: zone.key.id, to: &zoneKey)
            func offer(_ row: RecordRow, at place: consuming Bytes) throws {
                place += zoneKey
                guard zone.access.shows(share: row.share), start?.precedes(place) != false,
                    let row = try prepared.sifted(row)
                else { return }
                page.offer(Page.Entry(key: place, row: row, zone: position))
            }
            /// Returns the record's parts, whether or not it matched.
            func examine(_ row: RecordRow, isKnownToMatch: Bool) throws -> [Bytes] {
                let record = try row.decoded()
                let parts = prepared.planner.order.parts(of: record)
                if isKnownToMatch || prepared.matcher.matches(record, in: zone.id) {
                    try offer(row, at: Bytes(parts.joined()))
                }
                return parts
            }
            for row in try prepared.namedRows(of: plan, in: zone, meter: meter) {
                _ = try examine(row, isKnownToMatch: plan.isExact)
            }
            let lagging = try prepared.laggingRecords(of: plan, in: zone)
            try prepared.visit(lagging, in: zone, meter: meter) { _ = try examine($0, isKnownToMatch: false) }
            for scan in plan.scans {
                try read(scan, in: zone) { row, suffix in
                    guard !lagging.contains(row.id) else { return true }
                    // No later entry of this scan comes before `floor` in the result order.
                    let floor: Bytes
                    if plan.isExact, scan.isOrdered, suffix.count < IndexKeys.maximumPartLength {
                        floor = suffix
                        try offer(row, at: suffix)
                    } else {
                        floor = Self.orderedStart(of: try examine(row, isKnownToMatch: plan.isExact), in: scan)
                        // An entry that a later write has outdated says nothing about the order of the rest.
                        if scan.index.state == .superseded, !suffix.starts(with: floor) { return true }
                    }
                    guard scan.orderedKeys > 0, let threshold = page.threshold else { return true }
                    let isWholeKey = scan.isOrdered && floor.count < IndexKeys.maximumPartLength
                    return threshold.starts(with: floor) ? !isWholeKey : floor.precedes(threshold)
                }
            }
        }
        return page
    }

    /// Visits a scan's rows from the marker on, each with the part of its key that the result order shares.
    private func read(_ scan: Scan, in zone: Zone, while visit: (RecordRow, _ suffix: Bytes) throws -> Bool) throws {
        try meter.chargeForSeek()
        let range = keyRange(of: scan, in: zone, includingMarker: true)
        try prepared.view.connection.indexEntries.scan(
            from: range.lower, before: range.upper, droppingKeyBytes: range.prefixLength, isBackward: scan.isBackward,
            in: zone.key.home
        ) { row, suffix in
            try meter.chargeForRow(bytes: row.bytes.count)
            if scan.isBackward { OrderedKey.invert(&suffix) }
            return try visit(row, suffix)
        }
    }

    private func keyRange(of scan: Scan, in zone: Zone, includingMarker: Bool) -> (
        lower: Bytes, upper: Bytes, prefixLength: Int
    ) {
        var (lower, upper) = (scan.lower, scan.upper)
        if let marker, scan.orderedKeys > 0 {
            var resume = Self.orderedStart(of: marker, in: scan)
            if scan.isBackward { OrderedKey.invert(&resume) }
            if scan.isBackward == includingMarker { resume = OrderedKey.successor(of: resume) }
            if scan.isBackward, resume.precedes(upper) { upper = resume }
            if !scan.isBackward, lower.precedes(resume) { lower = resume }
        }
        let prefix = scan.index.keyPrefix(inZone: zone.key.id) + scan.prefix
        return (prefix + lower, prefix + upper, prefix.count)
    }

    /// As much of a place in the result order as the scan's entries are sure to be sorted by.
    private static func orderedStart(of parts: [Bytes], in scan: Scan) -> Bytes {
        Bytes(parts.prefix(scan.orderedKeys).joined().prefix(IndexKeys.maximumPartLength))
    }
}
