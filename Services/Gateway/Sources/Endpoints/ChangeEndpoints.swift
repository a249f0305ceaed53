import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

extension Gateway {
    func addChangeEndpoints() {
        database("POST", "changes/database") { try await databaseChanges($0, tokenKey: "syncToken") }
        database("POST", "zones/changes") { try await databaseChanges($0, tokenKey: "metaSyncToken") }
        database("POST", "changes/zone", changesOfZones)
        database("POST", "records/changes") { call in
            let fetch = try ZoneFetch(call, zone: call.zone(), options: call.body)
            return try await ZoneChangesResponse(changes(fetch, for: call)).response(to: call.request)
        }
    }

    private func databaseChanges(_ call: Call, tokenKey: String) async throws -> HTTPResponse {
        let request = DatabaseChangesRequest(
            caller: call.caller, syncToken: try call.body.optional(tokenKey, Read.text),
            limit: try call.body.optional("resultsLimit", Read.resultsLimit))
        let reply = try await call.send(RecordService.fetchDatabaseChanges, request, to: services.records)
        let zones = reply.results.map { JSON(["zoneID": $0.zone, "deleted": $0.isDeleted]) }
        return HTTPResponse(JSON(["zones": zones, tokenKey: reply.syncToken, "moreComing": reply.moreComing]))
    }

    private func changesOfZones(_ call: Call) async throws -> HTTPResponse {
        let fetches = try call.batch("zones") {
            try ZoneFetch(call, zone: $0.required("zoneID", Read.zoneID), options: $0)
        }
        var pages: [ZoneChangesResponse.Page] = []
        var size = 0
        for fetch in fetches {
            let zone = JSON(["zoneID": (try? fetch.request.zone.resolved(for: call.caller)) ?? fetch.request.zone])
            guard size < Limits.pageBytes else {
                pages.append(.init(head: zone, tail: fetch.postponedPage))
                continue
            }
            do {
                var page = try await changes(fetch, for: call)
                page.head = zone
                pages.append(page)
                size += page.size
            } catch let error as VirgaError where error.retryAfter == nil {
                pages.append(.init(head: zone, tail: error.json(withDetails: call.request.wantsDetails)))
            }
        }
        return try ZoneChangesResponse(zones: pages).response(to: call.request)
    }

    private func changes(_ fetch: ZoneFetch, for call: Call) async throws -> ZoneChangesResponse.Page {
        let reply = try await call.send(RecordService.fetchZoneChanges, fetch.request, to: services.records)
        var writer = fetch.writer
        writer.zone = reply.zone
        var records = ResultList(writer: writer, withDetails: call.request.wantsDetails, namingZone: false)
        records.take(fetch.isReversed ? reply.results.reversed() : reply.results)
        let tail = JSON(["syncToken": reply.syncToken, "moreComing": reply.moreComing])
        return ZoneChangesResponse.Page(head: .object([]), records: records, tail: tail)
    }
}

/// What to fetch from one zone. An option on the zone comes before the request's.
@EventLoop
private struct ZoneFetch {
    let request: ZoneChangesRequest
    let writer: RecordWriter
    let isReversed: Bool

    init(_ call: Call, zone: ZoneID, options: JSON) throws {
        func option<Value>(_ key: String, _ read: (JSON) throws -> Value) throws -> Value? {
            try options.optional(key, read) ?? call.body.optional(key, read)
        }
        request = ZoneChangesRequest(
            caller: call.caller, zone: zone, syncToken: try options.optional("syncToken", Read.text),
            limit: try option("resultsLimit", Read.resultsLimit),
            recordTypes: try option("desiredRecordTypes") { try $0.list(limit: Limits.recordTypes, Read.identifier) }
                ?? [], wantsDetails: call.request.wantsDetails)
        writer = try call.recordWriter().following(options)
        isReversed = try option("reverse", Read.bool) ?? false
    }

    /// For a reply that is already full: it leaves the client where it was. An empty token means the beginning.
    var postponedPage: JSON { JSON(["records": [JSON](), "syncToken": request.syncToken ?? "", "moreComing": true]) }
}
