import VirgaBasics

/// Finds the stored records that would break a new `UNIQUE`. It is given them in the order of the rule's index, where equal
/// values are next to each other, or at least among those that were cut to the same length.
package struct RepeatSearch {
    private var run: (zone: Int64, start: [Bytes], names: [[Bytes]: Text]) = (0, [], [:])
    private var repeats = 0
    private var example = ""

    package init() {}

    package mutating func add(_ name: Text, keys: [Bytes], zone: Int64) {
        let start = keys.map { Bytes($0.prefix(IndexKeys.maximumPartLength)) }
        if run.zone != zone || run.start != start { run = (zone, start, [:]) }
        guard let other = run.names.updateValue(name, forKey: keys), other != name else { return }
        repeats += 1
        if repeats == 1 { example = "records \(other.quoted) and \(name.quoted) have the same value" }
    }

    package func requireNone(breaking set: UniqueSet, of type: String, in environment: Environment) throws(VirgaError) {
        guard repeats > 0 else { return }
        let subject = set.fields.count == 1 ? "\(type).\(set.fields[0].name)" : "These fields of \(type)"
        throw VirgaError(
            .uniqueFieldError,
            "\(subject) cannot be unique in \(environment.rawValue): \(example). "
                + "\(repeats) stored \(repeats == 1 ? "record" : "records") would break \(set.rule)")
    }
}
