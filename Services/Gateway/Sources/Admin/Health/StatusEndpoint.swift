import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWire

extension AdminAPI {
    /// It answers whatever else is down.
    func addStatusEndpoint() {
        let startedAt = Clock.now
        add("GET", "/status") { request, _ in
            let (services, monitor) = (gateway.services, gateway.monitor)
            var states = [JSON(["name": ServiceName.gateway.rawValue, "replicas": 1, "replicasReady": 1])]
            for client in [services.records, services.queries, services.assets, services.subscriptions] {
                states.append(
                    JSON([
                        "name": client.service.rawValue, "replicas": client.replicaCount,
                        "replicasReady": await client.replicasUp(),
                    ]))
            }
            let backups = EventLoop.task { [id = request.id] in
                try await services.records.call(
                    BackupService.listBackups, Empty(), requestID: id, timeoutMilliseconds: 3000)
            }
            let webhooks = EventLoop.task { [id = request.id] in await webhookStatus(requestID: id) }
            let storage = try? await services.records.call(
                CatalogService.describeStorage, Empty(), requestID: request.id, timeoutMilliseconds: 3000)
            let tenants = storage?.tenants.map {
                JSON([
                    "container": $0.tenant.container, "environment": $0.tenant.environment.rawValue, "users": $0.users,
                    "storedBytes": $0.storedBytes,
                ])
            }
            let backupLog = try? await backups.value
            return JSON([
                "version": CurrentProcess.version, "startedAt": startedAt, "services": states, "storage": tenants,
                "traffic": monitor.samples, "failures": Array(monitor.failures.reversed()),
                "slowQueries": Array(monitor.slowQueries.reversed()), "backups": backupLog?.summary,
                "webhooks": await webhooks.value,
            ])
        }
    }
}
