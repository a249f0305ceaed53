import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire
import VirgaWords

/// An import or a deployment, made or only tried.
struct SchemaChange: Sendable {
    let tenant: Tenant
    let old: Schema
    let new: Schema
    let difference: SchemaDifference

    /// The new rules of one type, which its stored records may fail.
    private struct NewRules: Sendable {
        let type: RecordType
        let checks: [Rule]
        let sets: [UniqueSet]
        /// The type's creation index.
        let index: Int64
        let start: EntryPlace
    }

    /// Which checks one record fails, and a hash of its values for each set, which is far smaller than they are.
    private typealias Finding = (zone: Int64, fails: [Bool], hashes: [Int?])

    /// The difference, with how many stored records fail each new rule. It reads them all, a page at a time.
    @EventLoop func report(by readers: SQLReaders) async throws -> SchemaDifference {
        var report = difference
        for rules in try await readers.read(newRules) {
            var counts = [Int64](repeating: 0, count: rules.checks.count + rules.sets.count)
            var seen: (zone: Int64, hashes: [Set<Int>]) = (0, [])
            var place: EntryPlace? = rules.start
            while let start = place {
                let page = try await readers.read { try examine(rules, from: start, in: $0) }
                for finding in page.findings {
                    if seen.zone != finding.zone { seen = (finding.zone, rules.sets.map { _ in [] }) }
                    for (index, fails) in finding.fails.enumerated() where fails { counts[index] += 1 }
                    for (index, hash) in finding.hashes.enumerated() {
                        if let hash, !seen.hashes[index].insert(hash).inserted {
                            counts[rules.checks.count + index] += 1
                        }
                    }
                }
                place = page.next
            }
            for (rule, count) in zip(rules.checks + rules.sets.map(\.rule), counts) where count > 0 {
                report.breaches.append(RuleBreach(type: rules.type.name, rule: rule, records: count))
            }
        }
        return report
    }

    private func newRules(in connection: SQLConnection) throws -> [NewRules] {
        let catalog = try Catalog.load(tenant, in: connection)
        return new.types.compactMap { type in
            let before = old[type: type.name]
            let checks = type.rules.filter { $0.constrainsValues && before?.rules.contains($0) != true }
            // One that is in force has been proved.
            let sets = type.uniqueSets.filter { catalog.type(named: type.name)?.uniqueSets.contains($0) != true }
            guard !checks.isEmpty || !sets.isEmpty,
                let all = catalog.indexes(of: type.name).first(where: { $0.definition == .creationOrder })
            else { return nil }
            return NewRules(type: type, checks: checks, sets: sets, index: all.id, start: .start(of: catalog.id))
        }
    }

    private func examine(_ rules: NewRules, from start: EntryPlace, in connection: SQLConnection) throws
        -> (findings: [Finding], next: EntryPlace?)
    {
        let caller = Caller(tenant: tenant, scope: .public, user: nil, device: nil, requestID: "")
        let access = RecordAccess(caller: caller, now: Clock.now, words: Words()) { [] }
        let page = try RecordPage(of: rules.index, from: start, within: WorkBudget(WorkBudget.ofSlice), in: connection)
        let findings = try page.records.map { record, zone -> Finding in
            let fails = try rules.checks.map {
                try $0.breach(by: record, of: rules.type, in: .publicDefault, access: access) != nil
            }
            return (zone, fails, rules.sets.map { $0.keys(of: record)?.hashValue })
        }
        return (findings, page.next)
    }
}
