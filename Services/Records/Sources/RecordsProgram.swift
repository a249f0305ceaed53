import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem

/// virga-records: the only writer of the record store.
package enum RecordsProgram {
    package static func run(on format: StoreFormat = .records) -> Never {
        let summary = "Stores Virga's records, zones, shares, schemas and users."
        ServiceHost.run(.records, summary: summary, flags: [.tombstoneRetention] + Flag.recordsAccounts + Flag.database)
        { host in
            let routes = try Routes(host, format: format)
            routes.serveRecords()
            routes.serveSaves()
            routes.serveZonesAndShares()
            routes.serveShareManagement()
            routes.serveOtherServices()
            routes.journals.serve(on: routes.rpc, of: host)
            routes.serveFiles()
            routes.serveHistory()
            routes.serveCatalog()
            routes.serveAdministrators()
            routes.serveArchives()
            try routes.serveBackups(host)
            try routes.serveAccounts(host)
            routes.addGauges(to: host)
            try routes.startHousekeeping(host)
            routes.indexUpkeep.start(on: host) { routes.didWrite() }
        }
    }
}
