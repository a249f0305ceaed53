import VirgaJSON

/// A device that keeps a copy of one database, as docs/sync.md says to, one small page at a time.
struct Replica {
    let client: Client
    let owner: Client
    let pageSize: Int
    /// The only record type that it follows.
    var type: String?

    /// For each zone, a summary of each record.
    private(set) var zones: [String: [String: String]] = [:]
    private(set) var staleZones: Set<String> = []
    private var lastDatabasePage = JSON.null
    private var lastZonePages: [String: JSON] = [:]

    init(_ client: Client, following owner: Client, pageSize: Int, type: String? = nil) {
        (self.client, self.owner, self.pageSize, self.type) = (client, owner, pageSize, type)
    }

    var guest: String? { client.database == "shared" ? client.userRecordName : nil }

    mutating func catchUp() async throws {
        repeat { try await fetchDatabasePage() } while lastDatabasePage["moreComing"] == .bool(true)
        while let zone = staleZones.min() { _ = try await fetchPage(of: zone) }
    }

    mutating func fetchDatabasePage() async throws {
        lastDatabasePage = try await client.databaseChanges(after: lastDatabasePage, limit: pageSize)
        for zone in lastDatabasePage.at("zones").elements {
            let name = try zone.string(at: "zoneID/zoneName")
            if zone["deleted"] == .bool(true) { forget(name) } else { staleZones.insert(name) }
        }
    }

    /// Returns the summaries of the records that it was sent.
    mutating func fetchPage(of zone: String) async throws -> [String: String] {
        let types = type.map { #","desiredRecordTypes":["\#($0)"]"# } ?? ""
        let page = try await client.addressing(zone, of: owner).zoneChanges(
            after: lastZonePages[zone] ?? .null, #""resultsLimit":\#(pageSize)\#(types)"#)
        if let code = page["serverErrorCode"]?.string {
            guard ["ZONE_NOT_FOUND", "CHANGE_TOKEN_EXPIRED"].contains(code) else { throw Failure("Refused: \(page)") }
            forget(zone)
            if code == "CHANGE_TOKEN_EXPIRED" { staleZones.insert(zone) }
            return [:]
        }
        var (records, sent) = (zones[zone] ?? [:], [String: String]())
        for record in page.at("records").elements {
            let name = try record.string(at: "recordName")
            sent[name] = record["deleted"] == .bool(true) ? nil : try Self.summary(of: record)
            records[name] = sent[name]
        }
        (zones[zone], lastZonePages[zone]) = (records, page)
        if page["moreComing"] == .bool(false) { staleZones.remove(zone) }
        return sent
    }

    private mutating func forget(_ zone: String) {
        (zones[zone], lastZonePages[zone]) = (nil, nil)
        staleZones.remove(zone)
    }

    private static func summary(of record: JSON) throws -> String {
        if let participants = record["participants"]?.elements {
            return ZoneModel.summary(
                guests: try participants.dropFirst().map { try $0.string(at: "userIdentity/userRecordName") })
        }
        return ZoneModel.summary(
            type: try record.string(at: "recordType"), version: Int(try record.integer(at: "fields/version/value")),
            parent: record.at("parent/recordName").string, share: record.at("share/recordName").string)
    }
}
