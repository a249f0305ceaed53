import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Carries out the rest of a default zone's long cascades, a slice at a time.
struct QueuedCascades {
    let connection: SQLConnection

    func advance(in key: ZoneKey) throws {
        let catalog = try Catalog.load(id: key.home.tenant, in: connection)
        var writer = try connection.zones.find(key).map {
            ZoneWriter(connection: connection, catalog: catalog, zone: $0)
        }
        var items = 0
        while (writer?.work ?? 0) + 4 * items < WorkBudget.ofSlice, let item = try connection.cascades.oldest(in: key) {
            items += 1
            try connection.cascades.advance(item, past: writer?.deleteSome(of: item) ?? item.last)
        }
        try writer?.finish()
    }
}

extension ZoneWriter {
    /// Returns the last record that it has dealt with.
    fileprivate mutating func deleteSome(of item: CascadeTable.Item) throws -> Int64 {
        if let deletion = item.deletion, try hasUndeleted(item.target, of: deletion) { return item.last }
        let link = Link(target: item.target, kind: .deleteSelf)
        let page = try connection.links.sources(of: link, after: item.first - 1, in: zone.key, limit: Self.jobPage)
        for id in page {
            guard id <= item.last else { return item.last }
            if let source = try existing(id: id), source.record.links.contains(link) {
                if try isSpared(source, by: item) {
                    work += WorkBudget.cost(ofBytes: source.row.bytes.count)
                } else {
                    _ = try delete(source, by: item.deleter, cascadeLimit: 0, queued: item)
                }
            }
            if work >= WorkBudget.ofSlice { return id }
        }
        return page.count < Self.jobPage ? item.last : page.last ?? item.last
    }

    private func isSpared(_ source: DecodedRow, by item: CascadeTable.Item) throws -> Bool {
        // Whoever has saved it since may have meant a new target of the same name.
        if let time = item.deletedAt, source.record.modified.timestamp >= time,
            try connection.records.find(item.target, in: zone.key) != nil
        {
            return true
        }
        // So that the reference of any save that has pinned the record is seen below.
        try connection.records.waitForPins(on: source.row.id, in: zone.key.home)
        // The request that began the cascade can no longer be refused, so a record under a VALIDATE reference stays.
        return try isKept(source.record.name, from: item.deleter)
    }
}
