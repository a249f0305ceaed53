import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSystem
import VirgaWire

extension Administration {
    func importSchema(_ request: ImportSchemaRequest) throws -> SchemaChange {
        if !request.isDryRun { try createIfMissing(request.container) }
        let development = try catalog(request.container, .development)
        if let expected = request.expectedFingerprint, expected != Text(SHA256.hex(of: development.schema.ckdb)) {
            throw VirgaError(.conflict, "The schema has changed since it was read; nothing was saved")
        }
        let production = try catalog(request.container, .production).schema
        let schema = request.schema.imported(
            over: development.schema, production: production, isEdit: request.expectedFingerprint != nil)
        try schema.check(keeps: production, isStrict: development.isStrict, action: "import")
        if !request.isDryRun { try SchemaWriter(catalog: development, connection: connection).store(schema) }
        return SchemaChange(
            tenant: development.tenant, old: development.schema, new: schema,
            difference: difference(from: development.schema, to: schema))
    }

    func deploySchema(_ request: DeploySchemaRequest) throws -> SchemaChange {
        let production = try catalog(request.container, .production)
        let schema = try catalog(request.container, .development).schema.deployed(over: production.schema)
        try schema.check(keeps: production.schema, isStrict: production.isStrict, action: "deployment")
        let difference = difference(from: production.schema, to: schema)
        guard request.expectedFingerprint ?? Text(difference.fingerprint) == Text(difference.fingerprint) else {
            throw VirgaError(.conflict, "The schema has changed since the difference was shown; nothing was deployed")
        }
        if !request.isDryRun { try SchemaWriter(catalog: production, connection: connection).store(schema) }
        return SchemaChange(tenant: production.tenant, old: production.schema, new: schema, difference: difference)
    }

    func indexes(of tenant: Tenant) throws -> IndexList {
        let catalog = try catalog(tenant)
        return IndexList(
            indexes: try catalog.schema.types.sorted { $0.name < $1.name }.flatMap { type in
                // In the schema's order, so that an index keeps its place when it is rebuilt.
                let stored = catalog.indexes(of: type.name)
                return try catalog.schema.indexes(of: type).compactMap { wanted in
                    stored.first { $0.definition == wanted }
                }.map {
                    IndexStatus(
                        type: type.name, definition: $0.definition, isReady: $0.isReady,
                        progress: try IndexBuilder(connection: connection, catalog: catalog).progress(
                            of: $0, type: type.name))
                }
            })
    }

    /// Production takes new `INDEX` lines only from a deployment.
    func addIndexes(_ request: RequestIndexesRequest) throws -> Empty {
        var catalog = try self.catalog(request.tenant)
        guard let declared = catalog.type(named: request.type) else { return Empty() }
        let type = request.tenant.environment == .development ? declared.adding(indexes: request.definitions) : declared
        if type != declared { catalog = try SchemaWriter(catalog: catalog, connection: connection).learn(type) }
        try SchemaWriter(catalog: catalog, connection: connection).addOnDemand(request.definitions, to: type)
        return Empty()
    }

    private func difference(from old: Schema, to new: Schema) -> SchemaDifference {
        let changes = SchemaComparison(from: old, to: new).changes
        let digest = SHA256.digest(of: Bytes(changes.joined(separator: "\n").utf8))
        return SchemaDifference(changes: changes, fingerprint: Hex.encode(Bytes(digest.prefix(16))))
    }
}
