import Synchronization
import VirgaRecordStore

/// Gives the tenants that have one kind of background work a slice each in turn, and likewise the zones of each tenant.
final class Rotation: Sendable {
    private struct State {
        var lastTenant: Int64?
        var lastZones: [Int64: ZoneKey] = [:]
    }

    private let state = Mutex(State())

    /// `find` returns some work of the tenant that it is given, or else of the next that has any.
    func next<Work>(tenant: (Work) -> Int64, _ find: (Int64) throws -> Work?) throws -> Work? {
        let last = state.withLock { $0.lastTenant }
        let work = try last.flatMap { try find($0 + 1) } ?? find(0)
        let chosen = work.map(tenant)
        state.withLock { state in
            if chosen == nil { state = State() } else { state.lastTenant = chosen }
        }
        return work
    }

    /// `find` returns the first zone with work after the one that it is given.
    func nextZone(_ find: (ZoneKey) throws -> ZoneKey?) throws -> ZoneKey? {
        guard let first = try next(tenant: { (zone: ZoneKey) in zone.home.tenant }, { try find(.start(of: $0)) }) else {
            return nil
        }
        let tenant = first.home.tenant
        let later = try state.withLock { $0.lastZones[tenant] }.flatMap(find)
        let chosen = later.flatMap { $0.home.tenant == tenant ? $0 : nil } ?? first
        state.withLock { $0.lastZones[tenant] = chosen }
        return chosen
    }
}
