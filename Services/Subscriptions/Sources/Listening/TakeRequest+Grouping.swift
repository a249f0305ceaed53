import VirgaBasics
import VirgaSQL
import VirgaWire

extension TakeRequest {
    /// On PostgreSQL, the listeners that one change wakes share a transaction and its commit.
    static let grouping = Grouping<TakeRequest>(owner: { _ in "" }, rows: { _ in 1 }, readAhead: { _, _ in })

    /// A device's calls take turns in any case, at its row.
    var lane: String { Hex.encode(token) }
}
