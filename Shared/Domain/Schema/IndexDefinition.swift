/// An index on one record type. Its entries are ordered by the parts, then by creation time and name.
package struct IndexDefinition: Sendable, Hashable, CustomStringConvertible {
    package var parts: [IndexPart]

    package init(parts: [IndexPart]) { self.parts = parts }

    /// The index that every type has.
    package static let creationOrder = IndexDefinition(parts: [])

    package var holdsWords: Bool { parts.contains { $0.kind == .words } }

    /// The parts, followed by the tie-breakers that they do not already hold.
    ///
    /// Those go in the last part's direction, as a query's do, so an index spelt like a sort gives its whole order.
    package var keyParts: [IndexPart] {
        let tieBreakers = SortKey.tieBreakers.filter { field in !parts.contains { $0.field == field } }
        return parts + tieBreakers.map { IndexPart(field: $0, isDescending: parts.last?.isDescending ?? false) }
    }

    /// As a `.ckdb` file spells it, such as `genre, rating DESC`.
    package var description: String {
        guard !parts.isEmpty else { return SystemField.createTime.rawValue }
        return parts.map { part in
            let field = part.field == "WORDS" ? #""WORDS""# : part.field
            return (part.kind == .words ? "WORDS " : "") + field + (part.isDescending ? " DESC" : "")
        }.joined(separator: ", ")
    }
}

/// One field of an index.
package struct IndexPart: Sendable, Hashable {
    package var field: String
    package var kind: IndexPartKind
    package var isDescending: Bool

    package init(field: String, kind: IndexPartKind = .value, isDescending: Bool = false) {
        self.field = field
        self.kind = kind
        self.isDescending = isDescending
    }

    /// The part that indexes a field's values.
    package init(_ field: FieldDefinition, isDescending: Bool = false) {
        let kind: IndexPartKind = field.kind == .location ? .place : field.isList ? .members : .value
        self.init(field: field.name, kind: kind, isDescending: isDescending)
    }
}

/// How a field becomes entries in an index.
package enum IndexPartKind: Sendable {
    case value
    /// An entry for each element of a list.
    case members
    /// An entry for each word of a text.
    case words
    /// An entry for each location, along a space-filling curve.
    case place
}

extension RecordType {
    /// The indexes that the type itself asks for, with those that are made on demand.
    package var indexes: [IndexDefinition] {
        var indexes = [IndexDefinition.creationOrder]
        for field in fields where field.isIndexable && field.name != SystemField.createTime.rawValue {
            // Records are stored by name, so only sorting by it needs an index.
            let filters = field.isQueryable && field.name != SystemField.recordID.rawValue
            if filters || field.isSortable || field.isUnique {
                indexes.append(IndexDefinition(parts: [IndexPart(field)]))
            }
            if field.isSearchable, !field.isLearnt {
                indexes.append(IndexDefinition(parts: [IndexPart(field: field.name, kind: .words)]))
            }
        }
        for index in extraIndexes + indexesForRules where !indexes.contains(index) { indexes.append(index) }
        return indexes
    }

    /// Why the type cannot have this index, if it cannot.
    package func problem(with index: IndexDefinition) -> String? {
        guard (1...Limits.partsPerIndex).contains(index.parts.count) else {
            return "an index has 1 to \(Limits.partsPerIndex) fields"
        }
        guard Set(index.parts.map(\.field)).count == index.parts.count else { return "an index names each field once" }
        guard index.parts.count(where: { $0.kind != .value }) <= 1 else {
            return "an index holds at most one list, location or WORDS field"
        }
        for part in index.parts {
            guard let field = field(part.field) else { return "\(name) has no field '\(part.field)'" }
            guard field.isIndexable, part.kind == .words ? field.kind == .string : part.kind == IndexPart(field).kind
            else { return "'\(part.field)' is of type \(field.typeName), which this index cannot hold" }
        }
        return nil
    }
}
