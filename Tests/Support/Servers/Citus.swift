import Foundation

/// A Citus cluster that somebody else has started. `VIRGA_CITUS_URL` is a superuser's URL of a database on its coordinator.
package struct Citus: Sendable {
    /// Drops a database once its test is done with it, since Citus keeps a process on every node for each.
    private final class Lease: Sendable {
        let name: String
        let nodes: [String]

        init(of name: String, on nodes: [String]) { (self.name, self.nodes) = (name, nodes) }

        deinit {
            Task { [name, nodes] in
                for node in nodes {
                    _ = try? await Postgres.Database.run(["DROP DATABASE \(name) WITH (FORCE)"], at: node)
                }
            }
        }
    }

    /// Runs one piece of work after another.
    private actor Queue {
        private var last: Task<Void, any Error>?

        func run(_ work: @escaping @Sendable () async throws -> Void) async throws {
            let task = Task { [last] in
                _ = await last?.result
                try await work()
            }
            last = task
            try await task.value
        }
    }

    /// Adding a node copies the roles to it, which all databases share, and two copies at once collide.
    private static let joins = Queue()

    package static let named = ProcessInfo.processInfo.environment["VIRGA_CITUS_URL"].flatMap(URLComponents.init)
        .map(Citus.init)

    private let coordinator: URLComponents

    func newDatabase(isKept: Bool = false) async throws -> Postgres.Database {
        let database = try await newPlainDatabase(isKept: isKept)
        try await install(in: database)
        return database
    }

    /// It is on the same nodes as the database that the URL names, and belongs to the role `virga`, which must exist.
    package func newPlainDatabase(isKept: Bool = false) async throws -> Postgres.Database {
        let name = "test_" + UUID().uuidString.lowercased().filter(\.isHexDigit)
        let servers = try await places().map { place in
            var server = coordinator
            (server.host, server.port) = (place.host, place.port)
            return server
        }
        for server in servers {
            try await Postgres.Database.run(["CREATE DATABASE \(name) OWNER virga"], at: "\(server)")
        }
        var nodes = servers
        for index in nodes.indices { nodes[index].path = "/" + name }
        var url = nodes[0]
        url.user = "virga"
        return Postgres.Database(
            url: "\(url)", nodes: nodes.map { "\($0)" },
            keeping: Lease(of: name, on: isKept ? [] : servers.map { "\($0)" }))
    }

    /// What an operator does to make a cluster of the database's nodes.
    package func install(in database: Postgres.Database) async throws {
        for node in database.nodes { try await Postgres.Database.run(["CREATE EXTENSION citus"], at: node) }
        let commands = try await places().enumerated().map {
            "SELECT \($0 == 0 ? "citus_set_coordinator_host" : "citus_add_node")('\($1.host)', \($1.port))"
        }
        try await Self.joins.run { _ = try await Postgres.Database.run(commands, at: database.nodes[0]) }
    }

    /// The coordinator comes first.
    private func places() async throws -> [(host: String, port: Int)] {
        try await Postgres.Database.run(
            ["SELECT nodename, nodeport FROM pg_dist_node ORDER BY groupid"], at: "\(coordinator)"
        )
        .map { $0.split(separator: "|") }.map { (String($0[0]), Int($0[1]) ?? 5432) }
    }
}
