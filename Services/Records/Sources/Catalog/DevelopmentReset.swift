import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSystem
import VirgaWire

extension Administration {
    /// The zones are gone at once, and are purged in the background. The users stay.
    func resetDevelopment(of container: String) throws -> Empty {
        let old = try catalog(container, .development)
        try SchemaWriter.restamp(old, in: connection)
        try connection.zones.markAllDeleted(in: old.id)
        try connection.shares.removeAll(in: old.id)
        try connection.participants.removeAll(in: old.id)
        try connection.zoneChanges.removeAll(in: old.id)
        try connection.feeds.removeAll(in: old.id)
        try connection.idempotentWrites.removeAll(in: old.id)
        try connection.tenants.renewIncarnation(of: old.id)
        try connection.indexes.dropAll(in: old.id)
        let fresh = try SchemaWriter(catalog: catalog(old.tenant), connection: connection).store(
            catalog(container, .production).schema)
        let publicZone = try connection.zones.add(.publicDefault, tenant: fresh.id)
        try connection.outbox.add(
            .reset(id: Random.bytes(16)), in: .public(of: fresh.id), of: fresh, isQuiet: true,
            nowMicroseconds: Clock.nowMicroseconds)
        var writer = ZoneWriter(connection: connection, catalog: fresh, zone: publicZone)
        writer.jobs.add(ZoneJob(.reset))
        try writer.advanceJobs()
        try writer.finish()
        Housekeeping.noteWork()
        return Empty()
    }
}

extension ZoneWriter {
    /// Gives a page of users what a new user has. `DatabaseView` has the others wait.
    mutating func resettleUsers(_ job: ZoneJob) throws -> ZoneJob? {
        let page = try connection.users.page(after: job.afterName, limit: Self.jobPage, tenant: catalog.id).map(\.name)
        return try visit(page, of: job, moving: \.afterName, to: \.self) { writer, user in
            let (connection, tenant) = (writer.connection, writer.catalog.id)
            writer.work += 30
            // The user may be newer than the reset, or another replica may have come first.
            try connection.lock(.zoneList(of: user), .exclusive)
            guard try connection.zones.find(ZoneID(name: ZoneID.defaultName, owner: user), tenant: tenant) == nil,
                try connection.users.find(user, tenant: tenant) != nil
            else { return }
            try Administration(connection: connection).createDefaultZoneAndUserRecords(of: user, in: writer.catalog)
        }
    }
}
