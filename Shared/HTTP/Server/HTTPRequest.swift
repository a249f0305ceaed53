import VirgaModel
import VirgaSystem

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
    /// Names the request in replies and logs.
    package lazy var id = Random.uuid()
    /// Added to the response, whether the handler returns one or throws.
    package var responseHeaders: [Header] = []

    package private(set) lazy var origin = header("Origin")

    /// `nil` once libmicrohttpd has let go of the request.
    var exchange: Exchange?

    init(method: String, target: RequestTarget, parameters: [String], exchange: Exchange) {
        self.method = method
        self.target = target
        self.parameters = parameters
        self.exchange = exchange
    }

    package func header(_ name: StaticString) -> String? { exchange?.connection.header(name) }

    package var contentLength: Int64? { header("Content-Length").flatMap { Int64($0) } }

    /// For a handler that is about to wait long, and will answer with bytes. `whenAbandoned` is called if the client
    /// hangs up first. No header but `origin` can be read after this.
    package func park(whenAbandoned: @escaping @EventLoop () -> Void) throws {
        guard let exchange else { return whenAbandoned() }
        _ = origin
        try exchange.park(whenAbandoned: whenAbandoned)
    }
}
