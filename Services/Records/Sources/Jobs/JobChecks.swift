import VirgaBasics
import VirgaDomain
import VirgaRecordStore

/// Finds out beforehand whether an unfinished cascade or move would be refused, since a stored job no longer can be.
extension ZoneWriter {
    /// Up to this many `VALIDATE` targets or shares are each followed toward the change. With more, all that it reaches
    /// is listed.
    private static let fewObstacles = 500

    /// Call it when a batch ends. It returns the deletions that cannot stand, by the names that they began with.
    mutating func refusalsOfLongDeletions() throws -> [Text: VirgaError] {
        guard !jobs.longDeletions.isEmpty else { return [:] }
        var (refusals, targets) = ([Int64: VirgaError](), jobs.referenced)
        if jobs.has(.cascade) {
            let doomed = reachOfCascades()
            jobs.doomed = doomed
            let candidates =
                try connection.links.validatedTargets(in: zone.key, limit: Self.fewObstacles)
                ?? Array(doomed.everything().keys)
            for name in candidates {
                if let deletion = try doomed.origin(of: name) { targets.append((name, deletion)) }
            }
            for share in zone.access.writableShares {
                guard let root = try root(of: share), let deletion = try doomed.origin(of: root) else { continue }
                refusals[deletion] = .rootOfShare
            }
        }
        for (name, deletion) in targets where refusals[deletion] == nil && jobs.longDeletions[deletion] != nil {
            // A later operation may have created the record again.
            guard try isKept(name, from: nil),
                try jobs.doomed?.origin(of: name) != nil || connection.records.find(name, in: zone.key) == nil
            else { continue }
            refusals[deletion] = ValidatedReferences.refusal(dangling: name, isDeletion: true)
        }
        var byName: [Text: VirgaError] = [:]
        for (deletion, name) in jobs.longDeletions { byName[name] = refusals[deletion] }
        return byName
    }

    /// Whether a record that outlasts the cascades holds the link.
    func hasSurvivingSource(of link: Link, besides doomed: Reach<Int64>) throws -> Bool {
        // The first mostly settles it, and there may be too many to list.
        guard let first = try connection.links.describeSources(of: link, in: zone.key, limit: 1).first else {
            return false
        }
        guard try doomed.origin(of: first.name) != nil else { return true }
        return try jobs.budget.listing { try connection.links.describeSources(of: link, in: zone.key, limit: $0) }
            .contains { try doomed.origin(of: $0.name) == nil }
    }

    /// A cascade that goes on after this save would take the record, or what it depends on.
    func requireClearOfCascades(_ record: Record) throws {
        guard jobs.has(.cascade) else { return }
        let doomed = reachOfCascades()
        for name in [record.name] + record.links.map(\.target) where try doomed.origin(of: name) != nil {
            throw VirgaError.followsLargeChange
        }
    }

    /// Shares do not nest, so no record below this one may be the root of another.
    func requireNoRoot(below name: Text, besides own: Text) throws {
        var shares = Set(try connection.shares.names(in: zone.key, limit: Self.fewObstacles + 1))
        var seen = Set<Text>()
        let below = reach(from: [name: true], along: .parent, access: .wholeZone) { seen.insert($0) }
        if shares.count > Self.fewObstacles {
            _ = try below.everything()
            shares = seen
        }
        for share in shares where share != own {
            guard let root = try root(of: share), root != name, try below.origin(of: root) != nil else { continue }
            throw VirgaError.alreadyShared
        }
    }

    /// A record for a check that follows links, of which a request may read only so many.
    func readForCheck(_ name: Text) throws -> DecodedRow? {
        guard jobs.budget.mayRead else { throw VirgaError.tooManyToCheck }
        let row = try connection.records.find(name, in: zone.key)
        jobs.budget.noteRead(ofBytes: row?.bytes.count ?? 0)
        return try row.map(DecodedRow.init)
    }

    private func root(of share: Text) throws -> Text? {
        try connection.records.find(share, in: zone.key)?.decoded().sharing?.root
    }

    private func reachOfCascades() -> Reach<Int64> {
        let seeds = jobs.list.filter { $0.kind == .cascade }.map { ($0.name, $0.deletion) }
        return reach(from: Dictionary(seeds) { first, _ in first }, along: .deleteSelf, access: zone.access) { _ in }
    }

    /// It stops at the records that `access` may not write. `noteShare` is told the share of each record that it lists.
    private func reach<Origin>(
        from seeds: [Text: Origin], along kind: LinkKind, access: ZoneAccess, noteShare: @escaping (Text) -> Void
    ) -> Reach<Origin> {
        let writer = self
        return Reach(
            from: seeds,
            targets: { name in
                guard writer.jobs.budget.mayRead else { return nil }
                guard let found = try writer.readForCheck(name), access.allowsWrites(under: found.row.share) else {
                    return []
                }
                return found.record.links.filter { $0.kind == kind }.map(\.target)
            },
            sources: { name in
                let sources = try writer.jobs.budget.listing {
                    try writer.connection.links.describeSources(
                        of: Link(target: name, kind: kind), in: writer.zone.key, limit: $0)
                }
                for source in sources { if let share = source.share { noteShare(share) } }
                return sources.filter { access.allowsWrites(under: $0.share) }.map(\.name)
            })
    }
}
