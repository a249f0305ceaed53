import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem

/// The proof that the stored records keep a new `UNIQUE`.
///
/// A small type is read in the transaction that changes the schema. For a large one that transaction throws this, and is
/// made again after a *trial*: the rule's index is built and read in slices, while any save that repeats a value ends the
/// trial. So the rule holds from the commit that declares it, and nobody has waited for it or been refused early.
struct UniqueProof: Error, Equatable {
    let tenant: Tenant
    let type: String
    let set: UniqueSet

    /// Call it once the new schema's indexes have been added.
    func require(by builder: IndexBuilder) throws {
        let (connection, id) = (builder.connection, builder.catalog.id)
        guard let index = index(in: builder.catalog) else { return }
        if index.isOnTrial, try connection.indexes.trial(of: index.id, tenant: id) < 0 { return }
        var allowance = 4 * IndexBuilder.step
        guard try builder.advance(index.id, within: &allowance) else { throw self }
        let page = try RecordPage(of: index.id, from: .start(of: id), within: WorkBudget(), in: connection)
        guard page.next == nil else { throw self }
        var search = RepeatSearch()
        for (name, keys, zone) in values(in: page) { search.add(name, keys: keys, zone: zone) }
        try search.requireNone(breaking: set, of: type, in: tenant.environment)
    }

    /// It throws if the stored records break the rule. If it returns, the trial may still have been ended.
    @EventLoop func runTrial(on routes: Routes) async throws {
        let (writer, readers) = (routes.writer, routes.readers)
        let trial = try await writer.write(turn: Turn(tenant)) { try beginTrial(in: $0) }
        IndexUpkeep.noteWork()
        routes.didWrite()
        while try await readers.read({ try $0.indexes.building(trial.index, tenant: trial.tenant) != nil }) {
            await EventLoop.sleep(milliseconds: 50)
        }
        var search = RepeatSearch()
        var place: EntryPlace? = .start(of: trial.tenant)
        while let start = place {
            let (found, next) = try await readers.read { connection in
                let page = try RecordPage(
                    of: trial.index, from: start, within: WorkBudget(WorkBudget.ofSlice), in: connection)
                return (values(in: page), page.next)
            }
            for (name, keys, zone) in found { search.add(name, keys: keys, zone: zone) }
            place = next
        }
        try search.requireNone(breaking: set, of: type, in: tenant.environment)
        try await writer.write(turn: Turn(tenant)) {
            try $0.indexes.setTrial(of: trial.index, from: trial.number, to: -trial.number, tenant: trial.tenant)
        }
    }

    /// For a change that was not made. Storing the schema as it is ends its trials, and drops the indexes that they added.
    func abandon(in connection: SQLConnection) throws {
        try connection.lock(.catalog(tenant), .exclusive)
        let catalog = try Catalog.load(tenant, in: connection)
        try SchemaWriter(catalog: catalog, connection: connection).store(catalog.schema)
    }

    /// It joins a trial that is under way, as when a client has given up waiting and asked again.
    private func beginTrial(in connection: SQLConnection) throws -> (tenant: Int64, index: Int64, number: Int64) {
        try connection.lock(.catalog(tenant), .exclusive)
        let (catalog, table) = (try Catalog.load(tenant, in: connection), connection.indexes)
        let id = try index(in: catalog)?.id ?? table.add(set.index, type: type, state: .building, tenant: catalog.id)
        try table.setTrial(of: id, from: 0, to: Random.integer() & .max | 1, tenant: catalog.id)
        try SchemaWriter.restamp(catalog, in: connection)
        return (catalog.id, id, abs(try table.trial(of: id, tenant: catalog.id)))
    }

    private func index(in catalog: Catalog) -> StoredIndex? {
        catalog.indexes(of: type).first { $0.definition == set.index }
    }

    private func values(in page: RecordPage) -> [(name: Text, keys: [Bytes], zone: Int64)] {
        page.records.compactMap { record, zone in set.keys(of: record).map { (record.name, $0, zone) } }
    }
}

extension ZoneWriter {
    func endTrials(failedBy record: Record) throws {
        for index in catalog.indexes(of: record.type) where index.isOnTrial {
            let fields = index.definition.parts.map(\.field)
            guard let keys = UniqueSet.keys(of: record, in: fields),
                let prefix = keyPrefix(of: keys, in: index.definition, ofType: record.type)
            else { continue }
            try lock(value: prefix)
            var isRepeated = false
            try scan(prefix) { other in
                isRepeated = other.name != record.name && UniqueSet.keys(of: other, in: fields) == keys
                return !isRepeated
            }
            if isRepeated { try connection.indexes.endTrial(of: index.id, tenant: catalog.id) }
        }
    }
}

extension Routes {
    /// Makes a write that may change a schema, and first proves whatever that asks for.
    func provingUniqueness<Value: Sendable>(isDryRun: Bool = false, _ write: @EventLoop () async throws -> Value)
        async throws -> Value
    {
        var tried: [UniqueProof] = []
        do {
            while true {
                do {
                    let value = try await write()
                    if isDryRun { await abandon(tried) }
                    return value
                } catch let proof as UniqueProof {
                    guard tried.count(where: { $0 == proof }) < 3 else {
                        throw VirgaError(
                            .tryAgainLater,
                            "Repeated values or schema changes kept interrupting the check of \(proof.set.rule)")
                    }
                    tried.append(proof)
                    try await proof.runTrial(on: self)
                }
            }
        } catch {
            await abandon(tried)
            throw error
        }
    }

    /// If this fails, the tenant's next change of schema does the same.
    private func abandon(_ proofs: [UniqueProof]) async {
        for proof in proofs { try? await writer.write(turn: Turn(proof.tenant)) { try proof.abandon(in: $0) } }
        didWrite()
    }
}
