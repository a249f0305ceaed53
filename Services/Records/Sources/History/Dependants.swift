import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaWire

extension DatabaseView {
    /// What deleting the named records would take along. It counts hidden ones too, so only an administrator may ask.
    func countDependants(_ request: DependantsRequest) throws -> DependantCounts {
        guard caller.isAdministrator else {
            throw VirgaError(.accessDenied, "Only an administrator can count what a deletion would take")
        }
        try catalog.limits.checkBatchSize(request.names.count, of: "records")
        let zone = try zone(request.zone)
        var (seen, targets) = (Set(request.names), request.names)
        for name in seen { _ = try readableRow(name, in: zone) }
        var (counts, total, isExact) = ([String: Int](), 0, true)
        // A record with many references is met once for each, so the links that are followed have a limit too.
        var links = 5 * Limits.countedDependants
        while isExact, let target = targets.popLast() {
            let sources = try connection.links.describeSources(
                of: Link(target: target, kind: .deleteSelf), in: zone.key, limit: links)
            links -= sources.count
            isExact = links > 0
            for (name, type, _) in sources where seen.insert(name).inserted {
                guard total < Limits.countedDependants else {
                    isExact = false
                    break
                }
                counts[type, default: 0] += 1
                total += 1
                targets.append(name)
            }
        }
        let types = counts.sorted { $0.key < $1.key }.map {
            DependantCount(type: $0.key, count: $0.value, hasHistory: catalog.type(named: $0.key)?.historyDays != nil)
        }
        return DependantCounts(types: types, isExact: isExact)
    }
}
