import VirgaDomain
import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

extension Routes {
    func serveRecords() {
        rpc.serve(RecordService.lookup) { [settings] batch in
            try await readers.read(turn: batch.calls.first.map { Turn($0.caller.tenant) } ?? .common) { connection in
                try connection.readAhead(for: batch.calls)
                let (memo, allowance) = (DatabaseView.Memo(), BatchAllowance())
                return LookupOutcomes(
                    outcomes: batch.calls.map { call in
                        let result = Result {
                            try allowance.run(size: \.recordBytes) {
                                try DatabaseView(call.caller, in: connection, memo: memo).lookup(
                                    call, cipher: settings.cipher)
                            }
                        }
                        return RecordsOutcome(result, requestID: call.caller.requestID)
                    })
            }
        }
    }

    func serveZonesAndShares() {
        let cipher = settings.cipher
        reading(RecordService.lookupZones) { try DatabaseView($0.caller, in: $1).lookupZones($0) }
        deleting(RecordService.modifyZones, if: \.deletesOnly) {
            try DatabaseView($0.caller, in: $1).modifyZones($0)
        }
        rpc.serve(RecordService.fetchDatabaseChanges) { request in
            try await readFeed(for: request.caller) {
                try $0.connection.feeds.waitForWrites(to: $0.caller.signedInUser(), tenant: $0.catalog.id)
            } read: {
                try $0.databaseChanges(request)
            }
        }
        rpc.serve(RecordService.fetchZoneChanges) { request in
            try await readFeed(for: request.caller) {
                // A write holds the zone that it finds. If there is none, the read says so.
                _ = try? $0.zone(request.zone)
            } read: {
                try $0.zoneChanges(request, cipher: cipher)
            }
        }
        writing(RecordService.resolveShares) { try DatabaseView($0.caller, in: $1).resolveShares($0, cipher: cipher) }
        writing(RecordService.requestShareAccess) { try DatabaseView($0.caller, in: $1).requestShareAccess($0) }
        reading(RecordService.discoverUsers) { try DatabaseView($0.caller, in: $1).discoverUsers($0) }
    }

    /// On Citus, a write to a share shows on the owner's worker and on a participant's at different moments. A participant
    /// who has heard of it from one must not miss it in the other, and so first waits for a row that the write holds there.
    private func readFeed<Reply: Sendable>(
        for caller: Caller, waiting: @escaping @Sendable (DatabaseView) throws -> Void,
        read: @escaping @Sendable (DatabaseView) throws -> Reply
    ) async throws -> Reply {
        let turn = Turn(caller.tenant)
        let reply = try await readers.read(turn: turn) {
            $0.isDistributed && caller.scope == .shared ? nil : try read(DatabaseView(caller, in: $0))
        }
        if let reply { return reply }
        try await writer.write(turn: turn) { try waiting(DatabaseView(caller, in: $0)) }
        return try await readers.read(turn: turn) { try read(DatabaseView(caller, in: $0)) }
    }

    func serveOtherServices() {
        let authenticator = sessionPolicy.authenticator
        reading(AuthenticationService.authenticate) { try authenticator.authenticate($0, in: $1) }
        writing(RecordService.checkSubscriptions) { try DatabaseView($0.caller, in: $1).checkSubscriptions($0) }
        rpc.serve(OutboxService.read) { try await outbox.read($0) }
        writing(OutboxService.stateInterests, Outbox.state)
        reading(OutboxService.listUnstated, Outbox.unstated)
        reading(OutboxService.findRoles, Outbox.roles)
        writing(RecordService.findUnreferenced, BlobUse.unreferenced)
    }
}

extension ModifyZonesRequest {
    fileprivate var deletesOnly: Bool { operations.allSatisfy(\.isDeletion) }
}

extension RecordsReply {
    var recordBytes: Int { results.reduce(0) { $0 + ($1.record?.count ?? 0) } }
}
