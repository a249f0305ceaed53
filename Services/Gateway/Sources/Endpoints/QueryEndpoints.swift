import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

extension Gateway {
    func addQueryEndpoints() {
        database("POST", "records/query", query)
        database("POST", "records/explain", prefix: "/virga/1/database", explain)
        database("POST", "records/aggregate", prefix: "/virga/1/database", aggregate)
    }

    private func query(_ call: Call) async throws -> HTTPResponse {
        var request = try call.queryRequest()
        request.wantsSyncToken = try call.asksForSyncToken()
        let writer = try call.recordWriter()
        var reply = try await services.query.call(request, for: call.caller, bytes: call.request.body.count + 24 << 10)
        let runsLong = reply.needsLongRun
        do {
            if runsLong {
                reply = try await services.queries.callUntilIndexed(
                    QueryService.runLong, request, requestID: call.request.id)
            }
        } catch let error as VirgaError {
            monitor.note(request.query, in: call.request, reply: nil, ranLong: true, error: error)
            throw error
        }
        monitor.note(request.query, in: call.request, reply: reply, ranLong: runsLong)
        return try QueryResponse(reply, writer: writer).response(to: call.request)
    }

    private func explain(_ call: Call) async throws -> HTTPResponse {
        var request = try call.queryRequest()
        request.explains = true
        let reply = try await services.queries.callUntilIndexed(
            QueryService.runLong, request, requestID: call.request.id)
        let plan = reply.explanation
        return HTTPResponse(
            JSON([
                "indexes": plan?.indexes, "rowsExamined": plan?.rowsExamined, "orderedByIndex": plan?.isOrderedByIndex,
                "suggestedIndexes": reply.suggestedIndexes, "recordCount": try reply.recordCount(),
            ]))
    }

    private func aggregate(_ call: Call) async throws -> HTTPResponse {
        let query = try call.queryRequest()
        let aggregates = try call.body.optional("aggregates") { try $0.list(Read.aggregate) } ?? []
        let request = SummaryRequest(
            caller: call.caller, zone: query.zone, query: query.query,
            aggregates: aggregates,
            groupBy: try call.body.optional("groupBy") { try $0.list(Read.fieldName) }
                ?? [])
        var writer = try call.recordWriter()
        let reply = try await services.queries.callUntilIndexed(
            QueryService.summarize, request, requestID: call.request.id)
        if query.zone != nil { writer.zone = reply.zone }
        func json(_ cell: Cell) -> JSON {
            cell.value.map { value in .written { writer.values.write(value, to: &$0) } } ?? JSON(["value": JSON.null])
        }
        let groups = reply.groups.map { group in
            JSON([
                "fields": JSON.object(zip(request.groupBy, group.keys).map { JSON.Member($0, json($1)) }),
                "values": group.values.map(json),
            ])
        }
        return HTTPResponse(JSON(["groups": groups]))
    }
}

extension Call {
    /// In the URL or the body. Python's clients write `True`.
    fileprivate func asksForSyncToken() throws -> Bool {
        let key = "getCurrentSyncToken"
        return try body.optional(key, Read.bool) ?? ["true", "1"].contains(request.target.query(key)?.lowercased())
    }

    func queryRequest() throws -> QueryRequest {
        let isZoneWide = try body.optional("zoneWide", Read.bool) == true && body["zoneID"] == nil
        let marker = try body.optional("continuationMarker", Read.text)
        return QueryRequest(
            caller: caller, zone: isZoneWide ? nil : try zone(),
            query: try body.required("query", Read.query),
            limit: try body.optional("resultsLimit", Read.resultsLimit),
            continuationMarker: marker?.isEmpty == true ? nil : marker)
    }
}
