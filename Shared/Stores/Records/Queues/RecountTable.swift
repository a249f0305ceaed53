import VirgaBasics
import VirgaSQL

/// The types whose stored records have yet to be given a count that is new in the schema, and how far that has come.
package struct RecountTable {
    package static let definition = TableDefinition(
        "recounts", columns: [.integer("tenant"), .text("type"), .integer("cursor_home"), .blob("cursor")],
        key: ["tenant", "type"])

    let connection: SQLConnection

    package struct Job {
        package let type: String
        /// In the type's creation index.
        package let cursor: EntryPlace

        package var tenant: Int64 { cursor.home.tenant }
    }

    /// Starts the job, or starts it over.
    package func add(_ type: String, tenant: Int64) throws -> Job {
        let job = Job(type: type, cursor: EntryPlace(home: .public(of: tenant), key: []))
        try move(job, to: job.cursor)
        return job
    }

    /// Of that tenant or a later one.
    package func first(from tenant: Int64) throws -> Job? {
        try connection.first(
            "SELECT type, cursor_home, cursor FROM recounts WHERE tenant >= $1 ORDER BY tenant, type LIMIT 1", tenant
        ) {
            Job(type: $0.string(0), cursor: EntryPlace(home: $0.home(1), key: $0.bytes(2)))
        }
    }

    package func move(_ job: Job, to place: EntryPlace) throws {
        try connection.run(
            """
            INSERT INTO recounts (tenant, type, cursor_home, cursor) VALUES ($1, $2, $3, $4)
            ON CONFLICT (tenant, type) DO UPDATE SET cursor_home = $3, cursor = $4
            """, job.tenant, job.type, place.home, place.key)
    }

    package func remove(_ job: Job) throws {
        try connection.run("DELETE FROM recounts WHERE tenant = $1 AND type = $2", job.tenant, job.type)
    }
}

extension SQLConnection {
    package var recounts: RecountTable { RecountTable(connection: self) }
}
