import Synchronization
import VirgaDomain
import VirgaSQL

/// A tenant's settings, schema and indexes at one moment.
package final class Catalog: Sendable {
    package let id: Int64
    package let tenant: Tenant
    package let isStrict: Bool
    package let schema: Schema
    /// Changes when development is reset.
    package let incarnation: Int64
    /// When the installation was last restored or a container of this ID deleted, or 0.
    package let renewedAt: Int64
    package let indexesByType: [String: [StoredIndex]]
    /// Whether some index `isOnTrial`.
    package let hasTrials: Bool
    package let interests: TenantInterests
    /// The ID of each journal that is being kept.
    package let journals: [JournalKey: Int64]
    /// The counts toward which each type's records go.
    private let countsBySource: [String: [Count]]
    private let stamp: Int64
    private let typesByName: [String: RecordType]

    package var limits: Limits { .of(strict: isStrict) }

    package func type(named name: String) -> RecordType? { typesByName[name] }
    package func indexes(of type: String) -> [StoredIndex] { indexesByType[type] ?? [] }

    /// Of the type's indexes on these fields that are made on demand, those that are not ready.
    package func indexesAwaited(of type: RecordType, on fields: Set<String>) -> [IndexDefinition] {
        let stored = indexes(of: type.name)
        let unindexed = type.fields.filter { field in
            field.isLearnt && fields.contains(field.name)
                && !stored.contains { $0.isReady && $0.definition.parts == [IndexPart(field)] }
        }
        guard !unindexed.isEmpty else { return [] }
        return schema.indexesOnDemand(of: type).filter { index in unindexed.contains { index.parts == [IndexPart($0)] }
        }
    }

    package var hasCounts: Bool { !countsBySource.isEmpty }

    package func counts(ofSource type: String) -> [Count] { hasCounts ? countsBySource[type] ?? [] : [] }

    private static let cache = Mutex([Tenant: Catalog]())

    /// The catalog as this transaction sees it. Stamps are random, so one that was rolled back never matches again.
    ///
    /// A write holds the catalog still until it commits, so it cannot miss an index that is being added.
    package static func load(_ tenant: Tenant, in connection: SQLConnection) throws -> Catalog {
        try connection.lock(.catalog(tenant), .shared)
        if let cached = cache.withLock({ $0[tenant] }),
            try connection.tenants.stamp(of: cached.id) == cached.stamp
        {
            return cached
        }
        let catalog = try connection.tenants.find(tenant).map { try Catalog(tenant, row: $0, connection: connection) }
        guard let catalog else { throw VirgaError(.notFound, "There is no container \(tenant.container.quoted)") }
        cache.withLock { cache in
            if cache.count >= 1000 { cache.removeAll() }
            cache[tenant] = catalog
        }
        return catalog
    }

    /// The ID that the tenant had when this process last loaded it.
    static func lastID(of tenant: Tenant) -> Int64? { cache.withLock { $0[tenant]?.id } }

    package static func load(id: Int64, in connection: SQLConnection) throws -> Catalog {
        guard let tenant = try connection.tenants.find(id: id)?.tenant else { throw VirgaError.serverFault }
        return try load(tenant, in: connection)
    }

    /// On Citus the catalog comes from the coordinator's snapshot, and index entries from a worker's. If the catalog
    /// changed between the two, an index may lack entries there, so the read starts over.
    package func requireCurrent(in zones: [Zone], of connection: SQLConnection) throws {
        guard connection.isDistributed else { return }
        for home in Set(zones.map(\.key.home)) where try connection.tenants.stamp(seenFrom: home) != stamp {
            try connection.startOver(because: "a worker has another catalog than the coordinator")
        }
    }

    /// The catalog as an administrator has it.
    var lenient: Catalog { isStrict ? Catalog(lenientCopyOf: self) : self }

    private init(lenientCopyOf other: Catalog) {
        (id, tenant, isStrict, schema, incarnation) = (other.id, other.tenant, false, other.schema, other.incarnation)
        (indexesByType, stamp, typesByName) = (other.indexesByType, other.stamp, other.typesByName)
        (renewedAt, interests, countsBySource) = (other.renewedAt, other.interests, other.countsBySource)
        (journals, hasTrials) = (other.journals, other.hasTrials)
    }

    private init(_ tenant: Tenant, row: TenantTable.Row, connection: SQLConnection) throws {
        self.tenant = tenant
        (id, isStrict, stamp, incarnation, schema) = (row.id, row.isStrict, row.stamp, row.incarnation, row.schema)
        renewedAt = try max(
            connection.installation.renewedAt(), connection.deletedContainers.time(of: tenant.container))
        typesByName = Dictionary(schema.types.map { ($0.name, $0) }) { first, _ in first }
        countsBySource = Dictionary(grouping: schema.types.flatMap(\.counts), by: \.source)
        indexesByType = try connection.indexes.active(in: id, of: typesByName)
        hasTrials = indexesByType.values.contains { $0.contains(where: \.isOnTrial) }
        interests = try connection.interests.all(in: id)
        journals = try connection.journals.ids(in: id)
    }
}
