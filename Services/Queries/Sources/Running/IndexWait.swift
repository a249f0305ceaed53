import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Thrown by a query that is too costly only because its indexes are not up to date. It should run again when they are.
struct IndexWait: Error {
    /// The indexes of learnt fields that it needs, if any.
    let request: RequestIndexesRequest
    /// The newest change in each line of the backlog that it would have to read.
    var backlog: [(line: IndexBacklogTable.Line, last: Int64)] = []

    func isOver(in connection: SQLConnection) throws -> Bool {
        let catalog = try Catalog.load(request.tenant, in: connection)
        guard let type = catalog.type(named: request.type) else { return true }
        let fields = Set(request.definitions.flatMap(\.parts).map(\.field))
        return try catalog.indexesAwaited(of: type, on: fields).isEmpty
            && backlog.allSatisfy {
                try connection.indexBacklog.heads(of: $0.line, limit: 1).first?.id ?? .max > $0.last
            }
    }
}

extension PreparedQuery {
    /// The indexes that the query's learnt fields will have once they are asked for and built.
    var awaitedIndexes: [IndexDefinition] {
        let filtered = narrowedCondition.allFilters.filter { !$0.comparator.isWordSearch }.map(\.field)
        return view.catalog.indexesAwaited(of: type, on: Set(filtered + query.sorts.map(\.field)))
    }

    func wait(for indexes: [IndexDefinition]) -> IndexWait {
        IndexWait(request: RequestIndexesRequest(tenant: view.caller.tenant, type: type.name, definitions: indexes))
    }

    /// `nil` unless the backlog is long enough to be what used up the budget.
    func waitForBacklog(over budget: Budget) throws -> IndexWait? {
        guard plans.contains(where: \.mayLag) else { return nil }
        var (wait, count, bytes) = (self.wait(for: []), 0, 0)
        for zone in zones {
            let line = IndexBacklogTable.Line(zone: zone.key, type: type.name)
            let heads = try view.connection.indexBacklog.heads(of: line)
            guard let last = heads.last else { continue }
            wait.backlog.append((line, last.id))
            (count, bytes) = (count + heads.count, heads.reduce(bytes) { $0 + $1.size })
        }
        return count > budget.rows / 100 || bytes > 1 << 20 ? wait : nil
    }

    /// The records whose entries the plan cannot rely on, because they are in the backlog.
    func laggingRecords(of plan: Plan, in zone: Zone) throws -> Set<Int64> {
        guard plan.mayLag else { return [] }
        let line = IndexBacklogTable.Line(zone: zone.key, type: type.name)
        return Set(try view.connection.indexBacklog.heads(of: line).map(\.record))
    }

    func visit(_ records: Set<Int64>, in zone: Zone, meter: Meter, _ visit: (RecordRow) throws -> Void) throws {
        // Reading some would be wasted.
        guard records.isEmpty || records.count <= meter.allowance else { throw Budget.Exhausted() }
        for id in records {
            let row = try view.connection.records.find(id: id, in: zone.key.home)
            try meter.chargeForRow(bytes: row?.bytes.count ?? 0)
            if let row { try visit(row) }
        }
    }
}
