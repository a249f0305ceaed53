import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

extension Administration {
    func containers() throws -> ContainerList {
        // A container's environments have the same settings.
        let tenants = try connection.tenants.all().filter { $0.tenant.environment == .production }
        return ContainerList(containers: tenants.map { Container(id: $0.tenant.container, isStrict: $0.isStrict) })
    }

    func storage() throws -> StorageReport {
        StorageReport(
            tenants: try connection.tenants.all().map {
                TenantStorage(
                    tenant: $0.tenant, users: try connection.users.count(in: $0.id),
                    storedBytes: try connection.usage.bytes(in: $0.id))
            })
    }

    func set(_ container: Container) throws -> Container {
        try createIfMissing(container.id)
        for environment in Environment.allCases {
            try connection.lock(.catalog(Tenant(container: container.id, environment: environment)), .exclusive)
            let types = container.isStrict ? try catalog(container.id, environment).schema.types : []
            guard let type = types.first(where: { !$0.rules.isEmpty }) else { continue }
            throw VirgaError(
                .badRequest, "A strict container has no rules, and \(type.name) has some in \(environment.rawValue)")
        }
        try connection.tenants.setStrict(container.isStrict, of: container.id)
        return container
    }

    /// Creates the container with both its environments.
    func createIfMissing(_ container: String) throws {
        try Names.checkContainerID(container)
        guard try connection.tenants.ids(of: container).isEmpty else { return }
        for environment in Environment.allCases {
            let id = try connection.tenants.add(Tenant(container: container, environment: environment))
            try SchemaWriter(catalog: catalog(container, environment), connection: connection).store(.initial)
            _ = try connection.zones.add(.publicDefault, tenant: id)
            // Whoever was watching the last container of this ID is to miss nothing of this one.
            guard try connection.deletedContainers.time(of: container) > Clock.now - Limits.watchRetention else {
                continue
            }
            try connection.interests.state(
                [.everything], of: .subscriptions, in: catalog(container, environment),
                until: Clock.now + Limits.watchRetention)
        }
    }
}
