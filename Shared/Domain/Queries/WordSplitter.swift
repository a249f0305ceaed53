import VirgaBasics

/// Turns text into the terms that a search compares. The one that does needs ICU, which apps must not.
package protocol WordSplitter: Sendable {
    /// Every term by which a string, or a list of strings, is found.
    func terms(in value: FieldValue?) -> Set<Text>

    /// Those of its terms that are `wanted`.
    func terms(among wanted: Set<Text>, in value: FieldValue?) -> Set<Text>

    /// One term for each word of a search.
    func terms(searchedFor value: FieldValue?) -> Set<Text>
}

extension WordSplitter {
    package func terms(among wanted: Set<Text>, in value: FieldValue?) -> Set<Text> {
        wanted.intersection(terms(in: value))
    }
}

extension Condition {
    /// The condition with each search's text replaced by the list of its terms, or refused if they are too many.
    package func withSearchTerms(by splitter: some WordSplitter) throws(VirgaError) -> Condition {
        var split = self
        for (index, filter) in filters.enumerated() where filter.comparator.isWordSearch {
            let terms = splitter.terms(searchedFor: filter.value)
            guard terms.count <= Limits.valuesPerFilter else {
                throw VirgaError(
                    kind: .limitExceeded,
                    "The search has \(terms.count) words, and the limit is \(Limits.valuesPerFilter)")
            }
            split.filters[index].value = .list(ValueList(kind: .string, elements: terms.sorted().map { .string($0) }))
        }
        for index in groups.indices { split.groups[index] = try groups[index].withSearchTerms(by: splitter) }
        return split
    }
}
