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
    private static let longLaneBacklog = 64

    let quickLane: SQLReaders
    private let longLane: SQLReaders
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
        longLane = try SQLReaders(.records, settings: settings, threads: 2)
    }

    private func serve(on host: ServiceHost) throws {
        host.checkReadiness = { [quickLane] in try await quickLane.read { _ in } }
        EventLoop.start { [quickLane] in
            // Any other failure may pass, as when records has yet to create the store.
            do { try await quickLane.read { _ in } } catch let error as UsageError {
                CurrentProcess.stop(because: error)
            } catch {}
        }
        for (name, lane) in [("quick", quickLane), ("long", longLane)] {
            host.addGauge(name: "virga_reads_queued", help: "Reads waiting for a thread.", labels: ["lane": name]) {
                Double(lane.backlog)
            }
        }
        let rpc = try RPCServer(host)
        rpc.serve(AuthenticationService.authenticate) { [quickLane, signer] credentials in
            try await quickLane.read { try Authenticator(signer: signer).authenticate(credentials, in: $0) }
        }
        rpc.serve(AdministratorService.identify) { [quickLane] request in
            try await quickLane.read { try $0.administrators.identify(request.id) }
        }
        rpc.serve(QueryService.run) { [self] batch in
            let (outcomes, indexRequests) = try await work(on: quickLane, readingAheadFor: batch.calls) { engine in
                let allowance = BatchAllowance()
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
            try await runCostly { try $0.run(request, isQuick: false) }
        }
        rpc.serve(QueryService.summarize) { [self] request in try await runCostly { try $0.summarize(request) } }
        serveLiveQueries(on: rpc)
    }

    func runCostly<Reply: Sendable>(_ body: @escaping @Sendable (inout QueryEngine) throws -> Reply)
        async throws -> Reply
    {
        let busy = VirgaError(.tryAgainLater, "Too many costly queries are running")
        guard longLane.backlog < Self.longLaneBacklog else { throw busy }
        // Past this, the caller would give up before the query had used its budget.
        let latestStart = Clock.uptimeMilliseconds + Int64(RPCClient.defaultTimeout) - 2 * budget.milliseconds
        let (result, indexRequests) = try await work(on: longLane) { engine in
            Result {
                guard Clock.uptimeMilliseconds < latestStart else { throw busy }
                return try body(&engine)
            }
        }
        await ask(for: indexRequests)
        return try result.get()
    }

    func work<Value: Sendable>(
        on lane: SQLReaders, readingAheadFor queries: [QueryRequest] = [],
        _ body: @escaping @Sendable (inout QueryEngine) -> Value
    ) async throws -> (Value, [RequestIndexesRequest]) {
        let turn = queries.first.map { Turn($0.caller.tenant) } ?? .common
        return try await lane.read(turn: turn) { [signer, cipher, budget] connection in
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
