import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaSystem

/// An incoming request, as its route's handler sees it.
@EventLoop
package final class HTTPRequest {
    package let method: String
    package let target: RequestTarget
    /// The path's segments where the route's pattern has a `{parameter}`, in order.
    package let parameters: [String]
    /// For a route that buffers its body.
    package internal(set) var body = Bytes()
    /// For a route that streams its body.
    package private(set) lazy var bodyStream = BytePipe()
    /// Names the request in logs. A call that serves several requests has their IDs, with commas between.
    package lazy var id = uuid
    /// The same as `id`, unless that was given by a proxy and is no UUID.
    package internal(set) lazy var uuid = Random.uuid()
    /// The route's, such as `/blobs/{container}/{digest}`.
    package let pattern: String
    package let listener: HTTPServer.Role
    /// Behind a trusted proxy, the address that the proxy names.
    package internal(set) var clientAddress: IPAddress?
    /// Added to the response, whether the handler returns one or throws.
    package var responseHeaders: [Header] = []

    package private(set) lazy var origin = header("Origin")

    /// Whether `park` has taken the socket, which it cannot if the client had gone.
    package private(set) var isParked = false

    /// `nil` once libmicrohttpd has let go of the request.
    var exchange: Exchange?
    var isForwardedFromHTTPS = false
    var forwardedHost: String?
    private let startedAt = Clock.uptimeMicroseconds

    init(method: String, target: RequestTarget, route: Route, listener: HTTPServer.Role, exchange: Exchange) {
        self.method = method
        self.target = target
        parameters = route.parameters(in: target.segments)
        pattern = route.pattern
        self.listener = listener
        self.exchange = exchange
        clientAddress = exchange.connection.peer
    }

    package func header(_ name: StaticString) -> String? { exchange?.connection.header(name) }

    package var contentLength: Int64? { header("Content-Length").flatMap { Int64($0) } }

    /// The scheme and host that the client asked for.
    package var baseURL: String {
        (isForwardedFromHTTPS ? "https://" : "http://") + (forwardedHost ?? header("Host") ?? "localhost")
    }

    package var ageInMicroseconds: Int64 { Clock.uptimeMicroseconds - startedAt }

    package var hasClientHungUp: Bool { exchange?.connection.isAtEnd ?? true }

    /// Counts memory that the handler has taken against the service's limit, until the request ends. Throws
    /// TRY_AGAIN_LATER if there is none to spare.
    package func hold(bytes: Int) throws { try exchange?.hold(bytes) }

    /// As `hold`, for what a streamed reply is made from.
    package func holdReply(bytes: Int) throws { try exchange?.hold(bytes, isForReply: true) }

    /// For a handler that is about to wait long, and will answer with bytes or a live body. `whenAbandoned` is called
    /// if the client hangs up first. No header but `origin` can be read after this.
    package func park(whenAbandoned: @escaping @EventLoop () -> Void) throws {
        guard let exchange else { return whenAbandoned() }
        _ = origin
        try exchange.park(whenAbandoned: whenAbandoned)
        isParked = true
    }
}
