import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaWire

extension DatabaseView {
    func lookup(_ request: LookupRequest, cipher: Cipher) throws -> RecordsReply {
        try catalog.limits.checkBatchSize(request.names.count, of: "records")
        let zone = try zone(request.zone)
        var (results, size) = ([RecordResult](), 0)
        for name in request.names where size < Limits.pageBytes {
            do {
                let row = try readableRow(name, in: zone)
                size += row.bytes.count
                results.append(RecordResult(name: name, record: try cipher.readable(row)))
            } catch let error as VirgaError {
                results.append(RecordResult(name: name, error: error))
            }
        }
        if results.count < request.names.count, !request.isContinuation {
            try checkSize(of: request.names[results.count...].dropLast(), after: size, in: zone)
        }
        return RecordsReply(zone: zone.id, results: results)
    }

    /// Their lengths mostly settle it. A refusal must not tell of a record that the caller cannot read, so it reads them.
    private func checkSize(of names: ArraySlice<Text>, after start: Int, in zone: Zone) throws {
        let most = try names.reduce(start) { try $0 + connection.records.size(of: $1, in: zone.key) }
        guard most > Limits.lookupBytes else { return }
        var size = start
        for (name, times) in Dictionary(names.map { ($0, 1) }, uniquingKeysWith: +) {
            do { size += try times * readableRow(name, in: zone).bytes.count } catch is VirgaError { continue }
            try Limits.checkRecordsInReply(bytes: size)
        }
    }

    /// The one way to a record by its name: for a lookup, a download, and the record in a conflict or a repeated save.
    func readableRow(_ name: Text, in zone: Zone) throws -> RecordRow {
        guard let row = try connection.records.find(name, in: zone.key) else { throw VirgaError.recordNotFound }
        return try readable(row, in: zone)
    }
}
