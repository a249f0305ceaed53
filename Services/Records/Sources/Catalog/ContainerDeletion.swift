import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Deletes a container from the record store. Its ID is free at once, and its rows go in the background.
struct ContainerDeletion {
    let connection: SQLConnection

    func describe(_ container: String) throws -> ContainerContents {
        let tenants = try Environment.allCases.map { environment in
            let catalog = try Catalog.load(Tenant(container: container, environment: environment), in: connection)
            return TenantContents(
                tenant: catalog.tenant,
                users: try connection.users.count(in: catalog.id),
                records: try connection.records.count(in: catalog.id, notOfType: RecordType.users.name),
                credentials: try Int64(
                    connection.apiTokens.all(of: catalog.id).count
                        + connection.serverKeys.all(of: catalog.id).count))
        }
        return ContainerContents(tenants: tenants)
    }

    func close(_ container: String) throws {
        let tenants = try lockTenants(of: container)
        guard !tenants.isEmpty else { throw VirgaError(.notFound, "There is no container \(container.quoted)") }
        for tenant in tenants {
            try connection.apiTokens.removeAll(of: tenant)
            try connection.serverKeys.removeAll(of: tenant)
            try connection.journalEntries.nudge(nil, of: Catalog.load(id: tenant, in: connection))
        }
    }

    func erase(_ container: String) throws {
        for tenant in try lockTenants(of: container) {
            try connection.tenants.markDeleted(tenant)
            try connection.deletedContainers.add(container, at: Clock.now)
            try connection.tenants.eraseSlice(of: tenant)
        }
        Housekeeping.noteWork()
    }

    /// A step of housekeeping. Returns false if there was nothing to do.
    func purgeNext() throws -> Bool {
        guard let found = try connection.tenants.firstDeleted() else { return false }
        try connection.lock(.catalog(found.tenant), .exclusive)
        try connection.tenants.eraseSlice(of: found.id)
        return true
    }

    private func lockTenants(of container: String) throws -> [Int64] {
        for environment in Environment.allCases {
            try connection.lock(.catalog(Tenant(container: container, environment: environment)), .exclusive)
        }
        return try connection.tenants.ids(of: container)
    }
}
