import VirgaBasics
import VirgaDomain
import VirgaSQL

/// The counters of each user's database feed, which names their own zones and those shared with them.
package struct FeedTable {
    package static let definition = TableDefinition(
        "feeds",
        columns: [
            .integer("home"), .blob("member"), .integer("sequence"), .integer("floor", default: 0),
            .integer("epoch", default: 0),
        ], key: ["home", "member"])

    private static let epochState = EpochState.Select(from: "feeds WHERE home = $1 AND member = $2")

    let connection: SQLConnection

    /// The sequences of the latest change, and of the newest tombstone that has been forgotten, and the former's epoch.
    package func counters(of user: Text, tenant: Int64) throws -> (end: Int64, floor: Int64, epoch: Int64) {
        try connection.first(
            "SELECT sequence, floor, epoch FROM feeds WHERE home = $1 AND member = $2", Home(of: user, tenant: tenant),
            user
        ) {
            ($0.integer(0), $0.integer(1), $0.integer(2))
        } ?? (0, 0, 0)
    }

    /// Call it before a change is noted, unless the feed is known to be in that epoch. It holds the row.
    package func enterPresentEpoch(for user: Text, tenant: Int64) throws {
        let home = Home(of: user, tenant: tenant)
        let state = try connection.first(Self.epochState.sql(for: connection), home, user) {
            EpochState($0, in: connection)
        }
        guard let state else {
            try connection.run(
                "INSERT INTO feeds (home, member, sequence) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING", home, user)
            return try enterPresentEpoch(for: user, tenant: tenant)
        }
        guard try connection.endedEpochs.end(state, of: .database(of: user, tenant: tenant)) else { return }
        try connection.run("UPDATE feeds SET epoch = $3 WHERE home = $1 AND member = $2", home, user, state.present)
    }

    /// Returns once any write that has advanced the feed has ended.
    package func waitForWrites(to user: Text, tenant: Int64) throws {
        let select: SQL = "SELECT 1 FROM feeds WHERE home = $1 AND member = $2"
        try connection.run(select.locking(.forChange), Home(of: user, tenant: tenant), user)
    }

    /// By `$3`. It holds the row from then on, so the feed's changes commit in the order of their sequences.
    static let advance: SQL = """
        INSERT INTO feeds (home, member, sequence) VALUES ($1, $2, $3)
        ON CONFLICT (home, member) DO UPDATE SET sequence = feeds.sequence + excluded.sequence
        """

    package func raiseFloor(of user: Text, to sequence: Int64, in home: Home) throws {
        try connection.run(
            "UPDATE feeds SET floor = $3 WHERE home = $1 AND member = $2 AND floor < $3", home, user, sequence)
    }

    package func remove(of user: Text, tenant: Int64) throws {
        try connection.endedEpochs.removeAll(of: .database(of: user, tenant: tenant))
        try connection.run("DELETE FROM feeds WHERE home = $1 AND member = $2", Home(of: user, tenant: tenant), user)
    }

    package func removeAll(in tenant: Int64) throws {
        try connection.endedEpochs.removeAll(in: tenant)
        try connection.run(
            "DELETE FROM feeds WHERE home BETWEEN $1 AND $2", Home.public(of: tenant), Home.last(of: tenant))
    }
}

extension SQLConnection {
    package var feeds: FeedTable { FeedTable(connection: self) }
}
