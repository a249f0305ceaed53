import VirgaBasics

/// Decides which share each record of a zone falls under, and which moves between shares a writer may make.
///
/// A record falls under the share of its whole zone, or else under that of its nearest shared ancestor. Shares do not
/// nest, so that taking one away takes away all the access that it gave.
package struct Hierarchy: Sendable {
    package let zone: ZoneID
    package let access: ZoneAccess

    package init(zone: ZoneID, access: ZoneAccess) {
        self.zone = zone
        self.access = access
    }

    /// Checks a record's new parent. In an import, where records come in any order, the parent `mayBeAbsent`.
    package func checkParent(
        _ parent: Text, of child: Text, mayBeAbsent: Bool, hasChildren: @autoclosure () throws -> Bool,
        find: (Text) throws -> StoredRecord?
    ) throws {
        guard !zone.isDefault else { throw VirgaError(.badRequest, "A record in a default zone cannot have a parent") }
        let found = try find(parent).flatMap { $0.record.sharing == nil ? $0 : nil }
        if found == nil, mayBeAbsent, parent != child { return }
        guard var ancestor = found, access.shows(share: ancestor.share) else {
            // A participant gets one answer for a parent that is absent and for one that is hidden.
            throw access.isParticipant
                ? .outsideShare
                : VirgaError(.validatingReferenceError, "The parent record \(parent.quoted) does not exist")
        }
        // Only a record that is its own parent, or has children, can close a loop.
        guard try parent == child || hasChildren() else { return }
        while ancestor.record.name != child, ancestor.record.parent != child {
            guard let next = try ancestor.record.parent.flatMap(find) else { return }
            ancestor = next
        }
        throw VirgaError(.badRequest, "A record cannot be its own ancestor")
    }

    /// The share that a record which is not itself a share is to be stored under.
    package func share(
        for record: Record, replacing old: Record?, isZoneShared: @autoclosure () throws -> Bool,
        parent: (Text) throws -> (type: String, share: Text?)?
    ) throws -> Text? {
        var share: Text?
        if !zone.isDefault, try isZoneShared() {
            share = Share.zoneShareName
        } else if !zone.isDefault {
            // A share can have taken the name of a parent that was deleted.
            let inherited = try record.parent.flatMap(parent).flatMap { $0.type == Share.recordType ? nil : $0.share }
            guard record.share == nil || inherited == nil else { throw VirgaError.alreadyShared }
            share = record.share ?? inherited
        }
        guard access.allowsWrites(under: share), !access.isParticipant || record.share == old?.share else {
            throw VirgaError.outsideShare
        }
        return share
    }

    /// Whether a child, and so its own children, follows its parent to `share`, or out of any if that is `nil`.
    package func moves(_ child: StoredRecord, to share: Text?) throws(VirgaError) -> Bool {
        guard child.share != share else { return false }
        if child.record.share != nil {
            guard share == nil else { throw .alreadyShared }
            return false
        }
        // A participant may not draw in, by re-creating a deleted parent, records that are the owner's alone.
        guard share == nil || access.allowsWrites(under: child.share) else { throw .outsideShare }
        return true
    }

    /// What deleting a record means for sharing.
    package enum Removal: Equatable {
        /// The record is a share, and sharing stops.
        case share(Share)
        /// Its descendants stay, and leave its share if `releasesDescendants`. A root takes `ownShare` along.
        case record(releasesDescendants: Bool, ownShare: Text?)
    }

    package func removal(of stored: StoredRecord) throws(VirgaError) -> Removal {
        guard !access.isParticipant || stored.record.share == nil else { throw .rootOfShare }
        if let share = stored.record.sharing { return .share(share) }
        return .record(
            releasesDescendants: stored.share != nil && stored.share != Share.zoneShareName,
            ownShare: stored.record.share)
    }
}

extension VirgaError {
    package static let rootOfShare = VirgaError(.accessDenied, "Only the owner can delete the root of a share")
    package static let alreadyShared = VirgaError(
        kind: .alreadyShared, "The record is already shared, and a record can be in only one share")
}
