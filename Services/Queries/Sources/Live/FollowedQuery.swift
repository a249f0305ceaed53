import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// What live queries and the public change feed ask of a query.
extension PreparedQuery {
    /// A stored version as the caller would find it among the results, or `nil` if they would not.
    func shown(_ version: JournalEntryTable.Version, decoded record: Record, in zone: Zone) throws -> RecordRow? {
        guard zone.access.shows(share: version.share), matcher.matches(record, in: zone.id) else { return nil }
        let hasSecrets = record.fields.contains(where: \.isEncrypted)
        return try sifted(
            RecordRow(id: 0, type: type.name, share: version.share, hasSecrets: hasSecrets, bytes: version.bytes))
    }

    /// All that `shown` depends on, other than the version and the time. A place in the journal is signed with it, and so
    /// stops working when the caller may have gained or lost records that did not change.
    func circumstances(following journal: JournalTable.Row, limit: Int?) throws -> Bytes {
        let digest = SHA256()
        func add(_ part: Bytes) {
            var length = Bytes()
            length.append(bigEndian: UInt64(part.count))
            digest.update(length + part)
        }
        add(query.wire)
        add(Bytes("\(try view.history()) \(journal.id) \(limit ?? 0)".utf8))
        add(Bytes(try view.access.standing(toward: type).utf8))
        for zone in zones { add(Bytes("\(zone.key.id) \(try acceptedShares(in: zone))".utf8)) }
        return digest.finish()
    }

    /// By their rows, since a share that is made again under its old name takes in records without an entry for each.
    private func acceptedShares(in zone: Zone) throws -> [Int64] {
        guard zone.access.isParticipant, let user = view.caller.user else { return [] }
        return try view.connection.shareAccess.shares(acceptedBy: user, in: zone.key).keys.compactMap {
            try view.connection.records.find($0, in: zone.key)?.id
        }.sorted()
    }
}

extension QueryReply {
    func liveRecords() throws -> [LiveRecord] {
        var records: [LiveRecord] = []
        for run in runs {
            try run.scan { record in
                let name = Text(String(decoding: record.name, as: UTF8.self))
                records.append(LiveRecord(zone: run.zone, name: name, record: record.bytes))
                return true
            }
        }
        return records
    }
}
