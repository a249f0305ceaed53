import VirgaBasics

/// Which indexes can wait: for a first query, or for a moment after a write.
extension Schema {
    /// The indexes of learnt fields that no rule or `INDEX` line needs. Each is made when a query first names its field.
    package func indexesOnDemand(of type: RecordType) -> [IndexDefinition] {
        let learnt = type.fields.filter { $0.isLearnt && $0.isIndexable && ($0.isQueryable || $0.isSortable) }
        guard !learnt.isEmpty else { return [] }
        let counting = types.flatMap(\.counts).filter { $0.source == type.name }.compactMap(type.index(counting:))
        let needed = type.extraIndexes + type.indexesForRules + counting
        return learnt.map { IndexDefinition(parts: [IndexPart($0)]) }.filter { !needed.contains($0) }
    }
}

extension RecordType {
    /// Whether the index's entries may be written after their record, because one record can have very many. Counts are
    /// made from the indexes of references, so those may not.
    package func letsLag(_ index: IndexDefinition) -> Bool {
        index.parts.contains { $0.kind == .words || ($0.kind == .members && field($0.field)?.kind != .reference) }
    }
}

extension IndexKeys {
    /// About how many keys the record has, at a small part of the cost of making them.
    package static func estimatedCount(for record: Record?, parts: [IndexPart]) -> Int {
        guard let record else { return 0 }
        guard let part = parts.first(where: { $0.kind != .value }), let value = record[field: part.field] else {
            return 1
        }
        guard part.kind == .words else { return max(value.scalars.count, 1) }
        return value.scalars.reduce(0) { count, scalar in
            if case .string(let text) = scalar { count + 1 + text.utf8.count / 5 } else { count }
        }
    }

    /// What makes one list of keys into another.
    package static func difference(from old: [Bytes], to new: [Bytes]) -> (removed: [Bytes], added: [Bytes]) {
        guard !old.isEmpty, !new.isEmpty else { return (old, new) }
        guard old != new else { return ([], []) }
        guard old.count > 1 || new.count > 1 else { return (old, new) }
        let kept = Set(old).intersection(new)
        return (old.filter { !kept.contains($0) }, new.filter { !kept.contains($0) })
    }
}
