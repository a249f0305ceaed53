import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaHTTP
import VirgaSystem
import VirgaWire

/// Calls one other service by the unary Connect protocol, taking its replicas in turn.
///
/// A request goes on to another replica only if it certainly was not carried out, or is safe to repeat.
@EventLoop
package final class RPCClient {
    package nonisolated static let defaultTimeout = 15_000
    /// Well within a stopping replica's `--drain-delay`, so that calls have moved away before it closes.
    private static let probeInterval = 500
    /// A reply is mostly stored records, which are only copied, so it can be larger than a request and still be quick.
    private static let largeReplyBytes = 8 * LargeWork.bytes

    package let service: ServiceName
    private let replicas: [Replica]
    private let authorization: String
    private var nextTurn = 0

    package init(_ service: ServiceName, settings: Settings) throws {
        self.service = service
        let urls = try settings.urls(.url(of: service))
        authorization = "Bearer " + (try KeyFile(.rpc, in: settings.secretsFolder)).current.text
        replicas = urls.map { [authorization] in Replica(service, url: $0, authorization: authorization) }
        // A lone replica gets every call whatever its health.
        if hasSeveralReplicas { replicas.forEach(keepProbing) }
    }

    package var hasSeveralReplicas: Bool { replicas.count > 1 }

    /// Throws the service's own `VirgaError`, or TRY_AGAIN_LATER if it cannot be reached.
    ///
    /// `isRepeatable` vouches for this one request, where the method as a whole is not safe to repeat. A call that is
    /// made for another's sake gets no more time than that one has left. A request that `isLarge` is packed off the loop.
    package func call<Request, Reply>(
        _ method: RPCMethod<Request, Reply>, _ request: Request, requestID: String? = nil,
        timeoutMilliseconds: Int = defaultTimeout, isRepeatable: Bool = false, isLarge: Bool = false
    ) async throws -> Reply {
        let body: OutgoingRequest.Body =
            isLarge ? .largeBytes(try await LargeWork.run { request.wire }) : .bytes(request.wire)
        let timeout = min(timeoutMilliseconds, Int(Deadline.current?.remainingMilliseconds ?? .max))
        let outgoing = OutgoingRequest(
            "POST", method.path,
            headers: [("Content-Type", "application/proto"), ("X-Request-ID", requestID ?? Random.uuid())],
            body: body, timeoutMilliseconds: timeout)
        let isRepeatable = isRepeatable || method.isRepeatable
        return try await ZoneWait.retrying {
            let reply = try await send(outgoing, isRepeatable: isRepeatable)
            guard reply.status == 200, reply.body.count >= Self.largeReplyBytes else { return try message(in: reply) }
            return try await LargeWork.run { [body = reply.body] in try Reply(wire: body) }
        }
    }

    /// Sends a plain HTTP request, whose `url` is a path on the service.
    package func send(_ request: OutgoingRequest) async throws -> HTTPReply {
        try await send(request, isRepeatable: request.method == "GET")
    }

    /// The message in a successful reply.
    package func message<Reply: WireMessage>(in reply: HTTPReply) throws -> Reply {
        guard reply.status == 200 else { throw error(status: reply.status, body: reply.body) }
        return try Reply(wire: reply.body)
    }

    package func error(status: Int, body: Bytes) -> VirgaError {
        let error = ConnectError.error(in: body)
        if error?.kind == .stopping { return unavailable }
        if let error, error.kind != .wrongSecret { return error }
        Log.error(
            "a service refused a call", ["peer": service.executable, "status": status, "error": error?.description])
        return error == nil ? unavailable : .serverFault
    }

    /// Whether some replica is ready now.
    package func isReady() async -> Bool {
        for replica in replicas.filter(\.isUp) + replicas.filter({ !$0.isUp }) {
            await replica.probe()
            if replica.isUp { return true }
        }
        return false
    }

    package var replicaCount: Int { replicas.count }

    package func replicasUp() async -> Int {
        if !hasSeveralReplicas { _ = await isReady() }
        return replicas.count { $0.isUp }
    }

    private var unavailable: VirgaError { VirgaError(.tryAgainLater, "The \(service) service is unavailable") }

    private func send(_ request: OutgoingRequest, isRepeatable: Bool) async throws -> HTTPReply {
        let deadline = Clock.uptimeMilliseconds + Int64(request.timeoutMilliseconds)
        let upload: BytePipe? = if case .stream(let pipe, _) = request.body { pipe } else { nil }
        var remaining = request.timeoutMilliseconds
        var tried: [Replica] = []
        var mayHaveArrived = false
        while remaining > 0, let replica = nextReplica(except: tried) {
            tried.append(replica)
            var attempt = request
            attempt.timeoutMilliseconds = remaining
            attempt.headers += [("Authorization", authorization), ("Connect-Timeout-Ms", String(remaining))]
            do {
                let canFailOver = isRepeatable && tried.count < replicas.count
                let reply = canFailOver ? try await replica.sendWithFailover(attempt) : try await replica.send(attempt)
                guard reply.status == 503, ConnectError.error(in: reply.body)?.kind == .stopping else {
                    // One of several may be answering while it drains, so only a probe brings it back.
                    if !hasSeveralReplicas { replica.markUp() }
                    return reply
                }
                replica.markDown(because: "it is stopping")
                if upload != nil { break }
            } catch let error as TransportError {
                mayHaveArrived = mayHaveArrived || error.mayHaveArrived
                // A client that gives up its upload says nothing about the replica.
                if upload?.end == .broken { break }
                replica.markDown(because: error.description)
                if error.mayHaveArrived, !isRepeatable { break }
            }
            remaining = Int(deadline - Clock.uptimeMilliseconds)
        }
        guard mayHaveArrived else { throw unavailable }
        throw VirgaError(.tryAgainLater, "The \(service) service did not answer, and may have carried out the request")
    }

    /// The next in turn of those that are up. Failing that, one that is down may be back.
    private func nextReplica(except tried: [Replica]) -> Replica? {
        let untried = replicas.indices.lazy.map { [nextTurn, replicas] in (nextTurn + $0) % replicas.count }
            .filter { [replicas] index in !tried.contains { $0 === replicas[index] } }
        guard let index = untried.first(where: { replicas[$0].isUp }) ?? untried.first else { return nil }
        nextTurn = index + 1
        return replicas[index]
    }

    private func keepProbing(_ replica: Replica) {
        EventLoop.start { [self] in
            while true {
                if await !replica.probe(), replicas.contains(where: \.isUp) { replica.failOverRequests() }
                await EventLoop.sleep(milliseconds: Self.probeInterval)
            }
        }
    }
}
