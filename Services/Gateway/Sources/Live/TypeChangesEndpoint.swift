import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

extension Gateway {
    func addTypeChangesEndpoint() {
        database("POST", "changes/type", prefix: "/virga/1/database") { call in
            let token = try call.body.optional("syncToken", Read.text)
            let request = TypeChangesRequest(
                caller: call.caller, type: try call.body.required("recordType", Read.identifier),
                syncToken: token?.isEmpty == true ? nil : token,
                limit: try call.body.optional("resultsLimit", Read.resultsLimit))
            let writer = try call.recordWriter()
            let reply = try await services.queries.callUntilIndexed(
                LiveService.fetchTypeChanges, request, requestID: call.request.id)
            return try TypeChangesResponse(reply, writer: writer).response(to: call.request)
        }
    }
}
