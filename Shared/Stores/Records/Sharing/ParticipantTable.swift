import VirgaBasics
import VirgaSQL

/// Who has accepted each share, in the owner's home, where a save finds whose feeds it changes.
///
/// Every change here is made to `ShareAccessTable` too, which has the same facts in the participants' homes.
package struct ParticipantTable {
    package static let definition = TableDefinition(
        "participants", columns: [.integer("home"), .integer("zone"), .blob("share"), .blob("member")],
        key: ["home", "zone", "share", "member"])

    let connection: SQLConnection

    package func all(of share: ShareKey) throws -> Set<Text> {
        Set(
            try connection.all(
                "SELECT member FROM participants WHERE home = $1 AND zone = $2 AND share = $3", share.zone.home,
                share.zone.id, share.name
            ) { $0.text(0) })
    }

    /// Makes these the share's only participants. `canWrite` says of each whether the share lets them write.
    package func set(_ canWrite: [Text: Bool], of share: ShareKey) throws {
        let (zone, before) = (share.zone, try all(of: share))
        for user in before where canWrite[user] == nil { try remove(user, from: share) }
        for (user, canWrite) in canWrite {
            if !before.contains(user) {
                try connection.run(
                    "INSERT INTO participants (home, zone, share, member) VALUES ($1, $2, $3, $4)", zone.home, zone.id,
                    share.name, user)
            }
            try connection.shareAccess.set(canWrite: canWrite, of: user, to: share)
        }
    }

    package func remove(_ user: Text, from share: ShareKey) throws {
        try connection.run(
            "DELETE FROM participants WHERE home = $1 AND zone = $2 AND share = $3 AND member = $4", share.zone.home,
            share.zone.id, share.name, user)
        try connection.shareAccess.remove(of: user, to: share)
    }

    package func removeAll(in tenant: Int64) throws {
        try connection.run(
            "DELETE FROM participants WHERE home BETWEEN $1 AND $2", Home.public(of: tenant), Home.last(of: tenant))
        try connection.shareAccess.removeAll(in: tenant)
    }
}

extension SQLConnection {
    package var participants: ParticipantTable { ParticipantTable(connection: self) }
}
