import VirgaBasics
import VirgaSQL

/// The deleted accounts that have yet to leave some of the shares that they had joined, or still have idempotency keys.
package struct DeletedMemberTable {
    package static let definition = TableDefinition(
        "deleted_members", columns: [.integer("home"), .blob("member")], key: ["home", "member"])

    let connection: SQLConnection

    package func add(_ user: Text, tenant: Int64) throws {
        try connection.run(
            "INSERT INTO deleted_members (home, member) VALUES ($1, $2) ON CONFLICT DO NOTHING",
            Home(of: user, tenant: tenant), user)
    }

    /// Of that tenant or a later one.
    package func first(from tenant: Int64) throws -> (tenant: Int64, user: Text)? {
        try connection.first(
            "SELECT home, member FROM deleted_members WHERE home >= $1 ORDER BY home LIMIT 1", Home.public(of: tenant)
        ) { ($0.home(0).tenant, $0.text(1)) }
    }

    package func remove(_ user: Text, tenant: Int64) throws {
        try connection.run(
            "DELETE FROM deleted_members WHERE home = $1 AND member = $2", Home(of: user, tenant: tenant), user)
    }
}

extension SQLConnection {
    package var deletedMembers: DeletedMemberTable { DeletedMemberTable(connection: self) }
}
