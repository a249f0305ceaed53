import VirgaSQL
import VirgaSystem

/// One row, about the store as a whole.
package struct InstallationTable {
    package static let definition = TableDefinition(
        "installation", columns: [.integer("store_id"), .integer("incarnation"), .integer("renewed_at", default: 0)],
        key: [])

    /// It has the one key `true`. No service is running while it changes.
    private static let incarnation = Memory<Bool, Int64>.Kind(of: definition)

    let connection: SQLConnection

    func create() throws {
        try connection.run(
            "INSERT INTO installation (store_id, incarnation) VALUES ($1, $2)", Random.integer(), Random.integer())
    }

    /// It never changes, and tells the asset store that these are the records that it belongs with.
    package func storeID() throws -> Int64 { try connection.integer("SELECT store_id FROM installation") }

    /// Part of every change token.
    package func incarnation() throws -> Int64 {
        try connection.memory(Self.incarnation)?[true]
            ?? connection.remembered("incarnation", from: Self.definition) {
                try connection.integer("SELECT incarnation FROM installation")
            }
    }

    func readIncarnationAhead(_ ahead: ReadAhead) throws {
        try ahead.all("SELECT incarnation FROM installation") {
            connection.memory(Self.incarnation)?[true] = $0.integer(0)
        }
    }

    /// When the store was last restored, or 0.
    package func renewedAt() throws -> Int64 { try connection.integer("SELECT renewed_at FROM installation") }

    /// Expires every change token, and every receipt that was issued until now.
    package func renew(at now: Int64) throws {
        try connection.run("UPDATE installation SET incarnation = $1, renewed_at = $2", Random.integer(), now)
    }
}

extension SQLConnection {
    package var installation: InstallationTable { InstallationTable(connection: self) }
}
