import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

/// An authenticated request to one database.
@EventLoop
struct Call {
    let request: HTTPRequest
    let caller: Caller
    let principal: Principal
    /// The server-to-server key that signed the request, if one did.
    let keyID: Text?
    let body: JSON
    let links: Links

    var limits: Limits { .of(strict: principal.isStrict) }

    func zone() throws -> ZoneID { try body.optional("zoneID", Read.zoneID) ?? .callersDefault }

    /// A required list, of no more entries than one request may carry.
    func batch<Item>(_ key: String, isNative: Bool = false, _ read: (JSON) throws -> Item) throws -> [Item] {
        try body.required(key) { try $0.list(limit: limits.batchSize(isNative: isNative), read) }
    }

    /// As `batch`, for entries that can take long to read.
    func largeBatch<Item: Sendable>(
        _ key: String, isNative: Bool, _ read: @escaping @Sendable (JSON) throws -> Item
    ) async throws -> [Item] {
        let limit = limits.batchSize(isNative: isNative)
        return try await LargeWork.run { [body] in try body.required(key) { try $0.list(limit: limit, read) } }
    }

    func send<Request, Reply>(_ method: RPCMethod<Request, Reply>, _ message: Request, to client: RPCClient)
        async throws -> Reply
    {
        try await client.call(method, message, requestID: caller.requestID, isLarge: request.isLarge)
    }

    /// Makes URLs that work for as long as the caller may read their files.
    func downloads(version: Int64? = nil) -> RecordWriter.DownloadURL {
        links.downloads(
            for: request, in: caller.tenant, participant: caller.scope == .shared ? caller.user : nil,
            reader: caller.isAdministrator ? nil : PublicReader(user: caller.user, isExporting: false), version: version
        )
    }

    /// A writer that follows the request's `desiredKeys` and `numbersAsStrings`. Set its zone before use.
    func recordWriter(version: Int64? = nil) throws -> RecordWriter {
        var writer = RecordWriter(
            user: caller.user, showsAccessRequests: request.wantsDetails, writesExactValues: request.isNative,
            downloadURL: downloads(version: version)
        )
        writer.hidesShareLinks = principal.administrator?.isReadOnly == true
        return try writer.following(body)
    }
}
