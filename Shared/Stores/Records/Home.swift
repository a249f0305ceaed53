import VirgaBasics
import VirgaDomain
import VirgaSQL

/// What a row of users' data is kept by: one user of a tenant, or the tenant's public database.
///
/// The home leads every key, so an ordinary request reads and writes rows that lie together, and a database that
/// spreads its rows over machines can spread them by this one column. The public home also has the tenant's directory:
/// the rows that are found by something other than their owner, such as an address or a link.
package struct Home: Hashable, Sendable, SQLBindable {
    /// The tenant's ID in the upper half, so that a tenant's homes are one range. In the lower half is a hash of the
    /// owner's record name, or 0 for the public home.
    let number: Int64

    /// It needs no lookup. Two users with one hash share a home and nothing else, as every key goes on to name its zone
    /// or its user. The hash, 32-bit FNV-1a, is part of the stored format.
    package init(of owner: Text, tenant: Int64) {
        guard owner != ZoneID.publicOwner else {
            self = .public(of: tenant)
            return
        }
        let hash = owner.utf8.reduce(0x811C_9DC5 as UInt32) { ($0 ^ UInt32($1)) &* 0x0100_0193 }
        number = tenant << 32 | Int64(max(hash, 1))
    }

    init(number: Int64) { self.number = number }

    /// It is the first of the tenant's homes.
    package static func `public`(of tenant: Int64) -> Home { Home(number: tenant << 32) }

    static func last(of tenant: Int64) -> Home { Home(number: tenant << 32 | 0xFFFF_FFFF) }

    /// Where a write to this home puts a row that is the user's own: here if this is the public home, which the write
    /// then need not leave, and otherwise in theirs. Whoever reads such rows looks in both.
    func home(forRowOf user: Text) -> Home { self == .public(of: tenant) ? self : Home(of: user, tenant: tenant) }

    /// The other of the two.
    func otherHome(forRowsOf user: Text) -> Home {
        self == .public(of: tenant) ? Home(of: user, tenant: tenant) : .public(of: tenant)
    }

    package var tenant: Int64 { number >> 32 }
    package var sqlValue: SQLValue { .integer(number) }
}

extension Home: ShardKey {
    package var shardValue: Int64 { number }
    package static var visit: SQL { "SELECT 1 FROM homes WHERE home = $1" }
}

/// Where a zone's rows are: its owner's home, and the `id` of its row there.
package struct ZoneKey: Hashable, Sendable {
    package let home: Home
    package let id: Int64

    package init(home: Home, id: Int64) { (self.home, self.id) = (home, id) }

    /// It sorts before every zone of the tenant, and after those of earlier tenants.
    package static func start(of tenant: Int64) -> ZoneKey { ZoneKey(home: .public(of: tenant), id: -1) }
}

extension SQLRow {
    func home(_ column: Int32) -> Home { Home(number: integer(column)) }

    /// From this column, which is a home, and the next.
    func zoneKey(_ column: Int32) -> ZoneKey { ZoneKey(home: home(column), id: integer(column + 1)) }
}
