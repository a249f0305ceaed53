import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Answers requests on one snapshot of the store, and notes the indexes that development should be asked for.
struct QueryEngine {
    let connection: SQLConnection
    let signer: Signer
    let cipher: Cipher
    let budget: Budget
    let memo = DatabaseView.Memo()
    /// Whether a costly query may throw `IndexWait`, and not read every record in place of a learnt field's index.
    var mayWait = false
    private(set) var indexRequests: [RequestIndexesRequest] = []

    init(connection: SQLConnection, signer: Signer, cipher: Cipher, budget: Budget) {
        self.connection = connection
        self.signer = signer
        self.cipher = cipher
        self.budget = budget
    }

    mutating func run(_ request: QueryRequest, isQuick: Bool) throws -> QueryReply {
        let view = try DatabaseView(request.caller, in: connection, memo: memo)
        let prepared = try PreparedQuery(request.query, zone: request.zone, in: view)
        if request.explains { try view.access.checkExplain(on: prepared.type, in: prepared.zones.map(\.access)) }
        let continuation = Continuation(prepared: prepared, isZoneWide: request.zone == nil, signer: signer)
        let marker = try request.continuationMarker.map(continuation.read)
        let limit = view.catalog.limits.pageSize(asked: request.limit)
        let awaited = mayWait ? prepared.awaitedIndexes : []
        // An explanation is of the plan that the query will go on having.
        if request.explains, !awaited.isEmpty { throw prepared.wait(for: awaited) }
        let allowed = isQuick ? Budget.quick(within: budget) : awaited.isEmpty ? budget : .beforeWaiting(within: budget)
        func run(_ query: PreparedQuery) throws -> (Page, Plan, Meter) {
            let meter = Meter(allowed)
            let (page, plan) = try PlanRunner(prepared: query, limit: limit, marker: marker?.parts, meter: meter).run()
            return (page, plan, meter)
        }
        let (page, plan, meter): (Page, Plan, Meter)
        do {
            (page, plan, meter) = try isQuick || !awaited.isEmpty ? run(prepared) : prepared.withinBudget(budget, run)
        } catch is Budget.Exhausted {
            if isQuick { return QueryReply(needsLongRun: true) }
            requestIndexes(for: prepared)
            throw try exhaustion(of: prepared, awaiting: awaited)
        }
        let advice = plan.isExact && plan.isOrdered ? [] : requestIndexes(for: prepared)

        var reply = QueryReply(
            runs: try runs(of: page, zones: prepared.zones), suggestedIndexes: advice.map(\.description))
        let last = page.threshold == nil ? nil : page.results.last
        let token = request.wantsSyncToken || last != nil ? try continuation.syncToken(after: marker) : nil
        reply.continuationMarker = try last.map { try continuation.marker(after: $0, syncToken: token) }
        if request.wantsSyncToken { reply.syncToken = token }
        if request.explains {
            reply.explanation = Explanation(
                indexes: plan.indexNames, rowsExamined: meter.rowsExamined,
                isOrderedByIndex: plan.isOrdered && plan.names.isEmpty)
        }
        return reply
    }

    mutating func summarize(_ request: SummaryRequest) throws -> SummaryReply {
        let view = try DatabaseView(request.caller, in: connection, memo: memo)
        if view.catalog.isStrict { throw VirgaError.refusedWhenStrict("aggregates") }
        let unsorted = Query(type: request.query.type, condition: request.query.condition)
        let prepared = try PreparedQuery(
            unsorted, aggregating: request.groupBy + request.aggregates.compactMap(\.field), zone: request.zone,
            in: view)
        for sort in request.query.sorts where view.caller.tenant.environment == .production {
            guard prepared.type.field(sort.field) != nil else { throw VirgaError.unknownField(sort.field) }
        }
        let aggregation = try Aggregation(request.aggregates, groupBy: request.groupBy, of: prepared.type)
        requestIndexes(for: prepared)
        let awaited = mayWait ? prepared.awaitedIndexes : []
        let allowed = awaited.isEmpty ? budget : .beforeWaiting(within: budget)
        func run(_ query: PreparedQuery) throws -> SummaryReply {
            try Summarizer(prepared: query, aggregation: aggregation, meter: Meter(allowed)).run()
        }
        do {
            return try awaited.isEmpty ? prepared.withinBudget(budget, run) : run(prepared)
        } catch is Budget.Exhausted {
            throw try exhaustion(of: prepared, awaiting: awaited)
        }
    }

    private func exhaustion(of prepared: PreparedQuery, awaiting awaited: [IndexDefinition]) throws -> any Error {
        if !awaited.isEmpty { return prepared.wait(for: awaited) }
        if mayWait, let wait = try prepared.waitForBacklog(over: budget) { return wait }
        return prepared.refusal(overBudget: budget)
    }

    private func runs(of page: Page, zones: [Zone]) throws -> [RecordRun] {
        guard zones.count != 1 else {
            var run = RecordRun(zone: zones[0].id, expectingBytes: page.bytes + 4 * page.entries.count)
            for entry in page.results { run.append(try cipher.readable(entry.row)) }
            return [run]
        }
        var runs: [RecordRun] = []
        var lastZone: Int?
        for entry in page.results {
            if entry.zone != lastZone { runs.append(RecordRun(zone: zones[entry.zone].id)) }
            lastZone = entry.zone
            runs[runs.count - 1].append(try cipher.readable(entry.row))
        }
        return runs
    }

    /// Returns the indexes to suggest, which are not those that come by themselves.
    @discardableResult private mutating func requestIndexes(for prepared: PreparedQuery) -> [IndexDefinition] {
        let awaited = prepared.awaitedIndexes
        let advice = prepared.advice.filter { !awaited.contains($0) }
        let absent = (awaited + (prepared.canAskForIndexes ? advice : [])).filter { index in
            !prepared.planner.indexes.contains { $0.definition == index }
        }
        if !absent.isEmpty {
            indexRequests.append(
                RequestIndexesRequest(
                    tenant: prepared.view.caller.tenant, type: prepared.type.name, definitions: absent))
        }
        return advice
    }
}
