import VirgaHTTP
import VirgaJSON
import VirgaModel
import VirgaRPC
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

/// An authenticated request to one database.
@EventLoop
struct Call {
    let request: HTTPRequest
    let caller: Caller
    let principal: Principal
    let body: JSON
    let links: Links

    var limits: Limits { .of(strict: principal.isStrict) }

    func zone() throws -> ZoneID { try body.optional("zoneID", Read.zoneID) ?? .callersDefault }

    /// A required list, of no more entries than one request may carry.
    func batch<Item>(_ key: String, _ read: (JSON) throws -> Item) throws -> [Item] {
        try body.required(key) { try $0.list(limit: limits.batchSize, read) }
    }

    func send<Request, Reply>(_ method: RPCMethod<Request, Reply>, _ message: Request, to client: RPCClient)
        async throws -> Reply
    {
        try await client.call(method, message, requestID: caller.requestID)
    }

    /// A writer that follows the request's `desiredKeys` and `numbersAsStrings`. Set its zone before use.
    func recordWriter() throws -> RecordWriter {
        let downloads = links.downloads(for: request, container: caller.tenant.container)
        return try RecordWriter(zone: .callersDefault, user: caller.user, downloadURL: downloads).following(body)
    }
}

extension RecordWriter {
    /// This writer, with whichever options `json` sets.
    func following(_ json: JSON) throws -> RecordWriter {
        var writer = self
        writer.desiredKeys = try json.optional("desiredKeys", Read.desiredKeys) ?? desiredKeys
        // `changes/zone` spells it without the s.
        writer.writesNumbersAsStrings =
            try json.optional("numbersAsStrings", Read.bool) ?? json.optional("numberAsStrings", Read.bool)
            ?? writesNumbersAsStrings
        return writer
    }

    func write(_ result: RecordResult, withDetails: Bool, namingZone: Bool = false, to json: inout JSONWriter) throws {
        let record = try result.record.map(Record.init(wire:))
        if let record, result.error == nil { return write(record, namingZone: namingZone, to: &json) }
        var whole = self
        whole.desiredKeys = nil
        let details = JSON([
            "recordType": result.deletedType,
            "serverRecord": record.map { record in JSON.written { whole.write(record, namingZone: true, to: &$0) } },
        ])
        let item = JSON(["recordName": result.name]).merging(result.error?.json ?? JSON(["deleted": true]))
        json.value(withDetails ? item.merging(details) : item)
    }
}

extension Read {
    static func desiredKeys(_ json: JSON) throws -> [String] { try json.list(limit: Limits.lenient.batchSize, string) }
}
