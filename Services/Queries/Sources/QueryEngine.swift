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
        func run(_ query: PreparedQuery) throws -> (Page, Plan, Meter) {
            let meter = Meter(isQuick ? .quick(within: budget) : budget)
            let (page, plan) = try PlanRunner(prepared: query, limit: limit, marker: marker?.parts, meter: meter).run()
            return (page, plan, meter)
        }
        let (page, plan, meter): (Page, Plan, Meter)
        do {
            (page, plan, meter) = try isQuick ? run(prepared) : prepared.withinBudget(budget, run)
        } catch is Budget.Exhausted {
            if isQuick { return QueryReply(needsLongRun: true) }
            requestIndexes(for: prepared.advice, prepared)
            throw prepared.refusal(overBudget: budget)
        }
        let advice = plan.isExact && plan.isOrdered ? [] : prepared.advice
        requestIndexes(for: advice, prepared)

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
        requestIndexes(for: prepared.advice, prepared)
        do {
            return try prepared.withinBudget(budget) {
                try Summarizer(prepared: $0, aggregation: aggregation, meter: Meter(budget)).run()
            }
        } catch is Budget.Exhausted {
            throw prepared.refusal(overBudget: budget)
        }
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

    private mutating func requestIndexes(for advice: [IndexDefinition], _ prepared: PreparedQuery) {
        let absent = advice.filter { index in !prepared.planner.indexes.contains { $0.definition == index } }
        guard !absent.isEmpty, prepared.canAskForIndexes else { return }
        indexRequests.append(
            RequestIndexesRequest(tenant: prepared.view.caller.tenant, type: prepared.type.name, definitions: absent))
    }
}
