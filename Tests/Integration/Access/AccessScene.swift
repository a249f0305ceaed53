import Foundation
import VirgaJSON

/// The container and the requests that `AccessTableTests` runs on.
struct AccessScene {
    typealias Caller = AccessTableTests.Caller
    typealias Request = (operation: String, body: String?)

    /// It is in the names or values of all of Ann's things.
    static let mark = "belongs-to-ann"
    /// It is only in the record that she has not shared.
    static let secret = "dear-diary"

    private let ann: Client
    private let zone: Client
    private let clients: [Caller: Client]
    private let key: SigningKey
    private let keyID: String
    private let link: String

    init(key: SigningKey) async throws {
        let app = try await Container()
        try await app.importSchema(#"RECORD TYPE Note (text STRING QUERYABLE, GRANT READ, WRITE TO "_creator");"#)
        let ann = try await app.user("ann", email: Self.mark + "@example.org")
        let zone = try await ann.addZone(Self.mark)
        let (writer, reader) = (try await app.user("writer"), try await app.user("reader"))
        let (invited, removed) = (try await app.user("invited"), try await app.user("removed"))

        let fields = #"{"label":{"value":"\#(Self.mark)"},"photo":{"value":\#(try await ann.upload(Data([1])))}}"#
        let diary = saveJar("diary", fields: fields.replacing(Self.mark, with: Self.mark + Self.secret))
        for client in [ann, ann.inPrivate] { try await client.save("Jar", "rye", fields) }
        try await zone.apply([saveJar("shelf"), saveJar("rye", under: "shelf", fields: fields), diary])
        let guests = [participant(writer), participant(reader, "READ_ONLY"), participant(invited)]
        link = try await zone.share("shelf", with: guests[0], guests[1], guests[2], participant(removed))
        for guest in [writer, reader, removed] { try await guest.accept(link) }
        try await zone.apply([updateShare("share", participants: guests)])
        try await ann.subscribe(Self.mark, to: SharedKitchen.jars)
        for client in [ann.inPrivate, ann.inShared] { try await client.watch(Self.mark) }

        let publicKey = JSON(["publicKey": try contents(ofFile: key.publicFile)]).text
        keyID = try await app.admin("POST", "keys", publicKey).success().string(at: "keyID")
        clients = [
            .nobody: ann.signedOut.with { $0.apiToken = nil }, .apiToken: ann.signedOut, .ann: ann,
            .stranger: try await app.user("stranger"), .writer: writer, .reader: reader, .invited: invited,
            .removed: removed, .otherContainer: try await Container().user("ann").with { $0.container = app },
        ]
        (self.ann, self.zone, self.key) = (ann, zone, key)
    }

    func send(_ request: Request, in database: String, as caller: Caller) async throws -> Reply {
        let isVirgas = ["records/aggregate", "records/explain"].contains(request.operation)
        let prefix = isVirgas ? "/virga/1/database" : "/database/1"
        let path = "\(prefix)/\(ann.container.id)/development/\(database)/\(request.operation)"
        let body = request.body?.replacing("CALLER", with: "\(caller)")
        if let client = clients[caller] { return try await client.send(path: path, body) }
        return try await ann.server.send(
            body == nil ? "GET" : "POST", path, headers: key.headers(id: keyID, path: path, body: body),
            body: body.map { Data($0.utf8) })
    }

    /// Everything of Ann's. Each record has its change tag, and no field, since download URLs vary.
    func snapshot() async throws -> [JSON] {
        var parts = [try await zone.zoneChanges(#""desiredKeys":[]"#), try await zone.call("zones/list")]
        for client in [ann, ann.inPrivate] {
            parts.append(try await client.query(SharedKitchen.jars, #""desiredKeys":[]"#))
        }
        for client in [ann, ann.inPrivate, ann.inShared] { parts.append(try await client.call("subscriptions/list")) }
        return parts
    }

    func request(_ name: String, in database: String) throws -> Request {
        let zoneID = database == "public" ? #"{"zoneName":"_defaultZone"}"# : zone.zoneID ?? ""
        let (inZone, jars) = (#""zoneID":\#(zoneID)"#, #""query":\#(SharedKitchen.jars)"#)
        let (anns, links) = (#"{"subscriptionID":"\#(Self.mark)"}"#, #"{"shortGUIDs":[{"value":"\#(link)"}]}"#)
        let user = #"[{"userRecordName":"\#(ann.userRecordName)"}]"#
        func modify(_ operation: String) -> Request {
            ("records/modify", #"{\#(inZone),"operations":[\#(operation)]}"#)
        }
        func modify(_ noun: String, _ kind: String, _ item: String) -> Request {
            ("\(noun)s/modify", #"{"operations":[{"operationType":"\#(kind)","\#(noun)":\#(item)}]}"#)
        }
        func rereference(_ name: String) -> Request {
            ("assets/rereference", #"{\#(inZone),"assets":[{"recordName":"\#(name)","fieldName":"photo"}]}"#)
        }
        return switch name {
        case "lookup": ("records/lookup", #"{\#(inZone),"records":[{"recordName":"rye"}]}"#)
        case "lookup-diary": ("records/lookup", #"{\#(inZone),"records":[{"recordName":"diary"}]}"#)
        case "lookup-own": ("records/lookup", #"{"records":[{"recordName":"rye"}]}"#)
        case "query": ("records/query", "{\(inZone),\(jars)}")
        case "query-zone-wide": ("records/query", #"{"zoneWide":true,\#(jars)}"#)
        case "aggregate": ("records/aggregate", #"{\#(inZone),\#(jars),"groupBy":["label"]}"#)
        case "explain": ("records/explain", "{\(inZone),\(jars)}")
        case "explain-creators": ("records/explain", #"{\#(inZone),"query":{"recordType":"Note"}}"#)
        case "create": modify(saveJar("by CALLER", under: database == "public" ? nil : "shelf"))
        case "update": modify(saveJar("rye"))
        case "update-diary": modify(operation("forceUpdate", "diary"))
        case "delete": modify(operation("forceDelete", "rye"))
        case "delete-own": ("records/modify", #"{"operations":[\#(operation("forceDelete", "rye"))]}"#)
        case "share-create": modify(createShare("second", of: "diary", link: "READ_WRITE"))
        case "share-update": modify(updateShare("share", link: "READ_WRITE"))
        case "resolve", "accept": ("records/" + name, links)
        case "zones-list": ("zones/list", nil)
        case "zones-lookup": ("zones/lookup", #"{"zones":[\#(zoneID)]}"#)
        case "zones-create": modify("zone", "create", "{\(inZone.replacing(Self.mark, with: "Attic"))}")
        case "zones-delete": modify("zone", "delete", "{\(inZone)}")
        case "changes-database": ("changes/database", "{}")
        case "zones-changes": ("zones/changes", "{}")
        case "changes-zone": ("changes/zone", #"{"zones":[{\#(inZone)}]}"#)
        case "records-changes": ("records/changes", "{\(inZone)}")
        case "upload": ("assets/upload", #"{\#(inZone),"tokens":[{"recordType":"Jar","fieldName":"photo"}]}"#)
        case "rereference": rereference("rye")
        case "rereference-diary": rereference("diary")
        case "subscribe-query": modify("subscription", "create", #"{"subscriptionType":"query",\#(inZone),\#(jars)}"#)
        case "subscribe-zone": modify("subscription", "create", #"{"subscriptionType":"zone",\#(inZone)}"#)
        case "unsubscribe": modify("subscription", "delete", anns)
        case "subscriptions-list": ("subscriptions/list", nil)
        case "subscriptions-find": ("subscriptions/lookup", #"{"subscriptions":[\#(anns)]}"#)
        case "tokens-create": ("tokens/create", #"{"apnsEnvironment":"development"}"#)
        case "tokens-register": ("tokens/register", #"{"apnsEnvironment":"development","apnsToken":"00ff"}"#)
        case "users-caller": ("users/caller", nil)
        case "users-current": ("users/current", nil)
        case "users-discover": ("users/discover", #"{"lookupInfos":\#(user)}"#)
        case "users-by-email": ("users/lookup/email", #"{"users":[{"emailAddress":"dan@example.org"}]}"#)
        case "users-by-id": ("users/lookup/id", #"{"users":\#(user)}"#)
        default: throw Failure("The table has a row \(name), and there is no such request")
        }
    }
}
