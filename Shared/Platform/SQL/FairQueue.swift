/// Work that waits for one worker. The turn that has had least of the worker's time goes next.
///
/// A turn saves up no time while it is idle, and one that has just arrived waits only for the item under way.
struct FairQueue<Item> {
    private struct Line {
        var items: ArraySlice<Item> = []
        var used: Int64 = 0
        var lastCost: Int64 = 0
    }

    private var lines: [Turn: Line] = [:]
    /// What the latest item's turn had used when that item began.
    private var present: Int64 = 0
    private var count = 0

    var isEmpty: Bool { count == 0 }

    /// The item that is due, and what its turn's last one cost.
    var next: (item: Item, turn: Turn, lastCost: Int64)? {
        var due: (key: Turn, value: Line)?
        for line in lines where !line.value.items.isEmpty && line.value.used < due?.value.used ?? .max { due = line }
        guard let due, let item = due.value.items.first else { return nil }
        return (item, due.key, due.value.lastCost)
    }

    mutating func add(_ item: Item, turn: Turn) {
        var line = lines.removeValue(forKey: turn) ?? Line()
        line.used = max(line.used, present)
        line.items.append(item)
        lines[turn] = line
        count += 1
    }

    /// Removes the item that `next` gave.
    mutating func finish(_ turn: Turn, cost: Int64) {
        guard var line = lines.removeValue(forKey: turn) else { return }
        present = line.used
        // A slice would keep the items that it has dropped.
        line.items =
            line.items.startIndex > line.items.count ? Array(line.items.dropFirst())[...] : line.items.dropFirst()
        (line.used, line.lastCost) = (line.used + max(cost, 1), cost)
        count -= 1
        guard count > 0 else { return lines.removeAll(keepingCapacity: true) }
        lines[turn] = line
        if lines.count > 2 * count + 16 { lines = lines.filter { !$1.items.isEmpty || $1.used > present } }
    }
}
