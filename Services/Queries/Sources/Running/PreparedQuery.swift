import VirgaDomain
import VirgaRecordStore
import VirgaWire
import VirgaWords

/// A query checked against the schema and the caller's rights, with the zones that it covers.
struct PreparedQuery {
    let view: DatabaseView
    let type: RecordType
    let query: Query
    let zones: [Zone]
    private(set) var planner: Planner
    let matcher: Matcher
    /// The condition as the planner takes it.
    private let splitCondition: Condition
    /// The rules are kept out of `query`, so a marker stays valid as `$now` and the caller's roles change.
    private let sieve: EncodedSieve?
    private let narrowing: Condition?

    /// Without a zone, it covers every zone of the caller's database.
    init(_ requested: Query, aggregating aggregated: [String] = [], zone: ZoneID?, in view: DatabaseView) throws {
        let catalog = view.catalog
        if zone == nil { try Query.checkZoneWide(in: view.caller.scope, isStrict: catalog.isStrict) }
        zones = try zone.map { [try view.zone($0)] } ?? view.allZones()
        try catalog.requireCurrent(in: zones, of: view.connection)
        let (admitted, type) = try requested.admitted(
            declared: catalog.type(named: requested.type), isStrict: catalog.isStrict, for: view.access)
        sieve = try view.access.sieve(for: type).map(EncodedSieve.init)
        narrowing = sieve?.sieve.narrowing
        let query = try sieve?.sieve.admitting(admitted, aggregated: aggregated) ?? admitted
        self.view = view
        self.type = type
        self.query = query
        planner = Planner(type: type, indexes: catalog.indexes(of: type.name), order: ResultOrder(query))
        splitCondition = try query.condition.withSearchTerms(by: Words())
        matcher = Matcher(query.condition)
    }

    var plans: [Plan] { planner.plans(for: narrowedCondition) }

    /// The plans that leave a `READ WHEN` wholly to the sieve, if they are other than `plans`.
    var plansWithoutRules: [Plan]? { narrowing.map { _ in planner.plans(for: splitCondition) } }

    var narrowedCondition: Condition { narrowing.map { .allOf([splitCondition, $0]) } ?? splitCondition }

    /// The row as the rules let the caller see it, if they do. Every result passes here.
    func sifted(_ row: RecordRow) throws -> RecordRow? {
        guard let sieve else { return row }
        return try sieve.sifted(row.bytes).map(row.with)
    }

    /// Runs `work` on this query. If a word index that it needs is being rebuilt, and the records are too many to read
    /// without it, `work` is given the query as an `InterimSearch` runs it.
    func withinBudget<Value>(_ budget: Budget, _ work: (PreparedQuery) throws -> Value) throws -> Value {
        guard let interim = InterimSearch(query.condition, indexes: planner.indexes) else { return try work(self) }
        do {
            if try smallest(of: plans, upTo: budget.rows, meter: Meter(budget)) != nil { return try work(self) }
        } catch is Budget.Exhausted {}
        var query = self
        query.planner.interim = interim
        return try work(query)
    }

    /// The first of the plans that reach the fewest rows, unless all reach more than `cap`.
    func smallest(of plans: [Plan], upTo cap: Int, meter: Meter) throws -> Plan? {
        var (smallest, cap): (Plan?, Int) = (nil, cap)
        for plan in plans {
            let size = try size(of: plan, upTo: cap, meter: meter)
            if size <= cap { (smallest, cap) = (plan, size - 1) }
        }
        return smallest
    }

    /// How many rows the plan reaches, counting no further than `cap`. It reads the index alone.
    private func size(of plan: Plan, upTo cap: Int, meter: Meter) throws -> Int {
        var size = plan.names.count * zones.count
        for zone in zones {
            for scan in plan.scans where size <= cap {
                try meter.checkDeadline()
                let (lower, upper) = scan.bounds(in: zone)
                let count = try view.connection.indexEntries.count(
                    from: lower, before: upper, upTo: cap + 1 - size, in: zone.key.home)
                size += 1 + count
            }
        }
        return size
    }

    /// The rows that the plan fetches by name.
    func namedRows(of plan: Plan, in zone: Zone, meter: Meter) throws -> [RecordRow] {
        try plan.names.compactMap { name in
            let row = try view.connection.records.find(name, in: zone.key)
            try meter.chargeForRow(bytes: row?.bytes.count ?? 0)
            return row?.type == type.name ? row : nil
        }
    }

    /// The indexes that would have served the query better, and do not exist or are not ready.
    var advice: [IndexDefinition] { planner.advice(for: narrowedCondition) }

    func refusal(overBudget budget: Budget) -> VirgaError {
        let reason =
            "The query cannot finish within the budget of \(budget.rows) rows and \(budget.milliseconds / 1000) seconds."
        guard let index = advice.first else { return VirgaError(.badRequest, "\(reason) Add a filter that narrows it") }
        if planner.indexes.contains(where: { $0.definition == index }) || canAskForIndexes {
            return VirgaError(.tryAgainLater, "\(reason) The index (\(index)) that it needs is being built")
        }
        return VirgaError(kind: .notIndexed, "\(reason) Add '// virga: INDEX (\(index))' to \(type.name) in the schema")
    }

    var canAskForIndexes: Bool {
        view.caller.tenant.environment == .development && type.extraIndexes.count < Limits.extraIndexesPerType
    }
}
