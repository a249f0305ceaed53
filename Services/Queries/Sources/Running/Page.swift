import VirgaBasics
import VirgaDomain
import VirgaRecordStore

/// The first records in the result order among those seen so far, and one more to show whether the results go on.
struct Page {
    /// One record on the page, and its place in the order.
    struct Entry {
        /// The record's place in the result order, then its zone's ID.
        let key: Bytes
        let row: RecordRow
        let zone: Int
    }

    private(set) var entries: [Entry] = []
    private var capacity: Int
    private(set) var bytes = 0

    init(limit: Int) {
        capacity = limit + 1
        entries.reserveCapacity(capacity + 1)
    }

    /// Once the page is full, only a record that comes before this key can get in.
    var threshold: Bytes? { entries.count == capacity ? entries.last?.key : nil }
    var results: ArraySlice<Entry> { entries.prefix(capacity - 1) }

    /// Adds a record that is known to come after all the others, in the first zone. Returns whether there is room left.
    mutating func append(_ row: RecordRow) -> Bool {
        if bytes > Limits.pageBytes { capacity = entries.count + 1 }
        entries.append(Entry(key: [], row: row, zone: 0))
        bytes += row.bytes.count
        return entries.count < capacity
    }

    /// A record that is offered twice is kept once.
    mutating func offer(_ entry: Entry) {
        var (low, high) = (entries.last?.key.precedes(entry.key) == false ? 0 : entries.count, entries.count)
        while low < high {
            let middle = (low + high) / 2
            if entries[middle].key.precedes(entry.key) { low = middle + 1 } else { high = middle }
        }
        guard low < capacity, low == entries.count || entries[low].key != entry.key else { return }
        entries.insert(entry, at: low)
        bytes += entry.row.bytes.count
        if entries.count > capacity { bytes -= entries.removeLast().row.bytes.count }
        while bytes > Limits.pageBytes, bytes - entries.suffix(2).map(\.row.bytes.count).reduce(0, +) > Limits.pageBytes
        {
            bytes -= entries.removeLast().row.bytes.count
            capacity = entries.count
        }
    }
}
