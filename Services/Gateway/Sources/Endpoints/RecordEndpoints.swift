import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

extension Gateway {
    func addRecordEndpoints() {
        database("POST", "records/lookup", lookup)
        database("POST", "records/modify", modify)
    }

    private func lookup(_ call: Call) async throws -> HTTPResponse {
        let wanted = try call.batch("records") {
            (name: try $0.required("recordName", Read.name), keys: try $0.optional("desiredKeys", Read.desiredKeys))
        }
        let writer = try call.recordWriter()
        let request = LookupRequest(caller: call.caller, zone: try call.zone(), names: wanted.map(\.name))
        let reply = try await services.lookUp(request)
        var response = RecordsResponse(
            reply, writer: writer, desiredKeys: wanted.map(\.keys), withDetails: call.request.wantsDetails,
            namingZone: true)
        if reply.results.count < wanted.count {
            response.nextPart = { [services] in await services.lookUp(request, after: $0) }
        }
        return try response.response(to: call.request)
    }

    private nonisolated static func entry(_ json: JSON) throws -> (operation: RecordOperation, keys: [String]?) {
        (
            try Read.operation(json) { Text(Random.timeOrderedUUID()) },
            try json.optional("desiredKeys", Read.desiredKeys)
                ?? json.required("record") { try $0.optional("desiredKeys", Read.desiredKeys) }
        )
    }

    private func modify(_ call: Call) async throws -> HTTPResponse {
        _ = try call.caller.signedInUser()
        let isNative = call.request.isNative
        let entries =
            try call.request.isLarge
            ? await call.largeBatch("operations", isNative: isNative, Self.entry)
            : call.batch("operations", isNative: isNative, Self.entry)
        let (writer, zone) = (try call.recordWriter(), try call.zone())
        var request = ModifyRequest(
            caller: call.caller, zone: zone, operations: entries.map(\.operation),
            isAtomic: try call.body.optional("atomic", Read.bool),
            idempotency: try idempotency(of: call), isNative: isNative)
        if request.operations.contains(where: { $0.fields.contains(where: \.holdsAssets) }) {
            let fields = try await services.confirmingReceipts(
                in: request.operations.map(\.fields), of: call.caller.tenant, requestID: call.request.id)
            for index in fields.indices { request.operations[index].fields = fields[index] }
        }
        let reply = try await services.modify.call(request, for: call.caller, bytes: call.request.body.count)
        if reply.isUnfinished {
            // A lookup waits for the rest, so that the client's next request need not. The write stands in any case.
            _ = try? await services.lookUp(LookupRequest(caller: call.caller, zone: zone, names: []))
        }
        let wantsDetails = call.request.wantsDetails
        if let refused = reply.results.first(where: { $0.error != nil && $0.error?.code != .atomicError }),
            let error = refused.error
        {
            monitor.note(error, in: call.request, recordName: refused.name)
        }
        return try RecordsResponse(
            reply, writer: writer, desiredKeys: entries.map(\.keys), withDetails: wantsDetails, namingZone: wantsDetails
        ).response(to: call.request)
    }

    private func idempotency(of call: Call) throws -> Idempotency? {
        let queue = call.request.header("X-Virga-Queue").map { Text($0) }
        guard let key = call.request.header("Idempotency-Key") else {
            if queue != nil { throw VirgaError(.badRequest, "X-Virga-Queue needs an Idempotency-Key beside it") }
            return nil
        }
        return Idempotency(
            key: Text(key), requestDigest: SHA256.digest(of: call.caller.scope.rawValue.utf8 + call.request.body),
            queue: queue)
    }
}
