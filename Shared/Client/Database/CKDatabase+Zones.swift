import Foundation
import VirgaJSON
import VirgaWebProtocol

extension CKDatabase {
    public typealias ModifiedZones = (
        saveResults: [CKRecordZone.ID: Result<CKRecordZone, any Error>],
        deleteResults: [CKRecordZone.ID: Result<Void, any Error>]
    )

    public func allRecordZones() async throws -> [CKRecordZone] {
        try await call("zones/list")["zones"]?.elements.map { CKRecordZone(zoneID: try connection().zoneID(in: $0)) }
            ?? []
    }

    public func recordZones(for ids: [CKRecordZone.ID]) async throws -> [CKRecordZone.ID: Result<
        CKRecordZone, any Error
    >] {
        let results = try await items("zones/lookup", sending: ids.map(\.model.json), as: "zones", repliedIn: "zones")
        return Dictionary(
            pairs: zip(ids, results).map { id, result in (id, result.map { _ in CKRecordZone(zoneID: id) }) })
    }

    public func recordZone(for zoneID: CKRecordZone.ID) async throws -> CKRecordZone {
        try await recordZones(for: [zoneID]).only()
    }

    /// Deleting a zone that is not there succeeds, so a deletion can be repeated after a lost reply.
    @discardableResult
    public func modifyRecordZones(saving zones: [CKRecordZone], deleting ids: [CKRecordZone.ID]) async throws
        -> ModifiedZones
    {
        let operations = (zones.map { ("create", $0.zoneID) } + ids.map { ("delete", $0) }).map {
            JSON(["operationType": $0, "zone": JSON(["zoneID": $1.model])])
        }
        let results = try await items("zones/modify", sending: operations, as: "operations", repliedIn: "zones")
        let deletions = results.dropFirst(zones.count).map {
            $0.map { _ in }.flatMapError { CKError.zoneNotFound ~= $0 ? .success(()) : .failure($0) }
        }
        return (
            Dictionary(pairs: zip(zones, results).map { zone, result in (zone.zoneID, result.map { _ in zone }) }),
            Dictionary(pairs: zip(ids, deletions))
        )
    }

    @discardableResult
    public func save(_ zone: CKRecordZone) async throws -> CKRecordZone {
        try await modifyRecordZones(saving: [zone], deleting: []).saveResults.only()
    }

    @discardableResult
    public func deleteRecordZone(withID zoneID: CKRecordZone.ID) async throws -> CKRecordZone.ID {
        try await modifyRecordZones(saving: [], deleting: [zoneID]).deleteResults.only()
        return zoneID
    }

    // MARK: With completion handlers

    public func fetchAllRecordZones(completionHandler: @escaping ([CKRecordZone]?, (any Error)?) -> Void) {
        complete(completionHandler, with: allRecordZones)
    }

    public func fetch(
        withRecordZoneID zoneID: CKRecordZone.ID, completionHandler: @escaping (CKRecordZone?, (any Error)?) -> Void
    ) {
        complete(completionHandler) { try await self.recordZone(for: zoneID) }
    }

    public func fetch(
        withRecordZoneIDs ids: [CKRecordZone.ID],
        completionHandler: @escaping (Result<[CKRecordZone.ID: Result<CKRecordZone, any Error>], any Error>) -> Void
    ) {
        complete(completionHandler) { try await self.recordZones(for: ids) }
    }

    public func modifyRecordZones(
        saving zones: [CKRecordZone], deleting ids: [CKRecordZone.ID],
        completionHandler: @escaping (Result<ModifiedZones, any Error>) -> Void
    ) {
        complete(completionHandler) { try await self.modifyRecordZones(saving: zones, deleting: ids) }
    }

    public func save(_ zone: CKRecordZone, completionHandler: @escaping (CKRecordZone?, (any Error)?) -> Void) {
        complete(completionHandler) { try await self.save(zone) }
    }

    public func delete(
        withRecordZoneID zoneID: CKRecordZone.ID, completionHandler: @escaping (CKRecordZone.ID?, (any Error)?) -> Void
    ) {
        complete(completionHandler) { try await self.deleteRecordZone(withID: zoneID) }
    }
}
