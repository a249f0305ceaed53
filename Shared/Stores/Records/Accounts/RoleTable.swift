import VirgaBasics
import VirgaSQL

/// Which roles each user holds. Roles govern the public database only, so they are in its home.
package struct RoleTable {
    package static let definition = TableDefinition(
        "user_roles", columns: [.integer("home"), .blob("member"), .text("role")], key: ["home", "member", "role"])

    let connection: SQLConnection

    package struct Holding: Hashable {
        package let user: Text
        package let role: String
    }

    /// In alphabetical order.
    package func held(by user: Text, tenant: Int64) throws -> [String] {
        try connection.all(
            "SELECT role FROM user_roles WHERE home = $1 AND member = $2 ORDER BY role", Home.public(of: tenant), user
        ) { $0.string(0) }
    }

    package func held(byEachOf users: [Text], tenant: Int64) throws -> [Holding] {
        guard connection.dialect == .postgres else {
            return try users.flatMap { user in try held(by: user, tenant: tenant).map { Holding(user: user, role: $0) }
            }
        }
        return try connection.all(
            "SELECT member, role FROM user_roles WHERE home = $1 AND member = ANY(CAST($2 AS BYTEA[]))",
            Home.public(of: tenant),
            "{" + users.map { #"\\x"# + Hex.encode(Bytes($0.utf8)) }.joined(separator: ",") + "}"
        ) { Holding(user: $0.text(0), role: $0.string(1)) }
    }

    package func all(in tenant: Int64) throws -> [Holding] {
        try connection.all("SELECT member, role FROM user_roles WHERE home = $1", Home.public(of: tenant)) {
            Holding(user: $0.text(0), role: $0.string(1))
        }
    }

    package func give(_ role: String, to user: Text, tenant: Int64) throws {
        try connection.run(
            "INSERT INTO user_roles (home, member, role) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            Home.public(of: tenant), user, role)
    }

    package func take(_ role: String, from user: Text, tenant: Int64) throws {
        try connection.run(
            "DELETE FROM user_roles WHERE home = $1 AND member = $2 AND role = $3", Home.public(of: tenant), user, role)
    }

    package func takeFromEveryone(_ role: String, tenant: Int64) throws {
        try connection.run("DELETE FROM user_roles WHERE home = $1 AND role = $2", Home.public(of: tenant), role)
    }

    package func removeAll(of user: Text, tenant: Int64) throws {
        try connection.run("DELETE FROM user_roles WHERE home = $1 AND member = $2", Home.public(of: tenant), user)
    }
}

extension SQLConnection {
    package var roles: RoleTable { RoleTable(connection: self) }
}
