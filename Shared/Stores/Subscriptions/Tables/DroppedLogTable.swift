import VirgaDomain
import VirgaSQL

/// `dropped_logs`: the devices that have gone, and whose logs were too long to go with them at once. Nothing reads such a log.
package struct DroppedLogTable {
    static let definition = TableDefinition(
        "dropped_logs", columns: [.text("tenant"), .integer("device")], key: ["tenant", "device"])

    let connection: SQLConnection

    package func first() throws -> DeviceID? {
        try connection.first("SELECT tenant, device FROM dropped_logs LIMIT 1") {
            DeviceID(tenant: try $0.tenant(0), number: $0.integer(1))
        }
    }

    /// Deletes the start of the log, and lists the device for as long as some of it is left.
    package func eraseSlice(of device: DeviceID) throws {
        let statement: SQL =
            try connection.notifications.removeOldest(to: device)
            ? "INSERT INTO dropped_logs (tenant, device) VALUES ($1, $2) ON CONFLICT DO NOTHING"
            : "DELETE FROM dropped_logs WHERE tenant = $1 AND device = $2"
        try connection.run(statement, device.tenant.storeKey, device.number)
    }
}

extension SQLConnection {
    package var droppedLogs: DroppedLogTable { DroppedLogTable(connection: self) }
}
