import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Takes from restored data the access that the replaced data no longer gave. It grants nothing that the backup lacks,
/// except that each account gets its later password and address. The later audit log comes along.
struct Revocations {
    let restored: SQLConnection
    let later: SQLConnection

    /// Returns a line for each kind of thing that it changed.
    func carryOver() throws -> [String] {
        let tenants = try restored.tenants.all().map(\.id)
        func total(_ carry: (Int64) throws -> Int) rethrows -> Int { try tenants.map(carry).reduce(0, +) }
        // First, so that a share is handed over again before its first owner's account is deleted again.
        let shares = try total(carryShares)
        let accounts = try tenants.map(carryAccounts)
        try carryAuditLog()
        let counts = [
            ("API tokens revoked", try total(carryAPITokens)), ("Server keys revoked", try total(carryServerKeys)),
            ("Providers removed", try total(carryProviders)), ("Roles removed", try total(carryRoles)),
            ("Accounts deleted", accounts.map(\.deleted).reduce(0, +)),
            ("Passwords or addresses brought up to date", accounts.map(\.changed).reduce(0, +)),
            ("Shares narrowed", shares), ("Users banned", try total(carryBans)),
            ("Administrators revoked", try carryAdministrators()),
        ]
        return counts.filter { $0.1 > 0 }.map { "\($0.0): \($0.1)" }
    }

    /// For sessions that are otherwise kept. Returns those that the replaced data had ended, or had forgotten.
    func endedSessions(now: Int64) throws -> [SessionKey] {
        try restored.sessions.ending(before: .max).filter { try !later.sessions.isOpen($0, at: now) }
    }

    private func carryAuditLog() throws {
        try later.auditLog.scan { entry in
            try restored.auditLog.put(entry)
            return true
        }
    }

    private func carryBans(of tenant: Int64) throws -> Int {
        let new = try later.bans.all(in: tenant).filter { try restored.bans.find($0.user, tenant: tenant) == nil }
        for (user, ban) in new { try restored.bans.set(ban, of: user, tenant: tenant) }
        return new.count
    }

    private func carryAdministrators() throws -> Int {
        let known = Dictionary(try later.administrators.all().map { ($0.id, $0) }) { first, _ in first }
        var count = 0
        for old in try restored.administrators.all() where old.revokedAt == nil {
            if let new = known[old.id], new.revokedAt == nil { continue }
            try restored.administrators.revoke(old.name, at: known[old.id]?.revokedAt ?? Clock.now)
            count += 1
        }
        return count
    }

    private func carryAPITokens(of tenant: Int64) throws -> Int {
        try revoke {
            try $0.apiTokens.all(of: tenant).map { Text($0.token) }
        } with: {
            try restored.apiTokens.remove($0, tenant: tenant)
        }
    }

    private func carryServerKeys(of tenant: Int64) throws -> Int {
        try revoke {
            try $0.serverKeys.all(of: tenant).map { Text($0.id) }
        } with: {
            try restored.serverKeys.remove($0, tenant: tenant)
        }
    }

    private func carryProviders(of tenant: Int64) throws -> Int {
        try revoke {
            try $0.providers.all(of: tenant).map(\.name)
        } with: {
            try restored.providers.remove($0, tenant: tenant)
        }
    }

    private func carryRoles(of tenant: Int64) throws -> Int {
        try revoke {
            try $0.roles.all(in: tenant)
        } with: {
            try restored.roles.take($0.role, from: $0.user, tenant: tenant)
        }
    }

    /// Removes whatever `list` finds in the restored data and not in the later, and returns how much that was.
    private func revoke<Access: Hashable>(
        _ list: (SQLConnection) throws -> [Access], with remove: (Access) throws -> Void
    ) throws -> Int {
        let gone = Set(try list(restored)).subtracting(try list(later))
        for access in gone { try remove(access) }
        return gone.count
    }

    private func carryAccounts(of tenant: Int64) throws -> (deleted: Int, changed: Int) {
        var (deleted, changed) = ([UserRow](), [UserRow]())
        try restored.users.visitAll(in: tenant) { old in
            guard let new = try later.users.find(old.name, tenant: tenant) else { return deleted.append(old) }
            if (new.email, new.passwordHash, new.isDiscoverable) != (old.email, old.passwordHash, old.isDiscoverable) {
                changed.append(new)
            }
        }
        // All first, since an address may have passed from one to another.
        for user in deleted + changed { try restored.users.setEmail(nil, of: user.name, tenant: tenant) }
        for user in changed {
            try restored.users.setEmail(user.email, of: user.name, tenant: tenant)
            try restored.users.setPasswordHash(user.passwordHash, of: user.name, tenant: tenant)
            try restored.users.setDiscoverable(user.isDiscoverable, of: user.name, tenant: tenant)
        }
        for user in deleted {
            try restored.users.setPasswordHash(nil, of: user.name, tenant: tenant)
            try restored.identities.removeAll(of: user.name, tenant: tenant)
            try restored.pendingRemovals.add(.account(user.name), tenant: tenant)
        }
        return (deleted.count, changed.count)
    }

    private func carryShares(of tenant: Int64) throws -> Int {
        func record(of share: ShareKey, in store: SQLConnection) throws -> Record? {
            // A deleted zone's records and shares outlast it for a while.
            guard try store.shares.contains(share), try store.zones.find(share.zone) != nil else { return nil }
            var record = try store.records.find(share.name, in: share.zone)?.decoded()
            record?.fields = []
            return record
        }
        // A share that was handed over is in another zone, and is known by its participants' random IDs.
        var arrivals: [Text: ShareKey] = [:]
        for share in try later.shares.all(in: tenant) where try !restored.shares.contains(share) {
            for participant in try record(of: share, in: later)?.sharing?.participants ?? [] {
                arrivals[participant.id] = share
            }
        }
        var count = 0
        for share in try restored.shares.all(in: tenant) {
            guard let old = try record(of: share, in: restored), let sharing = old.sharing else { continue }
            let moved = sharing.participants.compactMap { arrivals[$0.id] }.first { $0.name == share.name }
            let new = try record(of: share, in: later) ?? moved.flatMap { try record(of: $0, in: later) }
            let hasNewLinkOrOwner = new.map {
                $0.shortGUID != old.shortGUID || $0.sharing?.owner?.identity.user != sharing.owner?.identity.user
            }
            guard hasNewLinkOrOwner == true || sharing.narrowed(to: new?.sharing) != sharing else { continue }
            try restored.pendingRemovals.add(.participants(of: share, later: new), tenant: tenant)
            count += 1
        }
        return count
    }
}
