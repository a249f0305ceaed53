import VirgaBasics
import VirgaSQL
import VirgaSystem

/// How many bytes each user stores: the records of their zones, the public records that they created, the assets in
/// those, their pending uploads, and the versions in history that they pay for.
///
/// A user's total is the sum of their rows, each of which means nothing alone. They have some in their own home and
/// some in the public one, so that a save adds to the home that it writes anyway. On PostgreSQL they have several in
/// each, the stripes, so that saves need not wait for one another.
///
/// A save should not have to read the other home either. So each of the two knows the most that the other's part can be:
/// its highest `most_elsewhere`, which the other remembers as `announced`, and raises before it grows past it.
package struct UsageTable {
    package static let definition = TableDefinition(
        "storage_usage",
        columns: [
            .integer("home"), .blob("member"), .integer("stripe"), .integer("bytes"),
            .integer("announced", default: 0), .integer("most_elsewhere", default: 0),
        ],
        key: ["home", "member", "stripe"])

    let connection: SQLConnection

    /// What one home knows of a user's total.
    package struct Part: Equatable {
        package var bytes: Int64
        /// What the other home takes to be the most that `bytes` can be.
        package var announced: Int64
        package let mostElsewhere: Int64
    }

    /// A user's rows in one home.
    struct Member: Hashable {
        let home: Home
        let user: Text
    }

    private static let parts = Memory<Member, Part>.Kind(of: definition)
    private static let stripes = Memory<Member, Int64>.Kind(of: definition)
    private static let growth = Memory<Text, Int64>.Kind()

    private static let sums: SQL = """
        SELECT CAST(sum(bytes) AS BIGINT), max(announced), max(most_elsewhere) FROM storage_usage
        WHERE home = $1 AND member = $2
        """
    private static let freeStripe: SQL =
        "SELECT stripe FROM storage_usage WHERE home = $1 AND member = $2 LIMIT 1 FOR UPDATE SKIP LOCKED"
    private static let upsert = addition(
        SQL(
            sqlite: """
                INSERT INTO storage_usage (home, member, stripe, bytes, announced, most_elsewhere)
                VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (home, member, stripe) DO UPDATE
                SET bytes = bytes + $4, announced = max(announced, $5), most_elsewhere = max(most_elsewhere, $6)
                """,
            postgres: """
                INSERT INTO storage_usage AS u (home, member, stripe, bytes, announced, most_elsewhere)
                VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (home, member, stripe) DO UPDATE
                SET bytes = u.bytes + excluded.bytes, announced = greatest(u.announced, excluded.announced),
                    most_elsewhere = greatest(u.most_elsewhere, excluded.most_elsewhere)
                """))
    /// It does the work of `claimStripe` too, which Citus does not allow. `$3` is for a new stripe.
    private static let upsertOfFreeStripe = addition(
        """
        INSERT INTO storage_usage AS u (home, member, stripe, bytes, announced, most_elsewhere)
        VALUES ($1, $2, coalesce(
            (SELECT stripe FROM storage_usage WHERE home = $1 AND member = $2 LIMIT 1 FOR UPDATE SKIP LOCKED), $3),
            $4, $5, $6)
        ON CONFLICT (home, member, stripe) DO UPDATE
        SET bytes = u.bytes + excluded.bytes, announced = greatest(u.announced, excluded.announced),
            most_elsewhere = greatest(u.most_elsewhere, excluded.most_elsewhere)
        """)

    /// A part grows this far without a word to the other home. It is part of the stored format.
    private static let unannounced: Int64 = 16 << 20

    package func bytes(of user: Text, tenant: Int64) throws -> Int64 {
        let home = Home.public(of: tenant)
        return try part(of: user, writing: home).bytes + bytes(of: user, outside: home)
    }

    /// `written` is the home that the transaction writes.
    package func part(of user: Text, writing written: Home) throws -> Part {
        let home = written.home(forRowOf: user)
        if let known = connection.memory(Self.parts)?[Member(home: home, user: user)] { return known }
        return try connection.first(Self.sums, home, user, read: Self.part) ?? Self.part(nil)
    }

    /// Shares each user's quota lock, and then reads their part.
    func readAhead(_ members: [Member], _ ahead: ReadAhead) throws {
        try ahead.share(members.map { RecordStoreLock.quota(of: $0.user, tenant: $0.home.tenant) })
        let lists: [[any SQLBindable]] = members.map { [$0.home, $0.user] }
        try ahead.first(Self.sums, forEach: lists) { connection.memory(Self.parts)?[members[$0]] = Self.part($1) }
        guard connection.isDistributed else { return }
        try ahead.first(Self.freeStripe, forEach: lists) { index, row in
            connection.memory(Self.stripes)?[members[index]] = row?.integer(0) ?? Random.integer()
        }
    }

    /// Holds the user's quota lock. Those who shared it until now may have added to a part that was read ahead.
    package func lockQuota(of user: Text, tenant: Int64, _ mode: LockMode) throws {
        try connection.lock(.quota(of: user, tenant: tenant), mode)
        if mode == .exclusive { connection.memory(Self.parts)?.forget() }
    }

    /// At least what this transaction has added to the user's total, which others on PostgreSQL cannot see yet.
    package func uncommittedGrowth(of user: Text) -> Int64 { connection.memory(Self.growth)?[user] ?? 0 }

    /// The other part, exactly.
    package func bytes(of user: Text, outside written: Home) throws -> Int64 {
        try part(of: user, writing: written.otherHome(forRowsOf: user)).bytes
    }

    package func bytes(in tenant: Int64) throws -> Int64 {
        try connection.integer(
            "SELECT CAST(sum(bytes) AS BIGINT) FROM storage_usage WHERE home BETWEEN $1 AND $2",
            Home.public(of: tenant), Home.last(of: tenant))
    }

    package func rowCount(in tenant: Int64) throws -> Int64 {
        try connection.integer(
            "SELECT count(*) FROM storage_usage WHERE home BETWEEN $1 AND $2", Home.public(of: tenant),
            Home.last(of: tenant))
    }

    /// Visits each part of each user's total.
    package func visitAll(in tenant: Int64, _ visit: (_ user: Text, _ bytes: Int64) -> Void) throws {
        try connection.scan(
            "SELECT member, bytes FROM storage_usage WHERE home BETWEEN $1 AND $2", Home.public(of: tenant),
            Home.last(of: tenant)
        ) { row in
            visit(row.text(0), row.integer(1))
            return true
        }
    }

    package func add(_ bytes: Int64, to user: Text, writing written: Home) throws {
        guard bytes != 0 else { return }
        try change(bytes: bytes, of: user, in: written.home(forRowOf: user))
    }

    /// Tells the user's other home that this part may grow to `most`.
    package func announce(_ most: Int64, of user: Text, writing written: Home) throws {
        try change(announced: most, of: user, in: written.home(forRowOf: user))
        try change(mostElsewhere: most, of: user, in: written.otherHome(forRowsOf: user))
    }

    /// For a store whose rows are all in their users' homes.
    func announceAllToPublicHomes() throws {
        try connection.run(
            """
            INSERT INTO storage_usage (home, member, stripe, bytes, most_elsewhere)
            SELECT (home >> 32) << 32, member, 0, 0, sum(bytes) FROM storage_usage WHERE home > (home >> 32) << 32
            GROUP BY home, member HAVING sum(bytes) > $1
            """, Self.unannounced)
    }

    private func change(bytes: Int64 = 0, announced: Int64 = 0, mostElsewhere: Int64 = 0, of user: Text, in home: Home)
        throws
    {
        let member = Member(home: home, user: user)
        if connection.isDistributed {
            try connection.run(Self.upsert, home, user, claimStripe(of: member), bytes, announced, mostElsewhere)
        } else if connection.needsLocks {
            try connection.run(Self.upsertOfFreeStripe, home, user, Random.integer(), bytes, announced, mostElsewhere)
        } else {
            return try connection.run(Self.upsert, home, user, 0, bytes, announced, mostElsewhere)
        }
        connection.memory(Self.growth)?[user] = uncommittedGrowth(of: user) + max(bytes, 0)
        guard let parts = connection.memory(Self.parts), let part = parts[member] else { return }
        parts[member] = Part(
            bytes: part.bytes + bytes, announced: max(part.announced, announced),
            mostElsewhere: max(part.mostElsewhere, mostElsewhere))
    }

    /// It is one that no other transaction holds, or a new one, so a write never waits.
    private func claimStripe(of member: Member) throws -> Int64 {
        let stripes = connection.memory(Self.stripes)
        if let known = stripes?[member] { return known }
        let free = try connection.first(Self.freeStripe, member.home, member.user) { $0.integer(0) }
        let stripe = free ?? Random.integer()
        stripes?[member] = stripe
        return stripe
    }

    private static func part(_ sums: SQLRow?) -> Part {
        Part(
            bytes: sums?.integer(0) ?? 0, announced: max(sums?.integer(1) ?? 0, unannounced),
            mostElsewhere: max(sums?.integer(2) ?? 0, unannounced))
    }

    private static func addition(_ statement: SQL) -> RowWrite {
        RowWrite(
            statement, of: definition, binding: ["home", "member", "stripe", "bytes", "announced", "most_elsewhere"],
            keyCount: 2
        ) { earlier, later in
            func number(_ value: SQLValue) -> Int64 { if case .integer(let number) = value { number } else { 0 } }
            var merged = earlier
            merged[3] = .integer(number(earlier[3]) + number(later[3]))
            for place in 4...5 { merged[place] = .integer(max(number(earlier[place]), number(later[place]))) }
            return merged
        }
    }
}

extension SQLConnection {
    package var usage: UsageTable { UsageTable(connection: self) }
}
