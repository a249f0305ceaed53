/// Whose share of a store's writer or readers some work counts against, which is usually a tenant's.
package struct Turn: Hashable, Sendable {
    /// For work that is nobody's in particular.
    package static let common = Turn("")

    /// Two parties with one hash would only share their turns.
    private let party: Int

    package init(_ party: some Hashable) { self.party = party.hashValue }
}
