import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaWire

/// Reads the outbox a page for each tenant, so that none waits behind another's backlog.
extension OutboxTable {
    package struct Row: Sendable {
        package let place: OutboxPlace
        package let committed: CommittedEvent
        let size: Int

        fileprivate init(_ row: SQLRow, tenant: Int64) throws {
            let bytes = row.bytes(2)
            (committed, size) = (try CommittedEvent(wire: bytes), bytes.count)
            place = OutboxPlace(
                part: Int(row.integer(0)), position: row.integer(1), event: committed.id, tenantNumber: tenant)
        }
    }

    private static let tenantsPerRead = 16
    private static let bytesPerRead = 8 << 20
    /// Tenants share these, down to a tenth each.
    private static let rowsPerRead = 1000
    /// A page ends with the row that brings it to this size.
    private static let bytesPerPage = 1 << 20

    /// The consumer's oldest rows in these parts, for the tenants whose turn comes after `last` and which are not `busy`. Also
    /// the parts that were found to have no rows. On Citus each part takes statements of its own, so only those in `likely`
    /// are read.
    package func pages(
        for consumer: OutboxConsumer, in parts: Range<Int>, likely: Set<Int>, after last: Int64 = 0,
        busy: Set<Int64> = []
    ) throws -> (pages: [[Row]], emptyParts: Set<Int>) {
        guard !parts.isEmpty else { return ([], []) }
        var waiting: [Int64: [Int]] = [:]
        if connection.isDistributed {
            for part in likely {
                for tenant in try tenants(for: consumer, inPart: part) { waiting[tenant, default: []].append(part) }
            }
        } else {
            for tenant in try tenants(for: consumer, inPart: nil) { waiting[tenant] = [] }
        }
        let free = waiting.keys.filter { !busy.contains($0) }.sorted()
        let limit = Self.rowsPerRead / max(1, min(free.count, 10))
        var (pages, size) = ([[Row]](), 0)
        for tenant in free.filter({ $0 > last }) + free.filter({ $0 <= last }) {
            guard pages.count < Self.tenantsPerRead, size < Self.bytesPerRead else { break }
            // A deleted container's rows are on their way out. They must not reach the next container of that name.
            guard try connection.tenants.isInUse(tenant) else { continue }
            let rows =
                connection.isDistributed
                ? try oldest(of: tenant, for: consumer, inShardsOf: waiting[tenant] ?? [], limit: limit)
                : try oldest(of: tenant, for: consumer, in: parts, limit: limit)
            if !rows.isEmpty { pages.append(rows) }
            size += rows.reduce(0) { $0 + $1.size }
        }
        guard connection.isDistributed else { return (pages, pages.isEmpty && busy.isEmpty ? Set(parts) : []) }
        return (pages, likely.subtracting(waiting.values.joined()))
    }

    /// It jumps from each tenant to the next. Citus can keep the plan of such a statement only if the home is written out.
    private func tenants(for consumer: OutboxConsumer, inPart part: Int?) throws -> [Int64] {
        let rows = part.map { "home = \(Home.standIn(forOutboxPart: $0).number)" } ?? "part >= 0"
        let first = "SELECT tenant FROM outbox WHERE \(rows) AND consumer = $1"
        let select = """
            WITH RECURSIVE waiting (number) AS (
                SELECT (\(first) ORDER BY tenant LIMIT 1)
                UNION ALL
                SELECT (\(first) AND tenant > number ORDER BY tenant LIMIT 1) FROM waiting WHERE number IS NOT NULL)
            SELECT number FROM waiting WHERE number IS NOT NULL
            """
        return try connection.all(SQL(unsafeText: select), consumer.rawValue) { $0.integer(0) }
    }

    private func oldest(of tenant: Int64, for consumer: OutboxConsumer, in parts: Range<Int>, limit: Int) throws
        -> [Row]
    {
        guard connection.dialect == .sqlite else {
            let homes = parts.map { String(Home.standIn(forOutboxPart: $0).number) }.joined(separator: ", ")
            let ofEachPart = """
                unnest(CAST(ARRAY[\(homes)] AS BIGINT[])) AS stand_in, LATERAL (
                    SELECT part, id, change FROM outbox WHERE home = stand_in AND consumer = $1 AND tenant = $2
                    ORDER BY id LIMIT $3 / 4 + 1) AS of_part
                """
            let source =
                parts == OutboxParts.all ? "outbox WHERE consumer = $1 AND tenant = $2 AND part >= 0" : ofEachPart
            return try oldest(from: source, of: tenant, for: consumer, limit: limit, bytes: Self.bytesPerPage)
        }
        var (rows, size) = ([Row](), 0)
        try connection.scan(
            """
            SELECT part, id, change FROM outbox
            WHERE consumer = $1 AND tenant = $2 AND part >= 0 AND part BETWEEN $3 AND $4 ORDER BY id LIMIT $5
            """, consumer.rawValue, tenant, parts.lowerBound, parts.upperBound - 1, limit
        ) {
            let row = try Row($0, tenant: tenant)
            rows.append(row)
            size += row.size
            return size < Self.bytesPerPage
        }
        return rows
    }

    private func oldest(of tenant: Int64, for consumer: OutboxConsumer, inShardsOf parts: [Int], limit: Int) throws
        -> [Row]
    {
        var (rows, room) = ([Row](), Self.bytesPerPage)
        // In any fixed order, the first parts could fill every page.
        for part in parts.shuffled() where room > 0 {
            let found = try oldest(
                from:
                    "outbox WHERE home = \(Home.standIn(forOutboxPart: part).number) AND consumer = $1 AND tenant = $2",
                of: tenant, for: consumer, limit: max(1, limit / parts.count), bytes: room)
            rows += found
            room -= found.reduce(0) { $0 + $1.size }
        }
        return rows.sorted { $0.place.position < $1.place.position }
    }

    /// PostgreSQL sends all of a result, so it is the one to count the bytes.
    private func oldest(from source: String, of tenant: Int64, for consumer: OutboxConsumer, limit: Int, bytes: Int)
        throws
        -> [Row]
    {
        let select = """
            SELECT part, id, change FROM (
                SELECT part, id, change, sum(length(change)) OVER (ORDER BY id) - length(change) AS earlier FROM \(source)
                ORDER BY id LIMIT $3
            ) AS oldest WHERE earlier < $4 ORDER BY id
            """
        return try connection.all(SQL(unsafeText: select), consumer.rawValue, tenant, limit, bytes) {
            try Row($0, tenant: tenant)
        }
    }
}
