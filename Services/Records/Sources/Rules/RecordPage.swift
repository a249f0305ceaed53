import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Some of an index's records in zones that have not been deleted: zone by zone, and in the index's order within each.
struct RecordPage {
    private(set) var records: [(record: Record, zone: Int64)] = []
    /// `nil` at the end of the index.
    private(set) var next: EntryPlace?

    init(of index: Int64, from start: EntryPlace, within budget: WorkBudget, in connection: SQLConnection) throws {
        let page = try connection.indexEntries.page(of: index, from: start, limit: max(budget.left, 0) / 3 + 1)
        next = page.next
        for entry in page.entries {
            guard !budget.isSpent else {
                next = entry.place
                break
            }
            guard let placed = try connection.records.findPlaced(id: entry.record, in: entry.place.home) else {
                continue
            }
            budget.spend(WorkBudget.cost(ofBytes: placed.row.bytes.count))
            if !placed.isInDeletedZone { records.append((try placed.row.decoded(), entry.zone)) }
        }
    }
}
