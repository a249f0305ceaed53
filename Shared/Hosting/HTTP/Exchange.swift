import VirgaDomain
import VirgaHTTP
import VirgaSystem

/// One request, from its first line to its response.
///
/// libmicrohttpd takes a response only before the body or after all of it, so a body that nobody wants is read and
/// dropped. That also lets a client that is still sending see the refusal.
@EventLoop
final class Exchange {
    /// Past this much of an unwanted body, the connection is closed rather than read to its end.
    private static let discardLimit = 64 << 20
    private static let mayBeCarriedOut = ", and may have carried out the request"

    private let server: HTTPServer
    let connection: ServerConnection
    private let target: RequestTarget
    private var routed: (request: HTTPRequest, route: Route)?
    private var isAdmitted = false
    private var isHandling = false
    /// This request's share of `Admission`'s memory.
    private var bytesHeld = 0
    private var response: HTTPResponse?
    private var discarded = 0
    private var parked: ParkedSocket?
    private var isHTTP11 = true

    init(server: HTTPServer, connection: ServerConnection, target: RequestTarget) {
        self.server = server
        self.connection = connection
        self.target = target
    }

    /// Called for the headers, for each piece of the body, at its end, and after each resumption.
    /// Returns false to close the connection.
    func advance(method: @autoclosure () -> String, version: @autoclosure () -> String, data: UnsafeRawBufferPointer)
        -> Bool
    {
        guard let (request, route) = routed else {
            isHTTP11 = version() == "HTTP/1.1"
            return begin(method: method())
        }
        // In turbo mode libmicrohttpd only closes its descriptor, so the parked copy stays connected.
        guard parked == nil else { return false }
        guard data.isEmpty else { return receive(data, for: request, on: route) }
        if case .streamed = route.bodyHandling { request.bodyStream.close(.finished) }
        if !isAdmitted, response == nil { handle(request, on: route) }
        guard parked == nil else { return false }
        guard response == nil else { return sendResponse() }
        connection.suspend()
        return true
    }

    /// Throws if the service has no memory to spare.
    func hold(_ bytes: Int, isForReply: Bool = false) throws(VirgaError) {
        guard let route = routed?.route else { return }
        let admission = server.router.admission
        guard admission.hasRoom(toGrow: bytesHeld, to: bytesHeld + bytes) else {
            throw admission.shed(from: route, by: .requestMemory, isForReply ? Self.mayBeCarriedOut : "")
        }
        setBytesHeld(bytesHeld + bytes)
    }

    func park(whenAbandoned: @escaping @EventLoop () -> Void) throws {
        guard parked == nil else { return }
        let keepsAlive = isHTTP11 && !connection.list("Connection").contains { $0.lowercased() == "close" }
        parked = try ParkedSocket(
            copying: connection.socket, server: server, keepsAlive: keepsAlive, whenAbandoned: whenAbandoned)
        connection.resume()
    }

    func end() {
        connection.endRequest()
        if let response { parked?.send(response) }
        if let response, case .stream(let pipe, _) = response.body { pipe.close(.broken) }
        guard let (request, route) = routed else { return }
        request.exchange = nil
        if case .streamed = route.bodyHandling { request.bodyStream.close(.broken) }
        server.requestsInFlight -= 1
        releaseIfDone(request, on: route)
    }

    private func begin(method: String) -> Bool {
        connection.beginRequest()
        let route = server.router.route(method: method, path: target.segments, on: server.role)
        let request = HTTPRequest(
            method: method, target: target, route: route, listener: server.role, exchange: self)
        request.applyHeaders(of: server.router.trustedProxies, on: connection)
        routed = (request, route)
        server.requestsInFlight += 1
        let length = request.contentLength
        if let ambiguity = connection.framing.refusal(isHTTP11: isHTTP11) {
            // An answer before the body also closes the connection.
            refuse(ambiguity)
            return sendResponse()
        }
        if server.isDraining {
            refuse(.stopping)
        } else if case .buffered(let limit) = route.bodyHandling {
            if length ?? 0 > limit { refuseBody(over: limit) }
        } else if case .streamed(let screen) = route.bodyHandling {
            do {
                if let refusal = try screen(request) { respond(refusal) } else { handle(request, on: route) }
            } catch {
                refuse(VirgaError(reporting: error, requestID: request.id))
            }
        }
        guard response != nil, length ?? 0 > Self.discardLimit || request.header("Expect") != nil else { return true }
        return sendResponse()
    }

    private func receive(_ data: UnsafeRawBufferPointer, for request: HTTPRequest, on route: Route) -> Bool {
        guard response == nil else {
            discarded += data.count
            return discarded <= Self.discardLimit
        }
        switch route.bodyHandling {
        case .buffered(let limit) where request.body.count + data.count > limit:
            dropBody(of: request)
            refuseBody(over: limit)
        case .buffered:
            do {
                try hold(data.count * Admission.bodyWeight)
                request.body.append(contentsOf: data.assumingMemoryBound(to: UInt8.self))
            } catch {
                dropBody(of: request)
                refuse(error)
            }
        case .streamed:
            let pipe = request.bodyStream
            pipe.write(data)
            if pipe.isFull, pipe.end == nil {
                connection.suspend()
                pipe.whenWritable = { [connection] in connection.resume() }
            }
        }
        return true
    }

    private func handle(_ request: HTTPRequest, on route: Route) {
        let admission = server.router.admission
        guard admission.hasRoom(on: route) else { return refuse(admission.shed(from: route, by: .maxRequests)) }
        route.underWay += 1
        (isAdmitted, isHandling) = (true, true)
        EventLoop.start { [self] in
            do { respond(try await route.handler(request)) } catch is BytePipe.Broken {
                refuse(VirgaError(.badRequest, "The body ended early"))
            } catch {
                refuse(VirgaError(reporting: error, requestID: request.id))
            }
            isHandling = false
            releaseIfDone(request, on: route)
        }
    }

    /// The handler and the connection can each outlast the other.
    private func releaseIfDone(_ request: HTTPRequest, on route: Route) {
        guard !isHandling, request.exchange == nil else { return }
        if isAdmitted { route.underWay -= 1 }
        isAdmitted = false
        dropBody(of: request)
    }

    private func dropBody(of request: HTTPRequest) {
        request.body = []
        setBytesHeld(0)
    }

    private func setBytesHeld(_ bytes: Int) {
        server.router.admission.resize(bytesHeld, to: bytes)
        bytesHeld = bytes
    }

    private func sendResponse() -> Bool { response.map(connection.send) ?? false }

    private func refuseBody(over limit: Int) {
        refuse(VirgaError(kind: .limitExceeded, "The request body is larger than the limit of \(limit) bytes"))
    }

    private func refuse(_ error: VirgaError) {
        if let request = routed?.request { respond(server.router.renderError(error, request)) }
    }

    private func respond(_ plain: consuming HTTPResponse) {
        guard let (request, route) = routed else { return }
        let size = plain.bufferedBytes
        if size > bytesHeld, request.exchange != nil {
            let admission = server.router.admission
            if size > Admission.smallBytes, route.shedding == .untilAnswered, plain.status == 200,
                !admission.hasRoom(toGrow: bytesHeld, to: size)
            {
                return refuse(admission.shed(from: route, by: .requestMemory, Self.mayBeCarriedOut))
            }
            setBytesHeld(size)
        }
        plain.headers += request.responseHeaders
        server.router.decorate(&plain, request)
        if server.closesConnections, parked == nil { plain.headers.append(("Connection", "close")) }
        route.metrics.record(status: plain.status, microseconds: request.ageInMicroseconds)
        if server.router.logsRequests, route.isLogged { log(request, on: route, status: plain.status) }
        response = plain
        guard request.exchange == nil else { return connection.resume() }
        if let parked, let response { parked.send(response) }
        if case .stream(let pipe, _) = response?.body { pipe.close(.broken) }
    }

    /// It gives the route's pattern, since paths and queries hold credentials. A call that serves several requests
    /// gets a line for each.
    private func log(_ request: HTTPRequest, on route: Route, status: Int) {
        let milliseconds = Double(request.ageInMicroseconds) / 1000
        for id in request.id.split(separator: ",") {
            Log.info(
                "request",
                [
                    "request": String(id), "method": route.method, "route": route.pattern, "status": status,
                    "milliseconds": milliseconds, "client": request.clientAddress?.description,
                ])
        }
    }
}
