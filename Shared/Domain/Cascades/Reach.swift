import VirgaBasics

/// Says which records a cascade or a move will reach, without carrying it out.
///
/// It first follows one record's links toward the seeds, which is short however many records hang from those. When that
/// has become too long, it lists everything that hangs from the seeds, which is short however many records are asked about.
package final class Reach<Origin> {
    /// The names that the record links to, or `nil` if no more records may be read.
    package typealias Targets = (Text) throws -> [Text]?
    /// The records that link to the name. It throws once there have been too many.
    package typealias Sources = (Text) throws -> [Text]

    private let targets: Targets
    private let sources: Sources
    private var reached: [Text: Origin]
    private var spared = Set<Text>()
    private var isListed = false

    /// Each seed has an origin, which it passes on to the records that it reaches.
    package init(from seeds: [Text: Origin], targets: @escaping Targets, sources: @escaping Sources) {
        (reached, self.targets, self.sources) = (seeds, targets, sources)
    }

    /// `nil` for a record that is not reached.
    package func origin(of name: Text) throws -> Origin? {
        guard !isListed, reached[name] == nil else { return reached[name] }
        var (seen, waiting) = (Set([name]), [name])
        while let next = waiting.popLast() {
            guard !spared.contains(next) else { continue }
            guard let found = try targets(next) else { return try everything()[name] }
            if let origin = found.lazy.compactMap({ self.reached[$0] }).first {
                reached[name] = origin
                return origin
            }
            for target in found where seen.insert(target).inserted { waiting.append(target) }
        }
        spared.formUnion(seen)
        return nil
    }

    /// The seeds, and every record that they reach.
    package func everything() throws -> [Text: Origin] {
        var waiting = isListed ? [] : Array(reached)
        while let (name, origin) = waiting.popLast() {
            for source in try sources(name) where reached[source] == nil {
                reached[source] = origin
                waiting.append((source, origin))
            }
        }
        isListed = true
        return reached
    }
}

extension VirgaError {
    package static let tooManyToCheck = VirgaError(
        kind: .limitExceeded,
        "Checking this deletion or move would read more than the limit of \(Limits.checkedRecords) records; make it in parts"
    )
    package static let followsLargeChange = VirgaError(
        kind: .limitExceeded,
        "This save depends on a deletion earlier in its batch that is too large to finish first; send it afterwards")
}
