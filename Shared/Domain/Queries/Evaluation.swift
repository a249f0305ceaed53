import VirgaBasics

/// A condition made ready to test many records. It decides both queries and subscriptions.
package struct Matcher: Sendable {
    private let filters: [FilterMatcher]
    private let groups: [Matcher]
    private let isDisjunction: Bool
    private let isNegated: Bool

    /// The condition must have been bound to the record type.
    package init(_ condition: Condition, splitter: any WordSplitter) {
        filters = condition.filters.map { FilterMatcher($0, splitter: splitter) }
        groups = condition.groups.map { Matcher($0, splitter: splitter) }
        isDisjunction = condition.isDisjunction
        isNegated = condition.isNegated
    }

    package func matches(_ record: Record, in zone: ZoneID) -> Bool {
        // One true member settles an OR, and one false member an AND.
        let isSettled =
            filters.contains { $0.matches(record, in: zone) == isDisjunction }
            || groups.contains { $0.matches(record, in: zone) == isDisjunction }
        return (isSettled == isDisjunction) != isNegated
    }
}

/// One filter, prepared for testing many records.
private struct FilterMatcher: Sendable {
    let filter: Filter
    let operands: [FieldValue]
    let words: Set<Text>
    let splitter: any WordSplitter

    init(_ filter: Filter, splitter: any WordSplitter) {
        self.filter = filter
        self.splitter = splitter
        operands = filter.value?.scalars ?? []
        words = filter.comparator.isWordSearch ? splitter.terms(searchedFor: filter.value) : []
    }

    /// A record without the field matches no filter on it, the negative ones included.
    func matches(_ record: Record, in zone: ZoneID) -> Bool {
        let comparator = filter.comparator
        if comparator.isWordSearch { return containsWords(record) }
        guard let value = record[field: filter.field] else { return comparator == .isMissing }
        if comparator.testsPresence { return comparator == .isPresent }
        guard comparator == .near || value.isList == comparator.needsListField else { return false }

        func isOperand(_ value: FieldValue) -> Bool { operands.contains { value.equals(operand: $0, in: zone) } }
        func holdsAllOperands() -> Bool {
            let elements = value.scalars
            return operands.allSatisfy { operand in elements.contains { $0.equals(operand: operand, in: zone) } }
        }
        func order(is test: (Int) -> Bool) -> Bool { operands.first.flatMap(value.compare).map(test) ?? false }

        return switch comparator {
        case .equals, .in: isOperand(value)
        case .notEquals, .notIn: !isOperand(value)
        case .lessThan: order { $0 < 0 }
        case .lessThanOrEquals: order { $0 <= 0 }
        case .greaterThan: order { $0 > 0 }
        case .greaterThanOrEquals: order { $0 >= 0 }
        case .beginsWith, .listMemberBeginsWith: value.scalars.contains(where: hasPrefix)
        case .notBeginsWith, .notListMemberBeginsWith: !value.scalars.contains(where: hasPrefix)
        case .listContains, .listContainsAny: value.scalars.contains(where: isOperand)
        case .notListContains, .notListContainsAny: !value.scalars.contains(where: isOperand)
        case .listContainsAll: holdsAllOperands()
        case .notListContainsAll: !holdsAllOperands()
        case .near: value.scalars.contains(where: isNear)
        case .containsAllTokens, .containsAnyTokens, .isMissing, .isPresent: false
        }
    }

    /// A search with no word in it finds nothing.
    private func containsWords(_ record: Record) -> Bool {
        let found = filter.searchedFields.reduce(into: Set<Text>()) {
            $0.formUnion(splitter.terms(among: words, in: record[field: $1]))
        }
        return !found.isEmpty && (filter.comparator == .containsAnyTokens || found.count == words.count)
    }

    private func hasPrefix(_ value: FieldValue) -> Bool {
        guard case .string(let text) = value, case .string(let prefix) = filter.value else { return false }
        return text.hasPrefix(prefix)
    }

    private func isNear(_ value: FieldValue) -> Bool {
        guard case .location(let place) = value, case .location(let centre) = filter.value else { return false }
        return centre.distance(to: place) <= filter.distance ?? 0
    }
}

extension FieldValue {
    /// Negative, zero or positive; `nil` for values that have no order between them.
    package func compare(to other: FieldValue) -> Int? {
        func sign<T: Comparable>(_ left: T, _ right: T) -> Int { left == right ? 0 : left < right ? -1 : 1 }
        switch (self, other) {
        case (.string(let left), .string(let right)): return sign(left, right)
        case (.int64(let left), .int64(let right)), (.timestamp(let left), .timestamp(let right)):
            return sign(left, right)
        case (.double(let left), .double(let right)): return sign(left, right)
        case (.int64(let integer), .double(let double)):
            // Converting the integer could round it, so the double's whole part is converted instead.
            guard let whole = Int64(exactly: double.rounded(.down)) else { return double < 0 ? 1 : -1 }
            return integer == whole ? sign(double.rounded(.down), double) : sign(integer, whole)
        case (.double, .int64): return other.compare(to: self).map(-)
        case (.bytes(let left), .bytes(let right)): return left == right ? 0 : left.precedes(right) ? -1 : 1
        case (.reference(let left), .reference(let right)): return sign(left.name, right.name)
        default: return nil
        }
    }

    /// References are equal by name, and by zone too when the filter names one.
    fileprivate func equals(operand: FieldValue, in zone: ZoneID) -> Bool {
        if case .reference(let stored) = self, case .reference(let wanted) = operand, let wantedZone = wanted.zone {
            return stored.name == wanted.name && (stored.zone ?? zone).name == wantedZone.name
        }
        return compare(to: operand) == 0
    }
}
