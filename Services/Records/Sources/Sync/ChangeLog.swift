import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Writes the change feeds, as the domain's `FeedEntries` decides.
extension ZoneWriter {
    /// Notes that a record changed, moving from one share to another. Returns the participants who see that.
    mutating func logChange(
        to name: Text, type: String, from oldShare: Text?, to newShare: Text?, isDeletion: Bool = false
    ) throws -> Set<Text> {
        guard !zone.id.isDefault else { return [] }
        let (before, after) = (try viewers(of: oldShare), try viewers(of: newShare))
        try log(name, type: type, isDeletion ? .deleted(before: before) : .saved(before: before, after: after))
        return before.union(after)
    }

    mutating func log(_ name: Text, type: String, _ entries: FeedEntries) throws {
        zone.sequence += 1
        for viewer in entries.viewers {
            work += 2
            feedsToUpdate.insert(viewer == FeedEntries.owner ? zone.id.owner : viewer)
            try connection.recordChanges.note(
                name, type: type, for: viewer, sequence: zone.sequence,
                deletedAt: entries.hiddenFrom.contains(viewer) ? timestamp : nil, in: zone.key)
        }
    }

    /// The participants who have accepted a share.
    mutating func viewers(of share: Text?) throws -> Set<Text> {
        guard let share else { return [] }
        if let known = viewersByShare[share] { return known }
        let viewers = try connection.participants.all(of: ShareKey(share, in: zone.key))
        viewersByShare[share] = viewers
        return viewers
    }

    /// Stores the zone's counter, and names the zone in the database feed of everyone who saw a change.
    mutating func updateFeeds() throws {
        guard !feedsToUpdate.isEmpty || jobs.hasMendedFeed else { return }
        // The owner's feed enters an epoch when the zone does, so that later saves need not look at it.
        let (owner, isNewEpoch) = (zone.id.owner, !zone.isInPresentEpoch)
        if isNewEpoch { try connection.zones.enterPresentEpoch(&zone) }
        try connection.zones.setSequence(zone.sequence, of: zone.key)
        for member in feedsToUpdate.union([owner]).sorted() {
            if isNewEpoch || member != owner { try connection.feeds.enterPresentEpoch(for: member, tenant: catalog.id) }
            guard feedsToUpdate.contains(member) else { continue }
            let seesZone =
                try !isZoneDiscarded
                && (member == zone.id.owner
                    || connection.shareAccess.hasAny(for: member, in: zone.key))
            try connection.zoneChanges.note(
                zone.id, for: member, deletedAt: seesZone ? nil : timestamp, tenant: catalog.id)
        }
        feedsToUpdate = []
    }
}
