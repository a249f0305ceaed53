import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSystem
import VirgaWire
import VirgaWords

/// The store as one caller may see it, within one transaction.
package struct DatabaseView {
    package let connection: SQLConnection
    package let caller: Caller
    package let catalog: Catalog
    /// What the caller may do to the records here.
    package let access: RecordAccess
    private let memo: Memo?

    /// What the last view found, for a batch of calls that read one snapshot and mostly ask for the same things.
    package final class Memo {
        fileprivate var catalog: Catalog?
        fileprivate var zone: Zone?

        package init() {}
    }

    package init(_ caller: Caller, in connection: SQLConnection, memo: Memo? = nil) throws {
        try caller.checkAccessToDatabase()
        self.connection = connection
        self.caller = caller
        self.memo = memo
        let catalog: Catalog
        if let known = memo?.catalog, known.tenant == caller.tenant {
            catalog = known
        } else {
            catalog = try Catalog.load(caller.tenant, in: connection)
            memo?.catalog = catalog
            memo?.zone = nil
        }
        self.catalog = caller.isAdministrator ? catalog.lenient : catalog
        var roles: [String]?
        access = RecordAccess(caller: caller, now: Clock.now, words: Words()) {
            [user = caller.user, tenant = catalog.id] in
            roles = try roles ?? user.map { try connection.roles.held(by: $0, tenant: tenant) }
            return roles ?? []
        }
    }

    /// The row as the caller may read it. It throws what a lookup would, if they may not.
    package func readable(_ row: RecordRow, in zone: Zone) throws -> RecordRow {
        let sifted = try access.checkRead(
            row.decoded(), ofType: row.type, declared: catalog.type(named: row.type), share: row.share, in: zone.access)
        return sifted.map { row.with(bytes: $0.wire) } ?? row
    }

    /// A zone that nobody shares with the caller does not exist for them. One with a large change under way is refused
    /// as busy, for which the gateway waits.
    package func zone(_ requested: ZoneID) throws -> Zone {
        let zone = try possiblyBusyZone(requested)
        try zone.requireSettled()
        return zone
    }

    package func allZones() throws -> [Zone] {
        let zones = try possiblyBusyZones()
        for zone in zones { try zone.requireSettled() }
        return zones
    }

    /// For a caller who will not look at the records.
    package func possiblyBusyZone(_ requested: ZoneID) throws -> Zone {
        let id = try requested.resolved(for: caller)
        let zone = memo?.zone?.id == id ? memo?.zone : try connection.zones.find(id, tenant: catalog.id)
        memo?.zone = zone
        if let visible = try zone.flatMap(withAccess) { return visible }
        if id.isDefault, caller.scope == .private { try requireResetFinished() }
        throw VirgaError.zoneNotFound
    }

    package func possiblyBusyZones() throws -> [Zone] {
        guard caller.scope == .shared else {
            let owner = try ZoneID.callersDefault.resolved(for: caller).owner
            let zones = try connection.zones.all(ownedBy: owner, tenant: catalog.id)
            if !zones.contains(where: \.id.isDefault) { try requireResetFinished() }
            return zones
        }
        return try connection.shareAccess.zones(sharedWith: caller.signedInUser(), tenant: catalog.id).compactMap {
            try connection.zones.find($0).flatMap(withAccess)
        }
    }

    /// After a reset, a job of the public zone makes the users' default zones again.
    private func requireResetFinished() throws {
        try connection.zones.find(.publicDefault, tenant: catalog.id)?.requireSettled()
    }

    private func withAccess(_ zone: Zone) throws -> Zone? {
        guard caller.scope == .shared else { return zone }
        let shares = try caller.user.map { try connection.shareAccess.shares(acceptedBy: $0, in: zone.key) } ?? [:]
        guard let access = ZoneAccess(acceptedShares: shares) else { return nil }
        var zone = zone
        zone.access = access
        return zone
    }
}
