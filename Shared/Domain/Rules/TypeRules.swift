/// What a type's rules ask of the rest of the server.
extension RecordType {
    package var limitsReading: Bool { rules.contains(where: \.limitsReading) }

    /// How long earlier versions are kept, if they are.
    package var historyDays: Int? {
        for case .history(let days) in rules { return days }
        return nil
    }

    package func thumbnailSizes(of name: String) -> [Int] {
        for case .thumbnails(name, let sizes) in rules { return sizes }
        return []
    }

    package var counts: [Count] {
        rules.compactMap { rule in
            guard case .counts(let field, let source, let reference) = rule else { return nil }
            return Count(type: name, field: field, source: source, reference: reference)
        }
    }

    /// Every set of fields that must be unique, a single field too.
    package var uniqueSets: [UniqueSet] {
        var sets: [UniqueSet] = []
        for field in fields where field.isUnique {
            sets.append(UniqueSet(fields: [field], rule: .unique([field.name])))
        }
        for case .unique(let keys) in rules {
            sets.append(UniqueSet(fields: keys.compactMap(fieldMeant), rule: .unique(keys)))
        }
        return sets
    }

    /// The field that a rule means by a key. One of the type's own goes before a system field, such as `parent`.
    package func fieldMeant(by key: String) -> FieldDefinition? {
        field(key) ?? field(SystemField.fieldName(forKey: key))
    }

    /// Those that prove a set unique, and those that find a user's records under a `READ WHEN`.
    var indexesForRules: [IndexDefinition] {
        var indexes = uniqueSets.map(\.index)
        for case .when(.read, let condition) in rules {
            for keys in condition.expression.comparisons.map(\.keys) where keys.contains(where: RuleKey.isUser) {
                indexes += keys.compactMap(fieldMeant).filter { $0.name != SystemField.recordID.rawValue }.map {
                    IndexDefinition(parts: [IndexPart($0)])
                }
            }
        }
        return indexes
    }
}

/// Fields whose values no two records of a type in one zone may share. A record that lacks one of them is exempt.
package struct UniqueSet: Sendable, Equatable {
    package let fields: [FieldDefinition]
    package let rule: Rule

    package var index: IndexDefinition { IndexDefinition(parts: fields.map { IndexPart($0) }) }

    /// The record's values, each as an `OrderedKey`, in which equal values are equal bytes.
    package func keys(of record: Record) -> [[UInt8]]? { Self.keys(of: record, in: fields.map(\.name)) }

    package static func keys(of record: Record, in fields: [String]) -> [[UInt8]]? {
        let values = fields.compactMap { record[field: $0] }.filter { $0.compare(to: $0) == 0 }
        return values.count == fields.count ? values.map(OrderedKey.encode) : nil
    }
}
