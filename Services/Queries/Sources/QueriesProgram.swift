import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire
import VirgaWords

/// virga-queries: two lanes of readers, so that costly queries never hold up cheap ones.
@EventLoop
package final class QueriesProgram {
    let quickLane: SQLReaders
    private let longLane = LongLane()
    private let longReaders: SQLReaders
    let records: RPCClient
    private let signer: Signer
    private let cipher: Cipher
    private let budget: Budget
    var requestsInFlight = Set<Bytes>()

    package nonisolated static func run() -> Never {
        let summary = "Answers Virga's queries, reading the record store that virga-records writes."
        ServiceHost.run(.queries, summary: summary, flags: [.url(of: .records), .queryBudget] + Flag.database) { host in
            try QueriesProgram(host.settings).serve(on: host)
        }
    }

    private init(_ settings: Settings) throws {
        try Words.loadLibrary()
        budget = Budget(rows: try settings.integer(.queryBudget, in: 100...1_000_000_000), milliseconds: 5000)
        signer = try Signer(keysIn: settings.secretsFolder)
        cipher = try Cipher(keysIn: settings.secretsFolder)
        records = try RPCClient(.records, settings: settings)
        quickLane = try SQLReaders(.records, settings: settings, threads: CurrentProcess.parallelism)
        longReaders = try SQLReaders(.records, settings: settings, threads: LongLane.threads)
    }

    private func serve(on host: ServiceHost) throws {
        host.checkReadiness = { [quickLane] in try await quickLane.read { _ in } }
        EventLoop.start { [quickLane] in
            // Any other failure may pass, as when records has yet to create the store.
            do { try await quickLane.read { _ in } } catch let error as UsageError {
                CurrentProcess.stop(because: error)
            } catch {}
        }
        let help = "Reads waiting for a thread."
        host.addGauge(name: "virga_reads_queued", help: help, labels: ["lane": "quick"]) {
            Double(self.quickLane.backlog)
        }
        host.addGauge(name: "virga_reads_queued", help: help, labels: ["lane": "long"]) {
            Double(self.longLane.backlog)
        }
        let rpc = try RPCServer(host)
        rpc.serve(AuthenticationService.authenticate) { [quickLane, signer] credentials in
            try await quickLane.read(turn: Turn(credentials.tenant)) {
                try Authenticator(signer: signer).authenticate(credentials, in: $0)
            }
        }
        rpc.serve(AdministratorService.identify) { [quickLane] request in
            try await quickLane.read { try $0.administrators.identify(request.id) }
        }
        rpc.serve(QueryService.run) { [self] batch in
            let (outcomes, indexRequests) = try await work(
                on: quickLane, for: batch.calls.first?.caller.tenant, readingAheadFor: batch.calls
            ) { engine in
                let allowance = BatchAllowance(milliseconds: Budget.ofQuickBatch)
                return batch.calls.map { call in
                    let result = Result {
                        try allowance.run(size: \.recordBytes) { try engine.run(call, isQuick: true) }
                    }
                    return QueryOutcome(result, requestID: call.caller.requestID)
                }
            }
            if !indexRequests.isEmpty { EventLoop.start { await self.ask(for: indexRequests) } }
            return QueryOutcomes(outcomes: outcomes)
        }
        rpc.serve(QueryService.runLong) { [self] request in
            try await runCostly(for: request.caller) { try $0.run(request, isQuick: false) }
        }
        rpc.serve(QueryService.summarize) { [self] request in
            try await runCostly(for: request.caller) { try $0.summarize(request) }
        }
        serveLiveQueries(on: rpc)
    }

    /// A query that needs an index first waits for it with no thread, and is then put off, for the gateway to send again.
    func runCostly<Reply: Sendable>(for caller: Caller, _ body: @escaping @Sendable (inout QueryEngine) throws -> Reply)
        async throws -> Reply
    {
        let start = Clock.uptimeMilliseconds
        do { return try await runInLongLane(for: caller.tenant, askedAt: start, mayWait: true, body) } catch let wait
            as IndexWait
        {
            // Without the records service no index gets further, so the query must do without.
            guard
                (try? await records.call(CatalogService.requestIndexes, wait.request, timeoutMilliseconds: 6000)) != nil
            else {
                return try await runInLongLane(
                    for: caller.tenant, askedAt: Clock.uptimeMilliseconds, mayWait: false, body)
            }
            var pause = 5
            while Clock.uptimeMilliseconds < start + Int64(RPCClient.defaultTimeout) - 2000,
                try await !quickLane.read({ try wait.isOver(in: $0) })
            {
                await EventLoop.sleep(milliseconds: pause)
                pause = min(pause * 2, 200)
            }
            throw VirgaError(kind: .awaitsIndex, "An index that the query needs is being built")
        }
    }

    private func runInLongLane<Reply: Sendable>(
        for tenant: Tenant, askedAt start: Int64, mayWait: Bool,
        _ body: @escaping @Sendable (inout QueryEngine) throws -> Reply
    ) async throws -> Reply {
        let busy = VirgaError(.tryAgainLater, "Too many costly queries are running")
        guard !longLane.isFull(for: tenant) else { throw busy }
        // Past this, the caller would give up before the query had used its budget.
        let latestStart = start + Int64(RPCClient.defaultTimeout) - 2 * budget.milliseconds
        let (result, indexRequests) = try await longLane.run(for: tenant) {
            guard Clock.uptimeMilliseconds < latestStart else { throw busy }
            return try await work(on: longReaders, for: tenant) { engine -> Result<Reply, any Error> in
                engine.mayWait = mayWait
                return Result { try body(&engine) }
            }
        }
        await ask(for: indexRequests)
        return try result.get()
    }

    func work<Value: Sendable>(
        on lane: SQLReaders, for tenant: Tenant?, readingAheadFor queries: [QueryRequest] = [],
        _ body: @escaping @Sendable (inout QueryEngine) -> Value
    ) async throws -> (Value, [RequestIndexesRequest]) {
        try await lane.read(turn: tenant.map(Turn.init) ?? .common) { [signer, cipher, budget] connection in
            try connection.readAhead(for: queries)
            var engine = QueryEngine(connection: connection, signer: signer, cipher: cipher, budget: budget)
            return (body(&engine), engine.indexRequests)
        }
    }

    /// A request that fails is made again by the next query that needs the index.
    func ask(for indexRequests: [RequestIndexesRequest]) async {
        for request in indexRequests where requestsInFlight.insert(request.wire).inserted {
            _ = try? await records.call(CatalogService.requestIndexes, request, timeoutMilliseconds: 2000)
            requestsInFlight.remove(request.wire)
        }
    }
}
