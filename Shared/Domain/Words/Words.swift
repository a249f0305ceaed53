import VirgaBasics
import VirgaDomain
import VirgaSystem

/// Splits text into the terms that a search compares, ignoring case and accents.
package struct Words: WordSplitter {
    /// Word indexes store the terms, and are rebuilt when this differs from the name that they were built under.
    /// Raise the first number with any change to the terms that a text has.
    package static let name = "2, ICU \(ICU.shared.version)"

    /// CloudKit's documented list.
    static let common = Set(
        """
        a an and are as at be but by for if in into is it no not of on or such that the their then there these they \
        this to was will with
        """.split(separator: " ").map { Text(String($0)) })

    package init() {}

    /// A process that searches calls this as it starts, so that a missing library stops it then.
    package static func loadLibrary() throws(UsageError) { _ = try ICU.loaded.get() }

    package func terms(in value: FieldValue?) -> Set<Text> {
        var terms = Set<Text>()
        for case .string(let text) in value?.scalars ?? [] {
            Word.forEach(in: text.string) { $0.forEachTerm { terms.insert(Text($0)) } }
        }
        return terms
    }

    package func terms(among wanted: Set<Text>, in value: FieldValue?) -> Set<Text> {
        let sieve = WordSieve(for: wanted)
        var found = Set<Text>()
        for case .string(let text) in value?.scalars ?? [] {
            Word.forEach(in: sieve?.sift(text) ?? text.string) { word in
                word.forEachTerm { if wanted.contains(Text($0)) { found.insert(Text($0)) } }
            }
        }
        return found
    }

    /// Common English words are skipped, unless the search has no others.
    package func terms(searchedFor value: FieldValue?) -> Set<Text> {
        var (telling, skipped) = (Set<Text>(), Set<Text>())
        guard case .string(let text) = value else { return [] }
        Word.forEach(in: text.string) { word in
            for term in word.searchTerms.map({ Text($0) }) {
                if word.isASCII, Self.common.contains(term) { skipped.insert(term) } else { telling.insert(term) }
            }
        }
        return telling.isEmpty ? skipped : telling
    }
}

extension Matcher {
    /// The condition must have been bound to the record type.
    package init(_ condition: Condition) { self.init(condition, splitter: Words()) }
}
