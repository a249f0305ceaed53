import VirgaCrypto
import VirgaHTTP
import VirgaModel
import VirgaSystem
import VirgaWire

/// Calls one other service by the unary Connect protocol. A call is never repeated.
@EventLoop
package final class RPCClient {
    package nonisolated static let defaultTimeout = 15_000

    package let service: ServiceName
    private let baseURL: String
    private let authorization: String
    /// So that an outage is logged once.
    private var isDown = false

    package init(_ service: ServiceName, settings: Settings) throws {
        self.service = service
        baseURL = try settings.url(.url(of: service))
        authorization = "Bearer " + (try KeyFile(.rpc, in: settings.secretsFolder)).current.text
    }

    /// Throws the service's own `VirgaError`, or TRY_AGAIN_LATER if it cannot be reached.
    package func call<Request, Reply>(
        _ method: RPCMethod<Request, Reply>, _ request: Request, requestID: String? = nil,
        timeoutMilliseconds: Int = defaultTimeout
    ) async throws -> Reply {
        let headers = [
            ("Content-Type", "application/proto"), ("Connect-Timeout-Ms", String(timeoutMilliseconds)),
            ("X-Request-ID", requestID ?? Random.uuid()),
        ]
        let body = OutgoingRequest.Body.bytes(request.wire)
        return try message(
            in: try await send(
                OutgoingRequest(
                    "POST", method.path, headers: headers, body: body, timeoutMilliseconds: timeoutMilliseconds)))
    }

    /// Sends a plain HTTP request, whose `url` is a path on the service.
    package func send(_ request: consuming OutgoingRequest) async throws -> HTTPReply {
        request.url = baseURL + request.url
        request.headers.append(("Authorization", authorization))
        do {
            let reply = try await HTTPClient.shared.send(request)
            isDown = false
            return reply
        } catch let error as TransportError {
            if !isDown, Clock.uptimeMilliseconds > Self.quietUntil {
                Log.error("a service cannot be reached", ["peer": service.executable, "error": error.description])
                isDown = true
            }
            let doubt = error.mayHaveArrived ? "did not answer, and may have carried out the request" : "is unavailable"
            throw VirgaError(.tryAgainLater, "The \(service) service \(doubt)")
        }
    }

    /// The message in a successful reply.
    package func message<Reply: WireMessage>(in reply: HTTPReply) throws -> Reply {
        guard reply.status == 200 else { throw error(status: reply.status, body: reply.body) }
        return try Reply(wire: reply.body)
    }

    package func error(status: Int, body: Bytes) -> VirgaError {
        let error = ConnectError.error(in: body)
        if let error, error != ConnectError.wrongSecret { return error }
        Log.error(
            "a service refused a call", ["peer": service.executable, "status": status, "error": error?.description])
        return error == nil ? VirgaError(.tryAgainLater, "The \(service) service is unavailable") : .serverFault
    }

    package func isReady() async -> Bool {
        (try? await send(OutgoingRequest("GET", "/readyz", timeoutMilliseconds: 2000)))?.status == 200
    }

    /// Services start in any order, so a peer that is missing at first is no news.
    private static let quietUntil = Clock.uptimeMilliseconds + 3000
}
