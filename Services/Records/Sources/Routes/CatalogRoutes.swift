import VirgaDomain
import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

extension Routes {
    func serveCatalog() {
        administering(CatalogService.issueCredentials) { [sessionPolicy] in
            try $0.issueCredentials($1, policy: sessionPolicy)
        }
        inspecting(CatalogService.listContainers) { admin, _ in try admin.containers() }
        administering(CatalogService.setContainer) { try $0.set($1) }
        serveContainerDeletion()
        administering(CatalogService.addToken) { try $0.addToken($1) }
        inspecting(CatalogService.listTokens) { try $0.tokens(of: $1) }
        administering(CatalogService.revokeToken) { try $0.revokeToken($1) }
        administering(CatalogService.addKey) { try $0.addKey($1) }
        inspecting(CatalogService.listKeys) { try $0.keys(of: $1) }
        administering(CatalogService.revokeKey) { try $0.revokeKey($1) }
        administering(CatalogService.spendLink) { try $0.spendLink($1) }
        inspecting(CatalogService.describeStorage) { admin, _ in try admin.storage() }
        inspecting(CatalogService.listUsers) { try $0.users($1) }
        administering(CatalogService.setRole) { try $0.setRole($1) }
        inspecting(CatalogService.exportSchema) { try $0.catalog($1).schema }
        changingSchema(CatalogService.importSchema) { try $0.importSchema($1) }
        changingSchema(CatalogService.deploySchema) { try $0.deploySchema($1) }
        writing(CatalogService.testRules) { [settings] in try RuleTester.test($0, in: $1, settings: settings) }
        deleting(CatalogService.resetDevelopment) { try Administration(connection: $1).resetDevelopment(of: $0.id) }
        inspecting(CatalogService.listIndexes) { try $0.indexes(of: $1) }
        administering(CatalogService.requestIndexes) { try $0.addIndexes($1) }
    }

    private func changingSchema<Request>(
        _ method: RPCMethod<Request, SchemaDifference>,
        _ work: @escaping @Sendable (Administration, Request) throws -> SchemaChange
    ) {
        rpc.serve(method) { request in
            let change = try await provingUniqueness {
                try await writer.write { try work(Administration(connection: $0), request) }
            }
            didWrite()
            return try await change.report(by: readers)
        }
    }

    func serveArchives() {
        reading(ArchiveService.exportPage) { [settings] request, connection in
            let catalog = try Catalog.load(request.tenant, in: connection)
            return try Exporter(connection: connection, catalog: catalog, cipher: settings.cipher).page(
                at: request.place)
        }
        rpc.serve(ArchiveService.importEntries) { [settings] request in
            var results: [ImportResult] = []
            repeat {
                let start = results.count
                let stored = try await ZoneWait.retrying {
                    try await provingUniqueness(isDryRun: request.isDryRun) {
                        try await writer.write(turn: Turn(request.tenant)) {
                            try Importer.run(request, from: start, in: $0, settings: settings)
                        }
                    }
                }
                results += stored
                didWrite()
            } while results.count < request.entries.count
            return ImportReply(results: results)
        }
    }
}
