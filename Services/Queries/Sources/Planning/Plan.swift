import VirgaBasics
import VirgaDomain
import VirgaRecordStore

/// One range of one index, read in each zone.
struct Scan {
    var index: StoredIndex
    /// The values of the index's first parts.
    var prefix = Bytes()
    /// What may follow the prefix: from `lower` up to but not including `upper`.
    var lower = Bytes()
    var upper: Bytes = [0xFF]
    var isBackward = false
    /// How many of the result order's keys the entries come sorted by.
    var orderedKeys = 0
    /// What follows the prefix is exactly the record's place in the result order.
    var isOrdered = false

    /// The whole keys that bound it in one zone.
    func bounds(in zone: Zone) -> (lower: Bytes, upper: Bytes) {
        let start = index.keyPrefix(inZone: zone.key.id) + prefix
        return (start + lower, start + upper)
    }
}

/// A way to reach every record that might match. The same record may be reached twice.
struct Plan {
    var scans: [Scan] = []
    /// Records to fetch by name.
    var names: [Text] = []
    /// How many filters narrow it. With none, it reads every record of the type.
    var narrowing = 0
    /// Every record that it reaches matches.
    var isExact = false

    var isOrdered: Bool { scans.allSatisfy(\.isOrdered) }
    /// Whether some records' entries may be missing or outdated.
    var mayLag: Bool { scans.contains(where: \.index.mayLag) }
    /// Whether it can stop before its end once a page is full.
    var canStopEarly: Bool { scans.allSatisfy { $0.orderedKeys > 0 } }

    var indexNames: [String] {
        var names = self.names.isEmpty ? [] : [SystemField.recordID.rawValue]
        for name in scans.map(\.index.definition.description) where !names.contains(name) { names.append(name) }
        return names
    }

    /// A guess, for when counting would cost too much: order first, then the more filters the better.
    func isLikelyBetter(than other: Plan) -> Bool { merit > other.merit }

    private var merit: (Int, Int, Int, Int) { (isOrdered ? 1 : 0, narrowing, canStopEarly ? 1 : 0, -scans.count) }
}
