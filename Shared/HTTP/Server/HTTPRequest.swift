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

    /// `nil` once the client has gone.
    var connection: ServerConnection?

    init(method: String, target: RequestTarget, parameters: [String], connection: ServerConnection) {
        self.method = method
        self.target = target
        self.parameters = parameters
        self.connection = connection
    }

    package func header(_ name: StaticString) -> String? { connection?.header(name) }

    package var contentLength: Int64? { header("Content-Length").flatMap { Int64($0) } }

    /// For a handler that waits: calls `handler` if the client hangs up before the response.
    package func whenAbandoned(_ handler: @escaping @EventLoop () -> Void) {
        if let connection { connection.watchForHangUp(handler) } else { handler() }
    }
}
