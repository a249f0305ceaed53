import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaWire

/// Computes aggregates over every record that matches a query.
struct Summarizer {
    let prepared: PreparedQuery
    let aggregation: Aggregation
    let meter: Meter

    func run() throws -> SummaryReply {
        if let count = try countFromIndex() {
            return SummaryReply(groups: [SummaryGroup(values: [Cell(value: .int64(count))])], zone: zone)
        }
        let blank = aggregation.aggregates.map { Accumulator(function: $0.function) }
        var groups: [Bytes: (keys: [FieldValue?], totals: [Accumulator])] =
            aggregation.groupBy.isEmpty ? [[]: ([], blank)] : [:]
        try forEachMatch { record in
            let keys = aggregation.groupBy.map { record?[field: $0] }
            let identity = keys.flatMap(OrderedKey.encode)
            for (index, aggregate) in aggregation.aggregates.enumerated() {
                // Counting records, each one is a value.
                let value = aggregate.field.map { record?[field: $0] } ?? .int64(1)
                groups[identity, default: (keys, blank)].totals[index].add(value)
            }
            try Aggregation.checkGroupCount(groups.count)
        }
        return SummaryReply(
            groups: try groups.sorted { $0.key.precedes($1.key) }.map { _, group in
                SummaryGroup(
                    keys: group.keys.map(Cell.init), values: try group.totals.map { Cell(value: try $0.result()) })
            }, zone: zone)
    }

    private var zone: ZoneID { prepared.zones.first?.id ?? .callersDefault }

    /// An administrator can count any number of records, if one index range holds exactly those, once each.
    private func countFromIndex() throws -> Int64? {
        let view = prepared.view
        guard view.caller.isAdministrator, view.caller.scope != .shared, aggregation.groupBy.isEmpty,
            aggregation.aggregates.count == 1, aggregation.aggregates[0].field == nil
        else { return nil }
        let plan = prepared.plans.first { plan in
            plan.isExact && plan.names.isEmpty && plan.scans.count == 1
                && plan.scans[0].index.keyParts.allSatisfy { $0.kind == .value }
        }
        guard let scan = plan?.scans.first else { return nil }
        return try prepared.zones.reduce(0) { count, zone in
            let (lower, upper) = scan.bounds(in: zone)
            return try count + view.connection.indexEntries.count(from: lower, before: upper, in: zone.key.home)
        }
    }

    /// The record is `nil` when nothing needs its fields.
    private func forEachMatch(_ visit: (Record?) throws -> Void) throws {
        // The likely winner goes first, so that the others are counted only as far as its size.
        let plans = prepared.plans.sorted { $0.narrowing > $1.narrowing }
        guard let plan = try prepared.smallest(of: plans, upTo: meter.budget.rows, meter: meter) else {
            throw Budget.Exhausted()
        }
        let needsFields =
            !plan.isExact || !aggregation.groupBy.isEmpty || aggregation.aggregates.contains { $0.field != nil }
        var seen = Set<Int64>()
        for zone in prepared.zones {
            func examine(_ row: RecordRow, needsFields: Bool) throws {
                guard zone.access.shows(share: row.share), seen.insert(row.id).inserted,
                    let row = try prepared.sifted(row)
                else { return }
                let record = needsFields ? try row.decoded() : nil
                if record.map({ prepared.matcher.matches($0, in: zone.id) }) ?? true { try visit(record) }
            }
            for row in try prepared.namedRows(of: plan, in: zone, meter: meter) {
                try examine(row, needsFields: needsFields)
            }
            // These come first, so that an outdated entry finds its record already seen.
            try prepared.visit(prepared.laggingRecords(of: plan, in: zone), in: zone, meter: meter) {
                try examine($0, needsFields: true)
            }
            for scan in plan.scans {
                let (lower, upper) = scan.bounds(in: zone)
                try prepared.view.connection.indexEntries.scan(from: lower, before: upper, in: zone.key.home) {
                    row, _ in
                    try meter.chargeForRow(bytes: row.bytes.count)
                    try examine(row, needsFields: needsFields)
                    return true
                }
            }
        }
    }
}
