import VirgaDomain
import VirgaHosting
import VirgaSQL
import VirgaSystem

extension SQLWriter {
    /// Stores what came of a request, however many tries that takes. Giving up would send the request again and again
    /// for as long as the store cannot be written. On PostgreSQL, a tenant's answers take one connection for each `lane`.
    @EventLoop
    func storeAnswer<Value: Sendable>(
        of tenant: Tenant, lane: String, _ work: @escaping @Sendable (SQLConnection) throws -> Value
    ) async -> Value {
        let own = "\(lane) of \(tenant.container) \(tenant.environment.rawValue)"
        while true {
            let outcomes = await write(
                each: [()], turn: { _ in Turn(tenant) }, lane: { _ in own }, { connection, _ in try work(connection) })
            do { return try await retrying(outcomes[0], freesSpace: false, work).get() } catch {
                // This logs any fault but an outage.
                _ = VirgaError(reporting: error)
            }
            await EventLoop.sleep(milliseconds: 1000)
        }
    }
}
