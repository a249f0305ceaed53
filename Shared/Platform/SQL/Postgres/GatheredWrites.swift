/// The `RowWrite`s that a transaction has yet to send, and the savepoints that it has yet to need.
///
/// Work whose writes are all still here is undone by dropping them. So it takes a savepoint, and with that a
/// transaction ID, only if one of its writes has to be sent before it ends.
struct GatheredWrites {
    struct Entry {
        let write: RowWrite
        let values: [SQLValue]
        let shard: (any ShardKey)?
    }

    /// Rows for one statement.
    final class Run {
        let write: RowWrite
        fileprivate(set) var entries: [Entry] = []

        fileprivate init(_ write: RowWrite) { self.write = write }
    }

    enum Command {
        case run(Run)
        case savepoint
    }

    /// The start of some work that may be undone.
    struct Mark {
        fileprivate var position: Int
        fileprivate let takesSavepoint: Bool
        /// Whether the server has seen something of that work that would have to be undone.
        fileprivate(set) var isPassed = false
    }

    /// What the statement does that the writes must precede.
    enum Sequel {
        case read, lock, write
    }

    private var entries: [Entry] = []
    private var marks: [Mark] = []
    private var bytes = 0

    var isFull: Bool { entries.count >= 4096 || bytes >= 4 << 20 }

    mutating func add(_ entry: Entry) {
        entries.append(entry)
        for value in entry.values { bytes += value.byteCount ?? 0 }
    }

    mutating func mark(takingSavepoint: Bool) {
        marks.append(Mark(position: entries.count, takesSavepoint: takingSavepoint))
    }

    /// Ends the latest mark's work, and returns whether it was passed.
    mutating func keep() -> Bool { marks.removeLast().isPassed }

    /// Ends the latest mark's work and drops its writes.
    mutating func drop() -> (isPassed: Bool, hadWrites: Bool) {
        let mark = marks.removeLast()
        let dropped = entries.count - mark.position
        entries.removeLast(dropped)
        return (mark.isPassed, mark.isPassed || dropped > 0)
    }

    /// Gives up all that must be sent before a statement.
    mutating func take(before sequel: Sequel) -> [Command] {
        guard !entries.isEmpty || !marks.isEmpty else { return [] }
        var (commands, start) = ([Command](), 0)
        for index in marks.indices {
            let mark = marks[index]
            marks[index].position = 0
            let isNeeded = mark.position < entries.count || sequel == .write || (sequel == .lock && mark.takesSavepoint)
            guard !mark.isPassed, isNeeded else { continue }
            marks[index].isPassed = true
            guard mark.takesSavepoint else { continue }
            commands += Self.runs(of: entries[start..<mark.position]).map(Command.run) + [.savepoint]
            start = mark.position
        }
        commands += Self.runs(of: entries[start...]).map(Command.run)
        (entries, bytes) = ([], 0)
        return commands
    }

    /// As few statements as have the effect of these writes in their order.
    static func runs(of entries: ArraySlice<Entry>) -> [Run] {
        var (finished, tables) = ([Run](), [TableRuns]())
        for entry in entries {
            let known = tables.first { $0.name == entry.write.table }
            let table = known ?? TableRuns(of: entry.write)
            if known == nil { tables.append(table) }
            while !table.add(entry) { finished += table.takeRuns() }
        }
        return finished + tables.sorted { $0.rank < $1.rank }.flatMap { $0.takeRuns() }
    }

    /// Writes to one table, no two of them to the same row.
    private final class TableRuns {
        let name: String
        let rank: Int
        private let isLog: Bool
        private var runs: [Run] = []
        private var places: [ArraySlice<SQLValue>: (run: Run, index: Int)] = [:]

        init(of write: RowWrite) {
            (name, isLog) = (write.table, write.keyCount == 0)
            rank = write.goesLast ? 2 : write.keyCount == 0 ? 1 : 0
        }

        /// Returns false if the write must follow one that is here.
        func add(_ entry: Entry) -> Bool {
            let (write, key) = (entry.write, entry.values.prefix(entry.write.keyCount))
            if !isLog, let place = places[key] {
                guard place.run.write === write,
                    let merged = write.merge?(place.run.entries[place.index].values, entry.values)
                else { return false }
                place.run.entries[place.index] = Entry(write: write, values: merged, shard: entry.shard)
                return true
            }
            let run = runs.first { $0.write === write } ?? Run(write)
            if run.entries.isEmpty { runs.append(run) }
            if !isLog { places[key] = (run, run.entries.count) }
            run.entries.append(entry)
            return true
        }

        func takeRuns() -> [Run] {
            places = [:]
            return exchange(&runs, with: []).sorted { $0.write.action < $1.write.action }
        }
    }
}
