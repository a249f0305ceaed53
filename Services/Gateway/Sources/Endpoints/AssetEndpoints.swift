import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

extension Gateway {
    func addAssetEndpoints() {
        database("POST", "assets/upload", issueUploadURLs)
        database("POST", "assets/rereference", rereference)
        database("POST", "assets/links", prefix: "/virga/1/database", listLinks)
        for method in ["POST", "PUT"] {
            router.add(method, "/virga/1/uploads/{ticket}", body: .streamed(screen: screenUpload), handler: upload)
        }
    }

    /// Rights are checked when the record is saved. Until then an upload only counts toward its user's quota.
    private func issueUploadURLs(_ call: Call) async throws -> HTTPResponse {
        _ = try call.caller.signedInUser()
        let url = links.upload(for: call)
        let tokens = try call.batch("tokens") { token in
            JSON([
                "recordName": try token.optional("recordName", Read.name) ?? Text(Random.uuid()),
                "fieldName": try token.required("fieldName", Read.identifier), "url": url,
            ])
        }
        return HTTPResponse(JSON(["tokens": tokens]))
    }

    private func screenUpload(_ request: HTTPRequest) throws -> HTTPResponse? {
        // The slack is for a multipart body's framing. The assets service counts the file itself.
        let limit = try links.uploadTicket(request.parameters[0]).maximumBytes + 64 << 10
        return request.contentLength ?? 0 > limit ? HTTPResponse(status: 413) : nil
    }

    private func upload(_ request: HTTPRequest) async throws -> HTTPResponse {
        let ticket = try links.uploadTicket(request.parameters[0])
        let path =
            "/blobs/\(ticket.tenant.container)/\(ticket.tenant.environment.rawValue)?limit=\(ticket.maximumBytes)"
            + (ticket.user.map { "&user=" + $0.string.percentEncoded } ?? "")
        let reply = try await services.assets.send(
            OutgoingRequest(
                "POST", path,
                headers: [
                    ("Content-Type", request.header("Content-Type") ?? "application/octet-stream"),
                    ("X-Request-ID", request.id),
                ],
                body: .stream(request.bodyStream, length: request.contentLength),
                timeoutMilliseconds: RPCClient.defaultTimeout))
        guard reply.status != 413 else { return HTTPResponse(status: 413) }
        let asset: Asset = try services.assets.message(in: reply)
        return HTTPResponse(JSON(["singleFile": asset.json()]))
    }

    private func listLinks(_ call: Call) async throws -> HTTPResponse {
        let wanted = try call.batch("assets") {
            AssetField(
                record: try $0.required("recordName", Read.name), field: try $0.required("fieldName", Read.identifier))
        }
        let request = AssetFields(caller: call.caller, zone: try call.zone(), fields: wanted)
        let found = try await call.send(FileService.describeFiles, request, to: services.records)
        let downloadURL = call.downloads()
        let items = zip(wanted, found.fields).map { place, field -> JSON in
            let names = JSON(["recordName": place.record, "fieldName": place.field])
            if let error = field.error { return names.merging(error.json(withDetails: call.request.wantsDetails)) }
            let files = field.assets.map { asset -> JSON in
                let publicURL =
                    field.isPublic
                    ? links.publicFile(asset, of: place.record, in: call.caller.tenant, for: call.request) : nil
                return JSON([
                    "fileChecksum": Base64.encode(asset.fileChecksum), "size": asset.size,
                    "downloadURL": downloadURL(asset, place.record, found.zone), "publicURL": publicURL,
                ])
            }
            return names.merging(JSON(["thumbnailSizes": field.thumbnailSizes, "files": files]))
        }
        return HTTPResponse(JSON(["assets": items]))
    }

    /// The lookup proves that the caller may read each asset.
    private func rereference(_ call: Call) async throws -> HTTPResponse {
        _ = try call.caller.signedInUser()
        let wanted = try call.batch("assets") {
            (record: try $0.required("recordName", Read.name), field: try $0.required("fieldName", Read.identifier))
        }
        let lookup = LookupRequest(caller: call.caller, zone: try call.zone(), names: wanted.map(\.record))
        var assets: [Asset] = []
        while assets.count < wanted.count {
            let part =
                try assets.isEmpty
                ? await services.lookUp(lookup).results : await services.lookUp(lookup, after: assets.count)
            assets += try Self.assets(in: part, named: wanted.map(\.field), from: assets.count)
        }
        let renewed = try await call.send(
            AssetService.rereference, AssetList(tenant: call.caller.tenant, assets: assets), to: services.assets)
        return HTTPResponse(JSON(["assets": renewed.assets.map { $0.json() }]))
    }

    private static func assets(in results: [RecordResult], named fields: [String], from start: Int) throws -> [Asset] {
        try zip(start..<fields.count, results).map { index, result in
            if let error = result.error, error.retryAfter != nil { throw error }
            guard case .asset(let asset) = try result.record.map(Record.init(wire:))?[field: fields[index]] else {
                throw ShapeError(result.error?.reason.string ?? "the field '\(fields[index])' holds no asset").inside(
                    "assets[\(index)]")
            }
            return asset
        }
    }
}
