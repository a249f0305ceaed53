import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire

/// Deletes this service's part of a tenant that is reset, or of a container that is deleted.
struct TenantRemoval {
    private static let notificationsPerSlice = 1000

    let connection: SQLConnection

    /// Deletes some of the subscriptions, or else of the notifications, and returns whether there may be more. Devices stay,
    /// and their listeners are told to resync.
    func resetSlice(of tenant: Tenant) throws -> Bool {
        try connection.lock(.logs, .exclusive)
        guard try connection.subscriptions(of: tenant).removeSome(of: nil) else { return true }
        let old = try connection.notifications.oldest(in: tenant, limit: Self.notificationsPerSlice)
        for (device, position) in Dictionary(old.map { ($0.device, $0.position) }, uniquingKeysWith: max) {
            try connection.devices.setForgotten(of: device, to: position)
        }
        if let last = old.last { try connection.notifications.remove(in: tenant, through: last.position) }
        return old.count == Self.notificationsPerSlice
    }

    /// Deletes a slice of the container's subscriptions, devices, notifications, keys and webhooks.
    func eraseSlice(of container: ContainerName) throws -> Erasure {
        try connection.lock(.logs, .exclusive)
        try connection.lock(.webhooks, .exclusive)
        let hasMore = try Environment.allCases.map { environment in
            let tenant = Tenant(container: container.id, environment: environment)
            return try Tap(in: connection, now: Clock.now).outlasting(tenant) {
                try tenant.eraseSlice(inSubscriptionStore: connection)
            }
        }
        return Erasure(hasMore: hasMore.contains(true))
    }
}
