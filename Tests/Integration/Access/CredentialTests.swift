import Foundation
import Testing
import VirgaJSON

@Suite struct ServerKeyTests {
    static let save = #"{"operations":[\#(saveJar("rye"))]}"#

    let app: Container
    let key: SigningKey
    let keyID: String

    var path: String { "/database/1/\(app.id)/development/public/records/modify" }

    init() async throws {
        (app, key) = (try await Container(), try await SigningKey())
        keyID = try await app.administer("key", "add", key.publicFile, "--label", "importer")
    }

    private func save(with headers: [String: String], at target: String? = nil) async throws -> Reply {
        try await app.server.send("POST", target ?? path, headers: headers, body: Data(Self.save.utf8))
    }

    @Test func aKeyActsAsAUserOfItsOwnUntilRevoked() async throws {
        let headers = try await key.headers(id: keyID, path: path, body: Self.save)
        let user = try await save(with: headers).success().string(at: "records/0/created/userRecordName")
        #expect(try await app.administer("key", "add", key.publicFile) == keyID)
        expect(
            try await JSON(text: app.administer("key", "list", "--json")),
            is: #"{"keys":[{"keyID":"\#(keyID)","label":"importer","userRecordName":"\#(user)","createdAt":"*"}]}"#)
        #expect(try await save(with: headers).status == 200)

        try await app.administer("key", "revoke", keyID)

        expect(try await save(with: headers), failsWith: "AUTHENTICATION_FAILED", saying: "no such key ID")
        #expect(try await !app.administer("key", "list").contains(keyID))
        await #expect(throws: Failure.self) { try await app.administer("key", "revoke", keyID) }
    }

    @Test func aSignatureOverAHexHashIsRefusedAsSuch() async throws {
        let hex = try await SigningKey.hash(Self.save).map { String(format: "%02x", $0) }.joined()
        for hash in [hex, Data(hex.utf8).base64EncodedString()] {
            let reply = try await save(with: key.headers(id: keyID, path: path, body: nil, hash: hash))
            expect(reply, failsWith: "AUTHENTICATION_FAILED", saying: "Authentication failed", "in hex")
        }
        #expect(try await app.user("ann").existing("rye") == [])
    }

    @Test func aDateMustBeWithinTenMinutes() async throws {
        func save(dated date: String) async throws -> Reply {
            try await self.save(with: key.headers(id: keyID, path: path, body: Self.save, date: date))
        }
        for seconds in [-900.0, 900] {
            expect(
                try await save(dated: (Date() + seconds).ISO8601Format()), failsWith: "AUTHENTICATION_FAILED",
                saying: "stale")
            #expect(try await save(dated: (Date() + seconds / 3).ISO8601Format()).status == 200)
        }
        for date in ["yesterday", "2031-03-04", "99999999999999999-01-01T00:00:00Z", "2031-99-99T99:99:99Z"] {
            expect(try await save(dated: date), failsWith: "AUTHENTICATION_FAILED", saying: "date")
        }
    }

    @Test func aSignatureCoversOneKeyBodyAndPath() async throws {
        for headers in [
            try await SigningKey().headers(id: keyID, path: path, body: Self.save),
            try await key.headers(id: keyID, path: path, body: "{}"),
            try await key.headers(id: keyID, path: path, body: nil, hash: ""),
            try await key.headers(id: keyID, path: path.replacing("modify", with: "lookup"), body: Self.save),
        ] {
            expect(try await save(with: headers), failsWith: "AUTHENTICATION_FAILED", saying: "signature")
        }
        let production = path.replacing("development", with: "production")
        let reply = try await save(with: key.headers(id: keyID, path: production, body: Self.save), at: production)
        expect(reply, failsWith: "AUTHENTICATION_FAILED", saying: "no such key ID")
    }

    @Test func bothSpellingsOfAnEmptyBodyAndOfAQueryAreAccepted() async throws {
        let path = path.replacing("records/modify", with: "zones/list")
        for (signed, hash) in [(path, nil), (path, ""), (path + "?v=1", nil)] {
            let headers = try await key.headers(id: keyID, path: signed, body: nil, hash: hash)
            #expect(try await app.server.send("GET", path + "?v=1", headers: headers).status == 200)
        }
    }

    @Test func onlyAPublicP256KeyIsRegistered() async throws {
        for file in [key.privateFile, try await SigningKey(curve: "secp384r1").publicFile] {
            await #expect(throws: Failure.self) { try await app.administer("key", "add", file) }
        }
    }
}

@Suite struct APITokenTests {
    let ann: Client
    var app: Container { ann.container }

    init() async throws { ann = try await Container().user("ann") }

    @Test func aTokenIsHeldToItsOrigins() async throws {
        let token = try await app.administer(
            "token", "add", "--origin", "https://App.example.org:443/", "--origin", "http://localhost:8080")
        func list(from origin: String?) async throws -> Reply {
            try await ann.signedOut.with { ($0.apiToken, $0.headers["Origin"]) = (token, origin) }.send("zones/list")
        }
        for origin in ["https://app.example.org", "http://localhost:8080", nil] {
            #expect(try await list(from: origin).status == 200)
        }
        for origin in ["http://app.example.org", "https://app.example.org.example.com", "http://localhost", "null"] {
            expect(try await list(from: origin), failsWith: "AUTHENTICATION_FAILED", saying: origin)
        }
        expect(
            try await JSON(text: app.administer("token", "list", "--json")).at("tokens/1"),
            includes: #"{"apiToken":"\#(token)","allowedOrigins":["https://app.example.org","http://localhost:8080"]}"#)
        await #expect(throws: Failure.self) { try await app.administer("token", "add", "--origin", "example.org") }
    }

    @Test func revokingATokenEndsItsSessionsAndNoOthers() async throws {
        let token = try await app.administer("token", "add")
        let session = try await JSON(text: app.administer("credentials", "--user", "ann", "--api-token", token))
        let kiosk = ann.with { ($0.apiToken, $0.webAuthToken) = (token, session["webAuthToken"]?.string) }
        #expect(try await kiosk.call("users/caller").string(at: "userRecordName") == ann.userRecordName)

        try await app.administer("token", "revoke", token)

        expect(try await kiosk.send("users/caller"), failsWith: "AUTHENTICATION_FAILED")
        expect(
            try await kiosk.with { $0.apiToken = ann.apiToken }.send("users/caller"),
            failsWith: "AUTHENTICATION_REQUIRED")
        #expect(try await ann.send("users/caller").status == 200)
        #expect(try await !app.administer("token", "list").contains(token))
    }
}
