import VirgaBasics
import VirgaDomain

/// A zone's row, and how much of the zone one caller may see.
package struct Zone: Sendable {
    /// What the zone's unfinished jobs hold up. The raw values are stored.
    package enum Backlog: Int64, Sendable {
        case nothing
        /// Only the feeds of some participants.
        case feeds
        case records
    }

    package let key: ZoneKey
    package let id: ZoneID
    package let incarnation: Int64
    /// Of the latest change. A default zone keeps none.
    package var sequence: Int64
    /// The sequence of the newest tombstone that has been forgotten.
    package let floor: Int64
    /// That of the latest change.
    package var epoch: Int64 = 0
    /// Whether a write would belong to that epoch too. False may also mean that it is not known.
    package var isInPresentEpoch = false
    package var backlog = Backlog.nothing
    package var access = ZoneAccess.wholeZone

    /// Throws while a large change is half done, so that nobody sees it so.
    package func requireSettled() throws(VirgaError) {
        if backlog == .records { throw .zoneBusy }
    }
}
