import Synchronization
import VirgaModel
import VirgaRecordStore
import VirgaSQL
import VirgaSystem

/// Work that is too large for a request, done in steps small enough to leave room for other writes.
///
/// What is left to do is always in the store, so a restart picks it up.
struct Housekeeping {
    private static let step = 250
    private static let hasNewWork = Atomic(false)

    let connection: SQLConnection
    let tombstoneRetention: Int64

    /// Called by a write that leaves work behind, so that it starts without waiting for the next round.
    static func noteWork() { hasNewWork.store(true, ordering: .relaxed) }
    static func takeNote() -> Bool { hasNewWork.exchange(false, ordering: .relaxed) }

    /// Does a step of each kind of work. Returns false if there was none.
    func run() throws -> Bool {
        try [continueCascades(), settleIndex(), purgeZone(), forgetTombstones(), forgetIdempotencyKeys()].contains(true)
    }

    private func continueCascades() throws -> Bool {
        let queued = try connection.all(
            "SELECT id, tenant, zone, record, target FROM cascade_queue ORDER BY id LIMIT ?1", Self.step
        ) {
            (id: $0.integer(0), tenant: $0.integer(1), zone: $0.integer(2), record: $0.integer(3), target: $0.text(4))
        }
        for item in queued {
            try connection.run("DELETE FROM cascade_queue WHERE id = ?1", item.id)
            guard let source = try RecordRow.find(id: item.record, in: connection).map(Existing.init),
                source.record.links.contains(Link(target: item.target, kind: .deleteSelf)),
                let zone = try Zone.find(rowID: item.zone, in: connection)
            else { continue }
            var writer = ZoneWriter(
                connection: connection, catalog: try Catalog.load(id: item.tenant, in: connection), zone: zone)
            // The request that began the cascade can no longer be refused, so a record under a VALIDATE reference stays.
            guard try !writer.derivedRows.hasSource(of: Link(target: source.record.name, kind: .validate)) else {
                continue
            }
            _ = try writer.delete(source, cascadeLimit: 0)
        }
        return !queued.isEmpty
    }

    /// Builds or removes a part of one index.
    private func settleIndex() throws -> Bool {
        let unsettled = try connection.first(
            "SELECT id, tenant, state FROM indexes WHERE state <> 1 ORDER BY state, id"
        ) {
            (id: $0.integer(0), tenant: $0.integer(1), isDropped: $0.integer(2) == IndexState.dropped.rawValue)
        }
        guard let (id, tenant, isDropped) = unsettled else { return false }
        guard isDropped else {
            _ = try IndexBuilder(connection: connection, catalog: Catalog.load(id: tenant, in: connection)).advance(
                id, records: Self.step * 2)
            return true
        }
        let prefix = StoredIndex.keyPrefix(id: id)
        let removed = try connection.run(
            """
            DELETE FROM index_entries WHERE tenant = ?1
            AND key IN (SELECT key FROM index_entries WHERE tenant = ?1 AND key >= ?2 AND key < ?3 LIMIT ?4)
            """, tenant, prefix, OrderedKey.successor(of: prefix), Self.step * 8)
        if removed == 0 { try connection.run("DELETE FROM indexes WHERE id = ?1", id) }
        return true
    }

    private func purgeZone() throws -> Bool {
        let deleted = try connection.first("SELECT id, tenant FROM zones WHERE is_deleted = 1") {
            ($0.integer(0), $0.integer(1))
        }
        guard let (zone, tenant) = deleted else { return false }
        let derived = DerivedRows(
            connection: connection, catalog: try Catalog.load(id: tenant, in: connection), zone: zone)
        let ids = try connection.all(
            "SELECT id FROM records WHERE tenant = ?1 AND zone = ?2 LIMIT ?3", tenant, zone, Self.step
        ) { $0.integer(0) }
        for id in ids {
            try derived.update(id: id, from: RecordRow.find(id: id, in: connection)?.decoded(), to: nil)
            try connection.run("DELETE FROM records WHERE id = ?1", id)
        }
        let changes = try connection.run(
            """
            DELETE FROM record_changes WHERE tenant = ?1 AND zone = ?2
            AND (viewer, name) IN (SELECT viewer, name FROM record_changes WHERE tenant = ?1 AND zone = ?2 LIMIT ?3)
            """, tenant, zone, Self.step)
        if ids.isEmpty, changes == 0 { try connection.run("DELETE FROM zones WHERE id = ?1", zone) }
        return true
    }

    /// Raising a feed's floor expires the tokens that would have needed the tombstone.
    private func forgetTombstones() throws -> Bool {
        let cutoff = Clock.now - tombstoneRetention
        let records = try connection.all(
            "SELECT tenant, zone, viewer, name, sequence FROM record_changes WHERE deleted_at < ?1 LIMIT ?2", cutoff,
            Self.step
        ) { ($0.integer(0), $0.integer(1), $0.text(2), $0.text(3), $0.integer(4)) }
        for (tenant, zone, viewer, name, sequence) in records {
            try connection.run(
                "DELETE FROM record_changes WHERE tenant = ?1 AND zone = ?2 AND viewer = ?3 AND name = ?4", tenant,
                zone, viewer, name)
            try connection.run("UPDATE zones SET floor = ?2 WHERE id = ?1 AND floor < ?2", zone, sequence)
        }
        let zones = try connection.all(
            "SELECT tenant, member, owner, name, sequence FROM zone_changes WHERE deleted_at < ?1 LIMIT ?2", cutoff,
            Self.step
        ) { ($0.integer(0), $0.text(1), $0.text(2), $0.text(3), $0.integer(4)) }
        for (tenant, member, owner, name, sequence) in zones {
            try connection.run(
                "DELETE FROM zone_changes WHERE tenant = ?1 AND member = ?2 AND owner = ?3 AND name = ?4", tenant,
                member, owner, name)
            try connection.run(
                "UPDATE feeds SET floor = ?3 WHERE tenant = ?1 AND member = ?2 AND floor < ?3", tenant, member, sequence
            )
        }
        return !records.isEmpty || !zones.isEmpty
    }

    private func forgetIdempotencyKeys() throws -> Bool {
        try connection.run(
            """
            DELETE FROM idempotent_writes WHERE (tenant, member, key)
            IN (SELECT tenant, member, key FROM idempotent_writes WHERE expires_at < ?1 LIMIT ?2)
            """, Clock.now, Self.step) > 0
    }
}
