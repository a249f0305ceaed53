import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

/// The entries that these routes give and take are the lines of an export. See `docs/file-formats.md`.
extension AdminAPI {
    func addArchiveEndpoints() {
        add("POST", Self.tenant + "/export") { request, body in
            let place = try body.optional("continuationMarker") { marker in
                guard let place = try? marker.string.flatMap(Base64.decode).map(ExportPlace.init(wire:)) else {
                    throw marker.mismatch("a marker from an earlier page")
                }
                return place
            }
            let tenant = try request.tenant
            let page = try await records(
                ArchiveService.exportPage, ExportRequest(tenant: tenant, place: place), for: request)
            let downloads = gateway.links.downloads(for: request, in: tenant)
            var entries = page.users.map { JSON(["user": $0.json]) }
            if let schema = page.schema {
                entries.insert(JSON(["schema": schema.ckdb, "subscriptionShapes": schema.subscriptionShapes]), at: 0)
            }
            entries += try await LargeWork.run { try page.entries.map { try $0.json(downloads: downloads) } }
            return JSON(["entries": entries, "continuationMarker": page.next.map { Base64.encodeForURL($0.wire) }])
        }
        add("POST", Self.tenant + "/import") { request, body in
            let entries = try await LargeWork.run {
                try body.required("entries") { list in
                    try list.list(limit: Limits.lenient.batchSize) { entry in Result { try Read.importEntry(entry) } }
                }
            }
            var message = ImportRequest(
                tenant: try request.tenant, entries: entries.compactMap { try? $0.get() },
                overrides: try body.optional("allow") { try $0.list(limit: 100, Read.choice) } ?? [],
                isDryRun: try body.optional("dryRun", Read.bool) ?? false)
            let fields = try await gateway.services.confirmingReceipts(
                in: message.entries.map { $0.record?.fields ?? [] }, of: message.tenant, requestID: request.id)
            for index in fields.indices { message.entries[index].record?.fields = fields[index] }
            var stored = try await records(ArchiveService.importEntries, message, for: request).results[...]
            let results = entries.map { entry -> JSON in
                let result: ImportResult? =
                    switch entry {
                    case .success: stored.popFirst()
                    case .failure(let error):
                        ImportResult(error: VirgaError(entry: error as? ShapeError ?? ShapeError("\(error)")))
                    }
                return (result ?? ImportResult(error: .serverFault)).json(withDetails: request.wantsDetails)
            }
            return JSON(["results": results])
        }
    }
}

extension ImportResult {
    fileprivate func json(withDetails: Bool) -> JSON {
        let skipped = skips.map { JSON(["needs": $0.needs.rawValue, "reason": $0.reason]) }
        return error?.json(withDetails: withDetails)
            ?? JSON([
                "outcome": outcome?.rawValue, "skips": skipped.isEmpty ? nil : skipped,
                "changes": changes.isEmpty ? nil : changes,
            ])
    }
}

extension ArchivedUser {
    fileprivate var json: JSON {
        JSON([
            "userRecordName": name, "userName": alias, "email": email, "givenName": givenName, "familyName": familyName,
            "passwordHash": passwordHash, "roles": roles, "isDiscoverable": isDiscoverable ? true : nil,
            "identities": subjects.map { JSON(["issuer": $0.issuer, "subject": $0.subject]) }, "ban": ban?.json,
        ])
    }
}

extension ZoneEntry {
    fileprivate func json(downloads: @escaping RecordWriter.DownloadURL) throws -> JSON {
        let database = zone.ownersScope.rawValue
        guard let record else { return JSON(["database": database, "zoneID": zone]) }
        // The owner sees all of a share.
        var writer = RecordWriter(
            user: zone.owner, showsAccessRequests: true, writesExactValues: true, downloadURL: downloads)
        writer.zone = zone
        let removed = try Record(wire: record).sharing?.removed ?? []
        return JSON([
            "database": database, "record": try writer.json(record),
            "removedParticipants": removed.isEmpty ? nil : removed, "ignoresSchema": ignoresSchema ? true : nil,
        ])
    }
}
