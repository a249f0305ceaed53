import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

/// The routes under `/virga/1/admin`, which the command line and the console use. They take an administrator's bearer token.
@EventLoop
struct AdminAPI {
    static let tenant = "/containers/{container}/{environment}"
    /// Importing a unique field builds its index before replying.
    private static let timeout = 300_000

    let gateway: Gateway

    func addRaw(_ method: String, _ path: String, _ handler: @escaping RequestHandler) {
        serve(method, path, takesJSON: false) { request, _, _ in try await handler(request) }
    }

    func add(
        _ method: String, _ path: String,
        _ handler: @escaping @EventLoop @Sendable (HTTPRequest, JSON) async throws -> JSON
    ) {
        addPersonal(method, path) { request, body, _ in try await handler(request, body) }
    }

    /// For a route whose answer depends on who asks.
    func addPersonal(
        _ method: String, _ path: String,
        _ handler: @escaping @EventLoop @Sendable (HTTPRequest, JSON, Administrator) async throws -> JSON
    ) {
        serve(method, path, takesJSON: true) { HTTPResponse(try await handler($0, $1, $2)) }
    }

    private func serve(
        _ method: String, _ path: String, takesJSON: Bool,
        _ handler: @escaping @EventLoop @Sendable (HTTPRequest, JSON, Administrator) async throws -> HTTPResponse
    ) {
        let route = AdministeredRoute(method, "/virga/1/admin" + path)
        gateway.router.add(method, route.pattern, isForAdmins: true) { request in
            let administrator = try await gateway.authenticator.admins.authorize(request)
            let pass: @EventLoop (JSON) async throws -> HTTPResponse = { body in
                try await gateway.adminGate.pass(request, body: body, to: route, by: administrator) {
                    // The change may be to a token or a container that the authenticator remembers.
                    defer { if method == "PUT" || method == "DELETE" { gateway.authenticator.forgetEverything() } }
                    return try await handler(request, body, administrator)
                }
            }
            return takesJSON ? try await request.withJSONBody(pass) : try await pass(.object([]))
        }
    }

    func addRevocation(_ path: String, _ method: RPCMethod<RevokeRequest, Empty>) {
        add("DELETE", Self.tenant + path) { request, _ in
            _ = try await records(
                method, RevokeRequest(tenant: request.tenant, id: Text(request.parameters[2])), for: request)
            return .object([])
        }
    }

    func records<Request, Reply>(_ method: RPCMethod<Request, Reply>, _ message: Request, for request: HTTPRequest)
        async throws -> Reply
    {
        try await gateway.services.records.call(
            method, message, requestID: request.id, timeoutMilliseconds: Self.timeout, isLarge: request.isLarge)
    }
}

extension HTTPRequest {
    /// The tenant in an admin route that starts `/containers/{container}/{environment}`.
    var tenant: Tenant { get throws { try Tenant(container: parameters[0], environment: parameters[1]) } }

    /// The container in an admin route that starts `/containers/{container}`.
    var container: String { get throws { try Tenant(container: parameters[0], environment: "development").container } }
}
