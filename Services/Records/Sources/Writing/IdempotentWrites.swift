import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

/// The outcome of a write that came with an idempotency key is stored in the write's own transaction. That of a batch which was
/// cut grows with each part, and a repeat goes on from its end.
extension ModifyRequest {
    func rememberedReply(in view: DatabaseView) throws -> RecordsReply? {
        guard let idempotency, let outcome = try readOutcome(in: view) else { return nil }
        guard outcome.results.count < operations.count, view.connection.needsLocks else { return outcome }
        // Two attempts must not both save the next part. For the first, the key's row decides.
        try view.connection.lock(.value(Bytes(idempotency.key.utf8)), .exclusive)
        view.connection.idempotentWrites.forgetOutcomes()
        return try readOutcome(in: view)
    }

    private func readOutcome(in view: DatabaseView) throws -> RecordsReply? {
        guard let idempotency, let user = caller.user else { return nil }
        let (writes, home) = (view.connection.idempotentWrites, keysHome(of: user, in: view))
        if let earlier = try writes.find(idempotency.key, of: user, writing: home) {
            guard earlier.requestDigest == idempotency.requestDigest else {
                throw VirgaError(.badRequest, "This Idempotency-Key was already used for a different request")
            }
            return earlier.reply
        }
        let latest = try idempotency.queue.flatMap { try writes.findLatest(in: $0, of: user, writing: home) }
        return latest?.requestDigest == idempotency.identity ? latest?.reply : nil
    }

    func remember(_ reply: RecordsReply, isFirstPart: Bool, in view: DatabaseView) throws {
        guard let idempotency else { return }
        let user = try caller.signedInUser()
        let home = keysHome(of: user, in: view)
        let writes = view.connection.idempotentWrites
        let store = isFirstPart ? writes.add : writes.replace
        try store(reply, idempotency.key, idempotency.requestDigest, user, Clock.now + Clock.day, home)
        guard let queue = idempotency.queue else { return }
        try view.connection.idempotentWrites.setLatest(
            reply, in: queue, requestDigest: idempotency.identity, of: user, expiresAt: Clock.now + 3650 * Clock.day,
            keeping: Limits.queuesOfUser, writing: home)
    }

    private func keysHome(of user: Text, in view: DatabaseView) -> Home {
        Home(of: caller.scope == .public ? ZoneID.publicOwner : user, tenant: view.catalog.id)
    }
}

extension Idempotency {
    /// Two writes of a queue may have the same body, such as two increments, and differ only in their keys.
    fileprivate var identity: Bytes { requestDigest + key.string.utf8 }
}
