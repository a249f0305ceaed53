import VirgaRecordStore
import VirgaSQL
import VirgaWords

/// Starts the rebuilding of word indexes whose words another splitter made: version 1's, or another release of ICU.
enum WordIndexUpgrade {
    /// Only the indexes' own rows change here. `IndexUpkeep` fills each new index, while the old one serves beside it.
    @Sendable static func begin(_ connection: SQLConnection) throws {
        let table = connection.indexes
        for tenant in try table.tenants(withWordsNotSplitBy: Words.name) {
            try SchemaWriter.restamp(Catalog.load(id: tenant, in: connection), in: connection)
            for (type, indexes) in try Catalog.load(id: tenant, in: connection).indexesByType {
                for index in indexes where index.hasForeignWords {
                    try table.setState(of: index.id, to: index.canServeInterim ? .superseded : .dropped, tenant: tenant)
                    _ = try table.add(index.definition, type: type, state: .building, tenant: tenant)
                }
            }
            try SchemaWriter.restamp(Catalog.load(id: tenant, in: connection), in: connection)
        }
    }
}
