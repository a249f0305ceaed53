import Foundation
import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaWire

@testable import VirgaRecordStore
@testable import VirgaRecords
@testable import VirgaSQL

/// The records service's use cases on a store, with no process, so that a test decides when each step is taken.
struct LocalRecords: Sendable {
    let store: TestStore
    let settings: WriteSettings
    let caller: Caller

    init(on backend: Backend, types: String) async throws {
        store = try await backend.newStore(.records)
        let keys = Scratch.newPath()
        try FileManager.default.createDirectory(atPath: keys, withIntermediateDirectories: false)
        for purpose in [KeyPurpose.signing, .encryption] { try KeyFile.create(purpose, in: keys) }
        settings = WriteSettings(signer: try Signer(keysIn: keys), cipher: try Cipher(keysIn: keys), userQuota: 1 << 30)
        let tenant = Tenant(container: "iCloud.org.example.\(UUID())", environment: .development)
        caller = Caller(
            tenant: tenant, scope: .public, user: Caller.administrator, device: nil, requestID: "",
            isAdministrator: true)
        try await store.write {
            _ = try Administration(connection: $0).importSchema(
                ImportSchemaRequest(
                    container: tenant.container, schema: Schema(ckdb: Bytes("DEFINE SCHEMA \(types)".utf8))))
        }
    }

    /// Saves the next part of the batch.
    @discardableResult func modify(
        _ operations: [RecordOperation], key: Text? = nil, after earlier: BatchProgress? = nil
    )
        async throws -> BatchProgress
    {
        let request = ModifyRequest(
            caller: caller, zone: .publicDefault, operations: operations,
            idempotency: key.map { Idempotency(key: $0, requestDigest: [1]) })
        return try await store.write {
            try DatabaseView(caller, in: $0).modify(request, after: earlier, settings: settings)
        }
    }
}
