import VirgaJSON

/// The text of an operation that creates a `Jar` or sets its fields, and moves it if there is a `parent`.
func saveJar(_ name: String, under parent: String? = nil, fields: String = "{}") -> String {
    let parent = parent.map { #""parent":{"recordName":"\#($0)"},"# } ?? ""
    return
        #"{"operationType":"forceUpdate","record":{"recordName":"\#(name)","recordType":"Jar",\#(parent)"fields":\#(fields)}}"#
}

extension Client {
    /// This client, addressing a zone of `owner`'s.
    func addressing(_ zone: String, of owner: Client) -> Client {
        with { $0.zoneID = #"{"zoneName":"\#(zone)","ownerRecordName":"\#(owner.userRecordName)"}"# }
    }

    /// Creates a zone, and returns a client of it.
    @discardableResult func addZone(_ name: String) async throws -> Client {
        let zone = inPrivate.addressing(name, of: self)
        let result = try await zone.modifyZone("create")
        guard result["serverErrorCode"] == nil else { throw Failure("Refused: \(result)") }
        return zone
    }

    /// Creates or deletes this client's zone. Returns the result, which may be an error.
    @discardableResult func modifyZone(_ kind: String) async throws -> JSON {
        try await call("zones/modify", #"{"operations":[{"operationType":"\#(kind)","zone":\#(body())}]}"#)
            .at("zones/0")
    }

    @discardableResult func modifyAtomically(_ operations: String...) async throws -> JSON {
        try await call("records/modify", body(#""atomic":true,"operations":[\#(operations.joined(separator: ","))]"#))
    }

    /// The page of this zone's changes that follows an earlier one, or the error in its place.
    func zoneChanges(after page: JSON = .null, _ options: String = "") async throws -> JSON {
        try await call("changes/zone", #"{"zones":[\#(body(#""syncToken":\#(page.at("syncToken"))"#, options))]}"#)
            .at("zones/0")
    }

    func databaseChanges(after page: JSON = .null, limit: Int = 200) async throws -> JSON {
        try await call("changes/database", #"{"syncToken":\#(page.at("syncToken")),"resultsLimit":\#(limit)}"#)
    }

    /// Creates a zone or database subscription, which must succeed. `options` are further members of it.
    func watch(_ id: String, _ options: String = "") async throws {
        let result = try await modifySubscription(
            "create", body(#""subscriptionID":"\#(id)","subscriptionType":"zone""#, options))
        guard result["serverErrorCode"] == nil else { throw Failure("Refused: \(result)") }
    }

    var wholeDatabase: Client { with { $0.zoneID = nil } }
}

extension JSON {
    /// The names in a page's `records` or `zones`, with a minus sign before each that was deleted.
    var changes: [String] {
        (self["records"] ?? at("zones")).elements.map {
            ($0["deleted"] == .bool(true) ? "-" : "") + (($0["recordName"] ?? $0.at("zoneID/zoneName")).string ?? "?")
        }
    }
}

extension Device {
    /// The subscription and the zone of each of the next zone or database notifications.
    func nextZones(_ count: Int = 1) async throws -> [String] {
        var notices: [String] = []
        while notices.count < count {
            let push = try await next().at("ck")
            let details = push["fet"] ?? push.at("met")
            notices.append(try details.string(at: "sid") + " " + details.string(at: "zid"))
        }
        return notices
    }
}
