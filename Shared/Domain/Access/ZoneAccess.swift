import VirgaBasics

/// How much of one zone a caller reaches: all of it, or the records under the shares that they have accepted.
package struct ZoneAccess: Sendable, Equatable {
    /// Whether each accepted share lets the participant write. `nil` for the whole zone.
    private let shares: [Text: Bool]?

    /// For a zone's owner, for the public database, and for the server's own writes.
    package static let wholeZone = ZoneAccess(shares: nil)

    private init(shares: [Text: Bool]?) { self.shares = shares }

    /// For a participant. It fails if they have accepted nothing here: then the zone does not exist for them.
    package init?(acceptedShares: [Text: Bool]) {
        guard !acceptedShares.isEmpty else { return nil }
        shares = acceptedShares
    }

    package var isParticipant: Bool { shares != nil }

    /// The shares that a participant may write to. There are none to name for anyone else.
    package var writableShares: [Text] { shares?.filter(\.value).map(\.key) ?? [] }

    /// Whether the caller sees the records that fall under this share. `nil` stands for those under none.
    package func shows(share: Text?) -> Bool {
        guard let shares else { return true }
        return share.flatMap { shares[$0] } != nil
    }

    package func allowsWrites(under share: Text?) -> Bool {
        guard let shares else { return true }
        return share.flatMap { shares[$0] } == true
    }
}

extension VirgaError {
    package static let outsideShare = VirgaError(
        kind: .outsideShare, "The record is not part of a share that you may write to")
}
