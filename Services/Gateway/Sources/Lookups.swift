import VirgaDomain
import VirgaHosting
import VirgaWire

/// Records answers a lookup of more than a page in parts, so that no process holds all of it.
extension Services {
    /// The first part, which is usually the whole.
    func lookUp(_ request: LookupRequest) async throws -> RecordsReply {
        let reply = try await lookup.call(request, for: request.caller, bytes: request.names.count * 4096)
        guard !reply.results.isEmpty || request.names.isEmpty else { throw VirgaError.serverFault }
        return reply
    }

    /// The next part. A reply may have begun by now, so a failure becomes the result for each remaining name.
    func lookUp(_ request: LookupRequest, after count: Int) async -> [RecordResult] {
        var rest = request
        (rest.names, rest.isContinuation) = (Array(request.names.dropFirst(count)), true)
        do { return try await lookUp(rest).results } catch {
            let refusal = VirgaError(reporting: error, requestID: request.caller.requestID)
            return rest.names.map { RecordResult(name: $0, error: refusal) }
        }
    }
}
