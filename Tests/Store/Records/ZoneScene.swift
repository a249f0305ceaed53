import Foundation
import Testing
import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaTestServers
import VirgaWire

@testable import VirgaRecordStore
@testable import VirgaRecords
@testable import VirgaSQL

/// The records service's use cases on one transaction, with no housekeeping but what a test asks for. Ann owns the zones.
struct ZoneScene {
    static let guests: [Text] = ["bob", "cat"]

    let connection: SQLConnection
    let settings: WriteSettings
    /// Catalogs are cached by their tenant's name, across all the stores of a process.
    let tenant = Tenant(container: "iCloud.org.example.\(UUID())", environment: .development)

    static func run(on backend: Backend, _ body: @escaping @Sendable (ZoneScene) throws -> Void) async throws {
        let keys = Scratch.newPath()
        try FileManager.default.createDirectory(atPath: keys, withIntermediateDirectories: false)
        for purpose in [KeyPurpose.signing, .encryption] { try KeyFile.create(purpose, in: keys) }
        let settings = WriteSettings(
            signer: try Signer(keysIn: keys), cipher: try Cipher(keysIn: keys), userQuota: 1 << 30)
        try await backend.newStore(.records).write { connection in
            let scene = ZoneScene(connection: connection, settings: settings)
            let administration = Administration(connection: connection)
            try administration.createIfMissing(scene.tenant.container)
            for user in ["ann"] + guests {
                try connection.users.add(user, alias: nil, tenant: scene.catalog().id)
                try administration.createDefaultZoneAndUserRecords(of: user, in: scene.catalog())
            }
            try body(scene)
        }
    }

    /// Runs `work` with these budgets for requests and for slices.
    @discardableResult static func within<Value>(_ units: Int, _ work: () throws -> Value) throws -> Value {
        try WorkBudget.$ofRequest.withValue(units) { try WorkBudget.$ofSlice.withValue(units, operation: work) }
    }

    func catalog() throws -> Catalog { try Catalog.load(tenant, in: connection) }

    func addZone(_ name: Text) throws -> Zone {
        try connection.zones.add(ZoneID(name: name, owner: "ann"), tenant: catalog().id)
    }

    func view(of user: Text = "ann", in scope: Scope? = nil) throws -> DatabaseView {
        let scope = scope ?? (user == "ann" ? .private : .shared)
        return try DatabaseView(
            Caller(tenant: tenant, scope: scope, user: user, device: nil, requestID: ""), in: connection)
    }

    /// Returns the batch's own refusal, if it has one. In a custom zone it is atomic.
    @discardableResult
    func modify(_ operations: [RecordOperation], in zone: ZoneID, as user: Text = "ann") throws -> VirgaError? {
        let view = try view(of: user)
        let request = ModifyRequest(caller: view.caller, zone: zone, operations: operations)
        do {
            let reply = try connection.undoingOnFailure { try view.modify(request, settings: settings).reply }
            return reply.results.compactMap(\.error).first { $0.code != .atomicError }
        } catch let refusal as VirgaError {
            return refusal
        }
    }

    /// Does nothing if there is no such share.
    func accept(_ share: Text, in zone: Zone, as user: Text) throws {
        guard let link = try connection.records.find(share, in: zone.key)?.decoded().shortGUID else { return }
        let view = try view(of: user, in: .public)
        _ = try view.resolveShares(
            ResolveSharesRequest(caller: view.caller, shortGUIDs: [Text(link)], accepts: true), cipher: settings.cipher)
    }

    /// Does slices until the zone's jobs hold up no more than `backlog`, and returns how many that took.
    @discardableResult func settle(_ zone: Zone, to backlog: Zone.Backlog = .nothing) throws -> Int {
        var slices = 0
        while let left = try connection.zones.find(zone.key)?.backlog, left.rawValue > backlog.rawValue {
            try ZoneWriter.continueJobs(in: zone.key, on: connection)
            slices += 1
            try #require(slices < 1000)
        }
        return slices
    }

    /// Each record's share, or an empty name.
    func shares(in zone: Zone) throws -> [Text: Text] {
        let records = try connection.records.outlines(in: zone.key, after: "", limit: 10_000)
        return Dictionary(uniqueKeysWithValues: records.map { ($0.name, $0.share ?? "") })
    }

    /// The names that the user's feed does not give as deleted.
    func feed(of user: Text, in zone: Zone) throws -> Set<Text> {
        let changes = try connection.recordChanges.page(of: user, after: "", limit: 10_000, in: zone.key)
        return Set(changes.filter { !$0.isTombstone }.map(\.name))
    }
}

extension RecordOperation {
    static func jar(_ name: Text, under parent: Text? = nil, on shelf: Text? = nil, pinning pinned: Text? = nil) -> Self
    {
        let links: [(String, Text?, ReferenceAction)] = [("shelf", shelf, .deleteSelf), ("pinned", pinned, .validate)]
        let fields = links.compactMap { field, target, action in
            target.map { FieldWrite(name: field, value: .reference(Reference(name: $0, action: action))) }
        }
        return RecordOperation(kind: .forceReplace, name: name, type: "Jar", fields: fields, parent: parent)
    }

    /// Anyone may join it.
    static func sharing(_ root: Text?, as name: Text) -> Self {
        RecordOperation(
            kind: .create, name: name, type: Share.recordType,
            share: ShareWrite(root: root, publicPermission: .readWrite))
    }

    static func deleting(_ name: Text) -> Self { RecordOperation(kind: .forceDelete, name: name) }
}
