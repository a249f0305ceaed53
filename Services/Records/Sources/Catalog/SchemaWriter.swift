import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Stores a tenant's schema, and adds and drops indexes to suit it.
struct SchemaWriter {
    /// What a change may spend on building its new indexes at once, as `WriteWork` counts. The rest is done in the background.
    private static let immediateBuild = 4000

    let connection: SQLConnection
    let catalog: Catalog

    init(catalog: Catalog, connection: SQLConnection) {
        self.catalog = catalog
        self.connection = connection
    }

    init(_ writer: ZoneWriter) { self.init(catalog: writer.catalog, connection: writer.connection) }

    /// Makes every process read the catalog again.
    static func restamp(_ catalog: Catalog, in connection: SQLConnection) throws {
        try connection.lock(.catalog(catalog.tenant), .exclusive)
        try connection.tenants.restamp(catalog.id)
    }

    func learn(_ type: RecordType) throws -> Catalog {
        var schema = catalog.schema
        schema[type: type.name] = type
        return try store(schema)
    }

    @discardableResult
    func store(_ schema: Schema) throws -> Catalog {
        try connection.lock(.catalog(catalog.tenant), .exclusive)
        try connection.tenants.setSchema(schema, of: catalog.id)
        try adaptJournals(to: schema)
        // Otherwise a later role of the same name would fall to the old one's holders.
        for role in Set(catalog.schema.roles).subtracting(schema.roles) {
            try connection.roles.takeFromEveryone(role, tenant: catalog.id)
        }
        try HistoryRemoval(connection: connection).follow(schema, replacing: catalog)
        var added: [Int64] = []
        for name in Set(schema.types.map(\.name)).union(catalog.indexesByType.keys).sorted() {
            let type = schema[type: name]
            // A removed type keeps its creation index, through which its records are found if it comes back.
            added += try setIndexes(of: name, to: type, in: schema)
        }
        let builder = try beginBuilding(added, within: Self.immediateBuild)
        for type in schema.types {
            let old = catalog.type(named: type.name)
            let mayHaveRecords = !catalog.indexes(of: type.name).isEmpty
            for set in type.uniqueSets where mayHaveRecords && old?.uniqueSets.contains(set) != true {
                try UniqueProof(tenant: catalog.tenant, type: type.name, set: set).require(by: builder)
            }
            if !Set(type.counts).isSubset(of: old?.counts ?? []) {
                try Recounter(connection: connection).begin(type.name, tenant: catalog.id)
            }
        }
        if catalog.hasTrials {
            for index in catalog.indexesByType.values.joined() where index.isOnTrial {
                try connection.indexes.endTrial(of: index.id, tenant: catalog.id)
            }
            try Self.restamp(catalog, in: connection)
        }
        return try Catalog.load(catalog.tenant, in: connection)
    }

    /// Adds those of the type's indexes on demand that are among `wanted`. The schema does not change.
    func addOnDemand(_ wanted: [IndexDefinition], to type: RecordType) throws {
        let stored = catalog.indexes(of: type.name).map(\.definition)
        let absent = catalog.schema.indexesOnDemand(of: type).filter { wanted.contains($0) && !stored.contains($0) }
        guard !absent.isEmpty else { return }
        try connection.lock(.catalog(catalog.tenant), .exclusive)
        // Any reader can ask for this, and the tenant's writes wait meanwhile.
        _ = try beginBuilding(
            absent.map { try connection.indexes.add($0, type: type.name, state: .building, tenant: catalog.id) },
            within: IndexBuilder.step)
    }

    private func beginBuilding(_ added: [Int64], within work: Int) throws -> IndexBuilder {
        try Self.restamp(catalog, in: connection)
        let builder = IndexBuilder(connection: connection, catalog: try Catalog.load(catalog.tenant, in: connection))
        var allowance = work
        for id in added where allowance > 0 {
            // Finding that a type has few records takes some work too.
            allowance -= 10
            _ = try builder.advance(id, within: &allowance)
        }
        IndexUpkeep.noteWork()
        return builder
    }

    /// Returns the IDs of the indexes that need building.
    private func setIndexes(of name: String, to type: RecordType?, in schema: Schema) throws -> [Int64] {
        let (stored, table) = (catalog.indexes(of: name), connection.indexes)
        let allowed = type.map(schema.indexes) ?? [.creationOrder]
        var kept = Set<IndexDefinition>()
        for index in stored {
            // One that could lag until now may lack entries that the backlog would no longer give it.
            if allowed.contains(index.definition), !index.mayLag || type?.letsLag(index.definition) == true {
                kept.insert(index.definition)
                continue
            }
            for each in [index] + index.predecessors {
                try table.setState(of: each.id, to: .dropped, tenant: catalog.id)
            }
        }
        let onDemand = Set(type.map(schema.indexesOnDemand) ?? [])
        // A type without a creation index has never had a record, so there is nothing to build.
        let state: IndexState = stored.isEmpty ? .ready : .building
        let added = try allowed.filter { !kept.contains($0) && !onDemand.contains($0) }.map {
            try table.add($0, type: name, state: state, tenant: catalog.id)
        }
        return state == .building ? added : []
    }
}
