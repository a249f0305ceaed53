import VirgaDomain
import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

extension QueriesProgram {
    func serveLiveQueries(on rpc: RPCServer) {
        rpc.serve(LiveService.follow) { [self] in try await follow($0) }
        rpc.serve(LiveService.followLong) { [self] request in
            try await runCostly(for: request.search.caller) { engine in
                var follower = Follower()
                return try follower.follow(request, on: &engine, isQuick: false)
            }
        }
        rpc.serve(LiveService.fetchTypeChanges) { [self] request in
            // Only somebody who may read a type can have its changes kept.
            try await quickLane.read { _ = try TypeFeed(request, in: $0) }
            try await keep(JournalKey(.feed, type: request.type), in: request.caller.tenant)
            return try await runCostly(for: request.caller) { try TypeFeed(request, in: $0.connection).page(on: &$0) }
        }
    }

    /// A call whose journal is not kept yet is put off, and the gateway sends it again.
    private func follow(_ batch: FollowBatch) async throws -> FollowOutcomes {
        let (answer, indexRequests) = try await work(on: quickLane, for: batch.calls.first?.search.caller.tenant) {
            engine in
            var follower = Follower()
            let allowance = BatchAllowance(milliseconds: Budget.ofQuickBatch)
            let outcomes = batch.calls.map { call in
                let result = Result {
                    try allowance.run(size: \.recordBytes) { try follower.follow(call, on: &engine, isQuick: true) }
                }
                return FollowOutcome(result, requestID: call.search.caller.requestID)
            }
            return (outcomes: outcomes, missing: follower.missingJournals, ending: follower.endingJournals)
        }
        if !indexRequests.isEmpty { EventLoop.start { await self.ask(for: indexRequests) } }
        for journal in answer.ending { EventLoop.start { await self.prolong(journal) } }
        var outcomes = answer.outcomes
        for journal in answer.missing {
            do { try await keep(journal.key, in: journal.tenant) } catch {
                for (index, call) in batch.calls.enumerated()
                where Follower.Journal(of: call) == journal && outcomes[index].error?.kind == .postponed {
                    outcomes[index].error = VirgaError(reporting: error)
                }
            }
        }
        return FollowOutcomes(outcomes: outcomes)
    }

    /// If this fails, the next call that reads the journal asks again.
    private func prolong(_ journal: Follower.Journal) async {
        let request = KeepJournalRequest(
            tenant: journal.tenant, kind: journal.key.kind.rawValue, type: journal.key.type)
        guard requestsInFlight.insert(request.wire).inserted else { return }
        _ = try? await records.call(JournalService.keep, request)
        requestsInFlight.remove(request.wire)
    }

    private func keep(_ key: JournalKey, in tenant: Tenant) async throws {
        _ = try await records.call(
            JournalService.keep, KeepJournalRequest(tenant: tenant, kind: key.kind.rawValue, type: key.type),
            timeoutMilliseconds: 5000)
    }
}

extension FollowReply {
    fileprivate var recordBytes: Int { (changes ?? LiveChanges(added: results?.records ?? [])).bytes }
}
