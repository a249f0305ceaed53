import CLinux
import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaHTTP
import VirgaSystem
import VirgaWire

/// Adds routes that only the other services may call.
@EventLoop
package struct RPCServer {
    /// Room for the largest request body once it has been turned into a message.
    private static let messageLimit = 8 * Limits.requestBytes

    /// Another service's `/readyz` request has its secret here, since a service that would refuse its calls is not
    /// ready for it. A load balancer's request needs none, and may have an `Authorization` of its own.
    static let probeHeader: StaticString = "X-Virga-Caller"

    private let router: Router
    private let secret: KeyFile

    package init(_ host: ServiceHost) throws {
        router = host.router
        secret = try KeyFile(.rpc, in: host.settings.secretsFolder)
        host.guardReadiness = { [secret] request in
            guard let offered = request.header(Self.probeHeader), !secret.accepts(authorization: offered) else {
                return
            }
            throw VirgaError(.tryAgainLater, "The caller has another rpc.key")
        }
    }

    package func serve<Request, Reply>(
        _ method: RPCMethod<Request, Reply>, _ handler: @escaping @EventLoop @Sendable (Request) async throws -> Reply
    ) {
        let shedding: Route.Shedding = method.isRepeatable ? .untilAnswered : .beforeHandling
        serveHTTP("POST", method.path, body: .buffered(limit: Self.messageLimit), shedding: shedding) { request in
            guard request.header("Content-Type") == "application/proto" else {
                return HTTPResponse(status: 415, headers: [("Accept-Post", "application/proto")])
            }
            // Such as the calls that piled up while this process was frozen.
            let timeout = request.header("Connect-Timeout-Ms").flatMap { Int64($0) } ?? .max
            let deadline = Deadline(inMilliseconds: max(timeout, 0) - request.ageInMicroseconds / 1000)
            guard !deadline.hasPassed, !request.hasClientHungUp else { throw ConnectError.callerGaveUp }
            let body = request.body
            let message: Request =
                try body.count < LargeWork.bytes ? Self.read(body) : await LargeWork.run { try Self.read(body) }
            return HTTPResponse(message: try await deadline.bind { try await handler(message) })
        }
    }

    private nonisolated static func read<Request: WireMessage>(_ body: Bytes) throws -> Request {
        // Unpacking takes up to ten times the size, on top of what malloc has kept in other threads from the last one.
        if body.count >= 8 << 20 { malloc_trim(0) }
        let message: Request
        do { message = try Request(wire: body) } catch { throw VirgaError(.badRequest, "\(error)") }
        try VirgaError.validating(message.validateRequest)
        return message
    }

    package func serveHTTP(
        _ method: String, _ pattern: String, body: Route.BodyHandling, shedding: Route.Shedding = .untilAnswered,
        handler: @escaping RequestHandler
    ) {
        router.add(method, pattern, body: body, shedding: shedding) { [secret] request in
            guard secret.accepts(authorization: request.header("Authorization")) else { throw ConnectError.wrongSecret }
            if let id = request.header("X-Request-ID") { request.id = id }
            return try await handler(request)
        }
    }
}

extension HTTPResponse {
    package init(message: some WireMessage) {
        self.init(headers: [("Content-Type", "application/proto")], body: .bytes(message.wire))
    }
}
