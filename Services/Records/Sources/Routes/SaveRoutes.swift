import VirgaBasics
import VirgaDomain
import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

extension Routes {
    func serveSaves() {
        rpc.serve(RecordService.modify) { [settings] batch in
            // The gateway sends a large call by itself, so no small one waits here.
            if batch.calls.count == 1, let call = batch.calls.first, call.isLarge {
                await indexUpkeep.waitWhileBehind(call.caller.tenant)
            }
            let allowance = BatchAllowance()
            let starts = await writer.write(
                each: batch.calls, turn: { Turn($0.caller.tenant) }, lane: \.lane, grouping: ModifyRequest.grouping
            ) {
                connection, call in
                try allowance.run(size: \BatchProgress.reply.recordBytes) {
                    try DatabaseView(call.caller, in: connection).modify(call, settings: settings)
                }
            }
            var outcomes: [RecordsOutcome] = []
            for (call, var start) in zip(batch.calls, starts) {
                if case .failure = start {
                    start = await writer.retrying(start, freesSpace: call.deletesOnly) {
                        try DatabaseView(call.caller, in: $0).modify(call, settings: settings)
                    }
                }
                var result: Result<RecordsReply?, any Error> = .success(nil)
                do {
                    if let progress = try start.get() { result = .success(try await finish(call, from: progress)) }
                } catch {
                    result = .failure(error)
                }
                outcomes.append(RecordsOutcome(result, requestID: call.caller.requestID))
            }
            didWrite()
            return ModifyOutcomes(outcomes: outcomes, mayWaitForLocks: writer.isShared)
        }
    }

    private func savePart(of call: ModifyRequest, after earlier: BatchProgress) async throws -> BatchProgress {
        try await writer.write(turn: Turn(call.caller.tenant), freesSpace: call.deletesOnly) { [settings] in
            var rest = call
            rest.operations.removeFirst(earlier.reply.results.count)
            try $0.readAhead(for: [rest])
            return try DatabaseView(call.caller, in: $0).modify(call, after: earlier, settings: settings)
        }
    }

    /// Saves the remaining parts of a batch that was cut, each in a transaction of its own.
    private func finish(_ call: ModifyRequest, from start: BatchProgress) async throws -> RecordsReply {
        var progress = start
        while progress.reply.results.count < call.operations.count {
            didWrite()
            do {
                // A part may have begun a large change. The gateway must not wait for that, as it would send every part again.
                let earlier = progress
                progress = try await ZoneWait.retrying { try await savePart(of: call, after: earlier) }
            } catch {
                let error = VirgaError(reporting: error, requestID: call.caller.requestID)
                // A repeat goes on from here. Any other caller must hear which operations were saved.
                if call.idempotency != nil, error.code == .tryAgainLater { throw error }
                let rest = call.operations.dropFirst(progress.reply.results.count)
                progress.reply.results += rest.map { RecordResult(name: $0.name, error: error) }
            }
        }
        guard progress.isRemembered else { return progress.reply }
        return try await readers.read { [outcome = progress.reply, settings] in
            try RepeatedWrite(request: call, view: DatabaseView(call.caller, in: $0), settings: settings).reply(
                from: outcome)
        }
    }
}

extension ModifyRequest {
    fileprivate var deletesOnly: Bool { operations.allSatisfy(\.kind.isDeletion) }

    fileprivate var isLarge: Bool {
        operations.count > 100 || operations.contains { $0.fields.contains { $0.value?.isLong == true } }
    }

    /// Writes to a user's zone take turns in any case.
    fileprivate var lane: String? {
        guard caller.scope != .public, let zone = try? zone.resolved(for: caller) else { return nil }
        return "\(zone.owner) \(zone.name)"
    }
}

extension FieldValue {
    fileprivate var isLong: Bool {
        switch self {
        case .string(let text): text.utf8.count > 8000
        case .list(let list): list.elements.count > 1000
        default: false
        }
    }
}
