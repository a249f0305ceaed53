import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol

/// What the endpoints share.
@EventLoop
struct Gateway {
    typealias Endpoint = @EventLoop @Sendable (Call) async throws -> HTTPResponse

    let router: Router
    let services: Services
    let authenticator: CallerAuthenticator
    let links: Links
    let monitor = Monitor()
    let adminGate: AdminGate
    let cutOffs: CutOffs
    /// Under `virga serve` there is no other gateway.
    let isAlone: Bool
    private let rateLimiter: RateLimiter

    init(_ host: ServiceHost) throws {
        router = host.router
        services = try Services(host.settings)
        links = try Links(host.settings)
        authenticator = CallerAuthenticator(
            services: services, links: links, admins: try AdminAuthenticator(host.settings, services: services))
        adminGate = AdminGate(records: services.records, admins: authenticator.admins)
        cutOffs = CutOffs(records: services.records, authenticator: authenticator)
        isAlone = host.settings[.announcement] != nil
        rateLimiter = try RateLimiter(host.settings)
    }

    /// Adds one of Apple's endpoints, or with `prefix: "/virga/1/database"` one of Virga's.
    func database(
        _ method: String = "POST", _ operation: String, prefix: String = "/database/1", wantsProfile: Bool = false,
        _ endpoint: @escaping Endpoint
    ) {
        add(method, "\(prefix)/{container}/{environment}/{database}/\(operation)", wantsProfile: wantsProfile, endpoint)
    }

    /// The pattern's parameters are the container, the environment and perhaps the database. Some clients send
    /// everything as a POST, so a GET route takes that too.
    func add(_ method: String, _ pattern: String, wantsProfile: Bool = false, _ endpoint: @escaping Endpoint) {
        let route = AdministeredRoute(method, pattern)
        router.add(method, pattern, alsoTakesPOST: method == "GET") { request in
            let path = request.parameters
            let tenant = try Tenant(container: path[0], environment: path[1])
            guard let scope = path.count > 2 ? Scope(rawValue: path[2]) : .public else {
                throw VirgaError(.badRequest, "The database must be public, private or shared, not \(path[2].quoted)")
            }
            let (principal, keyID) = try await authenticator.admit(request, to: tenant, wantsProfile: wantsProfile)
            let caller = Caller(
                tenant: tenant, scope: scope, user: principal.identity?.user,
                device: request.header("X-Virga-Device").map { Text($0) }, requestID: request.id,
                isAdministrator: principal.isAdministrator, isServerKey: keyID != nil)
            if !caller.isAdministrator { try rateLimiter.admit(request, from: caller) }
            if let user = caller.user, request.wantsDetails {
                request.responseHeaders.append(("X-Virga-User", user.string))
            }
            // The services check this too. Checking it here spares parsing the body of a request that they would refuse.
            try caller.checkAccessToDatabase()
            return try await request.withJSONBody { body in
                let call = Call(
                    request: request, caller: caller, principal: principal, keyID: keyID, body: body, links: links)
                guard let administrator = principal.administrator else { return try await endpoint(call) }
                return try await adminGate.pass(request, body: body, to: route, by: administrator) {
                    try await endpoint(call)
                }
            }
        }
    }
}

extension Tenant {
    /// From the segments of a path.
    init(container: String, environment: String) throws {
        try Names.checkContainerID(container)
        guard let known = Environment(rawValue: environment) else {
            throw VirgaError(
                .badRequest, "The environment must be development or production, not \(environment.quoted)")
        }
        self.init(container: container, environment: known)
    }
}

extension HTTPRequest {
    /// Adds what Apple's replies lack and VirgaKit needs, such as an error's kind and the server's record in a CONFLICT.
    var wantsDetails: Bool { header("X-Virga-Details") == "true" }

    /// Asks for what Apple's framework has over its web protocol: larger batches, and dates in full.
    var isNative: Bool { header("X-Virga-Native") == "true" }

    var isLarge: Bool { body.count >= LargeWork.bytes }

    /// Parses the body whatever its Content-Type, and turns a complaint about its shape into BAD_REQUEST.
    func withJSONBody(_ handle: @EventLoop (JSON) async throws -> HTTPResponse) async throws -> HTTPResponse {
        do {
            guard !body.isEmpty else { return try await handle(.object([])) }
            let parse = { @Sendable [body] in try JSON.parse(body, valueLimit: Limits.valuesPerRequest) }
            let (json, values) = try isLarge ? await LargeWork.run(parse) : parse()
            // About what a value takes as JSON, in the model and in a message.
            try hold(bytes: values * 128)
            return try await handle(json)
        } catch let error as JSONSyntaxError {
            throw VirgaError(
                ShapeError(
                    "the body is not valid JSON: \(error)", kind: error.isOverLimit ? .limitExceeded : .malformedRequest
                ))
        } catch let error as ShapeError {
            throw VirgaError(error)
        }
    }
}
