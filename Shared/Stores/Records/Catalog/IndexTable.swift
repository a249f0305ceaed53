import VirgaDomain
import VirgaSQL
import VirgaWire
import VirgaWords

/// Which indexes each tenant has. Whoever adds one or changes its state must restamp the tenant.
///
/// `cursor_home` and `cursor` say how far its building or removal has come. `splitter` names what made a word index's
/// words. `trial` is a random number while a new `UNIQUE` is being proved on the index, and its negative once it has been.
package struct IndexTable {
    package static let definition = TableDefinition(
        "indexes",
        columns: [
            .id, .integer("tenant"), .text("type"), .blob("index_definition"), .integer("state"),
            .text("splitter").optional,
            .integer("cursor_home").optional, .blob("cursor").optional, .integer("trial", default: 0),
        ], key: ["tenant", "id"],
        indexes: [.index("indexes_by_tenant", "tenant"), .index("unsettled_indexes", "id", where: "state <> 1")])

    let connection: SQLConnection

    /// An index that is being built or removed.
    package struct Unsettled: Sendable {
        package let tenant: Int64
        package let id: Int64
        package let type: String
        package let state: IndexState
        /// The first entry that has not been dealt with: of the type's creation index while building, or else its own.
        package let cursor: EntryPlace

        fileprivate init(_ row: SQLRow) {
            (tenant, id, type) = (row.integer(0), row.integer(1), row.string(2))
            state = IndexState(rawValue: row.integer(3)) ?? .building
            cursor = EntryPlace(home: row.isNull(4) ? .public(of: tenant) : row.home(4), key: row.bytes(5))
        }
    }

    /// Those that take writes, by record type.
    func active(in tenant: Int64, of types: [String: RecordType]) throws -> [String: [StoredIndex]] {
        let rows = try connection.all(
            "SELECT id, type, index_definition, state, splitter, trial FROM indexes WHERE tenant = $1 AND state <> $2 ORDER BY id",
            tenant, IndexState.dropped.rawValue
        ) { row in
            var index = StoredIndex(
                id: row.integer(0), definition: try IndexDefinition(wire: row.bytes(2)),
                state: IndexState(rawValue: row.integer(3)) ?? .building, splitter: row.isNull(4) ? nil : row.string(4))
            index.isOnTrial = row.integer(5) != 0
            index.mayLag = types[row.string(1)]?.letsLag(index.definition) == true
            return (row.string(1), [index])
        }
        return Dictionary(rows, uniquingKeysWith: +).mapValues { indexes in
            let superseded = indexes.filter { $0.state == .superseded }
            return indexes.filter { $0.state != .superseded }.map { index in
                var index = index
                index.predecessors = superseded.filter { $0.definition == index.definition }
                return index
            }
        }
    }

    /// Those that still have entries, and take no writes.
    package func retired(in tenant: Int64) throws -> [Int64] {
        try connection.all(
            "SELECT id FROM indexes WHERE tenant = $1 AND state IN ($2, $3)", tenant, IndexState.dropped.rawValue,
            IndexState.superseded.rawValue
        ) { $0.integer(0) }
    }

    package func tenants(withWordsNotSplitBy splitter: String) throws -> [Int64] {
        try connection.all(
            "SELECT DISTINCT tenant FROM indexes WHERE state IN ($1, $2) AND splitter <> $3 ORDER BY tenant",
            IndexState.building.rawValue, IndexState.ready.rawValue, splitter
        ) { $0.integer(0) }
    }

    /// Of any tenant, oldest first.
    package func unsettled() throws -> [Unsettled] {
        try connection.all(
            "SELECT tenant, id, type, state, cursor_home, cursor FROM indexes WHERE state <> 1 AND state <> 3 ORDER BY id",
            read: Unsettled.init)
    }

    /// `nil` unless it is being built.
    package func building(_ id: Int64, tenant: Int64) throws -> Unsettled? {
        try find(id, in: .building, tenant: tenant)
    }

    package func find(_ id: Int64, in state: IndexState, tenant: Int64) throws -> Unsettled? {
        try connection.first(
            "SELECT tenant, id, type, state, cursor_home, cursor FROM indexes WHERE tenant = $1 AND id = $2 AND state = $3",
            tenant, id, state.rawValue, read: Unsettled.init)
    }

    package func add(_ definition: IndexDefinition, type: String, state: IndexState, tenant: Int64) throws -> Int64 {
        try connection.insert(
            "INSERT INTO indexes (tenant, type, index_definition, state, splitter) VALUES ($1, $2, $3, $4, $5)", tenant,
            type, definition.wire, state.rawValue, definition.holdsWords ? Words.name : nil)
    }

    package func setState(of id: Int64, to state: IndexState, tenant: Int64) throws {
        try connection.run(
            "UPDATE indexes SET state = $3, cursor_home = NULL, cursor = NULL WHERE tenant = $1 AND id = $2", tenant,
            id, state.rawValue)
    }

    package func setCursor(of id: Int64, to place: EntryPlace, tenant: Int64) throws {
        try connection.run(
            "UPDATE indexes SET cursor_home = $3, cursor = $4 WHERE tenant = $1 AND id = $2", tenant, id, place.home,
            place.key)
    }

    package func trial(of id: Int64, tenant: Int64) throws -> Int64 {
        try connection.integer("SELECT trial FROM indexes WHERE tenant = $1 AND id = $2", tenant, id)
    }

    /// It does nothing unless the trial is still `old`.
    package func setTrial(of id: Int64, from old: Int64, to new: Int64, tenant: Int64) throws {
        try connection.run(
            "UPDATE indexes SET trial = $4 WHERE tenant = $1 AND id = $2 AND trial = $3", tenant, id, old, new)
    }

    package func endTrial(of id: Int64, tenant: Int64) throws {
        try connection.run("UPDATE indexes SET trial = 0 WHERE tenant = $1 AND id = $2", tenant, id)
    }

    package func dropAll(in tenant: Int64) throws {
        try connection.run(
            "UPDATE indexes SET state = $2, cursor_home = NULL, cursor = NULL WHERE tenant = $1", tenant,
            IndexState.dropped.rawValue)
    }

    /// Call it once the index has no entries.
    package func remove(_ id: Int64, tenant: Int64) throws {
        try connection.run("DELETE FROM indexes WHERE tenant = $1 AND id = $2", tenant, id)
    }
}

extension SQLConnection {
    package var indexes: IndexTable { IndexTable(connection: self) }
}
