import VirgaDomain
import VirgaHosting
import VirgaSystem
import VirgaWire

/// Sends the calls that gather for a hot method as one RPC, which spreads the cost of the hop over many requests.
///
/// A lone call leaves at once. An RPC is answered when its slowest call is, so a batch holds the calls of one tenant, and
/// a large call travels alone. Only so many RPCs are out at a time, and the tenants that wait take turns.
@EventLoop
final class CallCoalescer<Batch: CallBatch, Outcomes: OutcomeBatch> {
    typealias Reply = Outcomes.Outcome.Reply

    /// A call that has not been answered yet, and its caller.
    private struct Waiting {
        let call: Batch.Call
        let requestID: String
        let bytes: Int
        let since: Int64
        let continuation: UnsafeContinuation<Reply, any Error>
    }

    private enum Traffic {
        case batches
        case largeCalls
        /// Those that the service has sent back, since they would wait for a lock.
        case waitingCalls
    }

    private struct LaneName: Hashable {
        let tenant: Tenant
        let traffic: Traffic
    }

    /// Calls that leave in order.
    private final class Lane {
        let name: LaneName
        var waiting: ArraySlice<Waiting> = []
        var inFlight = 0
        /// In those RPCs.
        var callsInFlight = 0
        var hasTurn = false

        init(_ name: LaneName) { self.name = name }
    }

    private static var callsPerBatch: Int { 128 }
    private static var bytesPerBatch: Int { 512 << 10 }
    private static var largeCallBytes: Int { 64 << 10 }
    private static var batchesOfAllLanes: Int { 256 }
    private static var queueLimit: Int { 20_000 }
    /// A call is refused unsent after this many milliseconds, so that those that are sent have time to finish.
    private static var longestWait: Int64 { 7000 }

    private let method: RPCMethod<Batch, Outcomes>
    private let client: RPCClient
    /// Those with a call that waits or is out.
    private var lanes: [LaneName: Lane] = [:]
    /// The lanes that may send, in the order in which they will.
    private var turns: ArraySlice<Lane> = []
    private var inFlight = 0
    private var isFlushScheduled = false
    private var mayWaitForLocks = false

    /// The calls that have yet to be sent.
    private(set) var queueDepth = 0

    init(_ method: RPCMethod<Batch, Outcomes>, on client: RPCClient) {
        self.method = method
        self.client = client
    }

    func call(_ call: Batch.Call, for caller: Caller, bytes: Int) async throws -> Reply {
        try await self.call(call, in: caller.tenant, requestID: caller.requestID, bytes: bytes)
    }

    /// `bytes` is roughly the size of the call and its reply.
    func call(_ call: Batch.Call, in tenant: Tenant, requestID: String, bytes: Int) async throws -> Reply {
        // The first attempt is made here, since `retrying` would cost every call a closure and a look at the clock.
        do { return try await enqueue(call, in: tenant, requestID: requestID, bytes: bytes) } catch let error
            as VirgaError where error.kind == .zoneBusy
        {
            return try await ZoneWait.retrying {
                try await enqueue(call, in: tenant, requestID: requestID, bytes: bytes)
            }
        }
    }

    private func enqueue(_ call: Batch.Call, in tenant: Tenant, requestID: String, bytes: Int) async throws -> Reply {
        guard queueDepth < Self.queueLimit else { throw overloaded }
        return try await withUnsafeThrowingContinuation { continuation in
            let lane = lane(
                named: LaneName(tenant: tenant, traffic: bytes > Self.largeCallBytes ? .largeCalls : .batches))
            let now = Clock.uptimeMilliseconds
            lane.waiting.append(
                Waiting(call: call, requestID: requestID, bytes: bytes, since: now, continuation: continuation))
            queueDepth += 1
            review(lane)
        }
    }

    private var overloaded: VirgaError { VirgaError(.tryAgainLater, "The \(client.service) service is overloaded") }

    private func lane(named name: LaneName) -> Lane {
        if let lane = lanes[name] { return lane }
        let lane = Lane(name)
        lanes[name] = lane
        return lane
    }

    /// How many RPCs a lane may have out. Fewer make larger batches.
    private func width(of lane: Lane) -> Int {
        if lane.name.traffic == .waitingCalls { return Self.batchesOfAllLanes / 4 }
        return lane.waiting.count >= Self.callsPerBatch
            ? 2 * CurrentProcess.parallelism : CurrentProcess.parallelism
    }

    /// Calls that are answered together come back together, so batches tend to merge into one, and the gateway and the
    /// service would then each wait for the other. So a batch takes only its share of the lane's calls.
    private func batchSize(in lane: Lane) -> Int {
        guard lane.name.traffic == .batches else { return 1 }
        let share = (lane.waiting.count + lane.callsInFlight - 1) / CurrentProcess.parallelism + 1
        return min(max(share, 4), Self.callsPerBatch)
    }

    /// After how many milliseconds a batch no longer holds up its lane: one may wait for a lock, or sit at a replica
    /// that has frozen.
    private func patience(in lane: Lane) -> Int? {
        if mayWaitForLocks, lane.name.traffic == .batches { return 25 }
        return client.hasSeveralReplicas ? 1000 : nil
    }

    /// Gives the lane a turn if it can use one, and forgets it if it is idle.
    private func review(_ lane: Lane) {
        if lane.waiting.isEmpty {
            if lane.inFlight == 0, lanes[lane.name] === lane { lanes[lane.name] = nil }
        } else if !lane.hasTurn, lane.inFlight < width(of: lane) {
            lane.hasTurn = true
            turns.append(lane)
        }
        guard !isFlushScheduled, !turns.isEmpty else { return }
        isFlushScheduled = true
        EventLoop.atEndOfTurn { [self] in
            while inFlight < Self.batchesOfAllLanes, let lane = turns.popFirst() {
                lane.hasTurn = false
                send(takeBatch(from: lane), in: lane)
                review(lane)
            }
            if turns.isEmpty { turns = [] }
            isFlushScheduled = false
        }
    }

    private func takeBatch(from lane: Lane) -> [Waiting] {
        let (now, count) = (Clock.uptimeMilliseconds, lane.waiting.count)
        defer { queueDepth -= count - lane.waiting.count }
        while let first = lane.waiting.first, now - first.since > Self.longestWait {
            lane.waiting.removeFirst().continuation.resume(throwing: overloaded)
        }
        var bytes = 0
        let batch = Array(
            lane.waiting.prefix(batchSize(in: lane)).prefix { call in
                defer { bytes += call.bytes }
                return bytes < Self.bytesPerBatch
            })
        lane.waiting = batch.count == lane.waiting.count ? [] : lane.waiting.dropFirst(batch.count)
        return batch
    }

    private func send(_ batch: [Waiting], in lane: Lane) {
        guard let oldest = batch.first else { return }
        (inFlight, lane.inFlight) = (inFlight + 1, lane.inFlight + 1)
        lane.callsInFlight += batch.count
        EventLoop.start { [self] in
            var isCounted = true
            let release: @EventLoop () -> Void = { [self] in
                if exchange(&isCounted, with: false) {
                    (inFlight, lane.inFlight) = (inFlight - 1, lane.inFlight - 1)
                    lane.callsInFlight -= batch.count
                }
                review(lane)
            }
            let timer = patience(in: lane).map { EventLoop.after(milliseconds: $0, release) }
            await answer(
                batch, of: lane.name, timeout: RPCClient.defaultTimeout - Int(Clock.uptimeMilliseconds - oldest.since))
            timer?.cancel()
            release()
        }
    }

    private func sendAgain(_ calls: [Waiting], in name: LaneName) {
        guard !calls.isEmpty else { return }
        let lane = lane(named: name)
        lane.waiting.insert(contentsOf: calls, at: lane.waiting.startIndex)
        queueDepth += calls.count
        review(lane)
    }

    private func answer(_ batch: [Waiting], of lane: LaneName, timeout: Int) async {
        do {
            // A key path into a generic type would be built anew for each batch.
            var (calls, requestIDs): ([Batch.Call], String) = ([], "")
            calls.reserveCapacity(batch.count)
            for waiting in batch {
                if !calls.isEmpty { requestIDs += "," }
                requestIDs += waiting.requestID
                calls.append(waiting.call)
            }
            let request = Batch(calls: calls)
            let reply = try await client.call(
                method, request, requestID: requestIDs, timeoutMilliseconds: timeout,
                isRepeatable: request.isRepeatable, isLarge: batch[0].bytes >= LargeWork.bytes)
            mayWaitForLocks = reply.mayWaitForLocks
            guard reply.outcomes.count == batch.count else { throw VirgaError.serverFault }
            var (putOff, lone): ([Waiting], [Waiting]) = ([], [])
            for (call, outcome) in zip(batch, reply.outcomes) {
                if let reply = outcome.reply {
                    call.continuation.resume(returning: reply)
                } else if outcome.error?.kind == .postponed {
                    putOff.append(call)
                } else if outcome.error?.kind == .mustGoAlone {
                    lone.append(call)
                } else {
                    call.continuation.resume(throwing: outcome.error ?? VirgaError.serverFault)
                }
            }
            sendAgain(putOff, in: lane)
            sendAgain(lone, in: LaneName(tenant: lane.tenant, traffic: .waitingCalls))
        } catch {
            for call in batch { call.continuation.resume(throwing: error) }
        }
    }
}
