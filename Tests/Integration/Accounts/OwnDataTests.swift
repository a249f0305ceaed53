import Foundation
import Testing
import VirgaJSON

@Suite struct OwnDataTests {
    @Test func anExportHoldsAllOfTheUsersDataAndNobodyElses() async throws {
        let container = try await Container()
        let (ann, bob) = (try await container.user("ann", email: "ann@example.org"), try await container.user("bob"))
        let (kitchen, photo) = (try await ann.addZone("Kitchen"), Data.random(count: 50))
        let secret = #"{"value":"1234","type":"STRING","isEncrypted":true}"#
        try await kitchen.save("Jar", "rye", #"{"pin":\#(secret),"photo":{"value":\#(kitchen.upload(photo))}}"#)
        // More than one page.
        let large = #"{"label":{"value":"\#(String(repeating: "x", count: 900_000))"}}"#
        for name in numbered("large", 12) { try await ann.inPrivate.save("Tin", name, large) }
        try await ann.save("Tin", "hers")
        try await bob.save("Tin", "his")
        try await bob.inPrivate.save("Tin", "his")
        try await kitchen.watch("kitchen")

        let url = "\(container.server.url)/virga/1/account/\(container.id)/development/export"
        let credentials = "?ckAPIToken=\(ann.apiToken ?? "")&ckWebAuthToken=\(ann.webAuthToken ?? "")"
        let download = try await Program.run("curl", "--silent", "--fail", "--noproxy", "*", url + credentials)
        let lines = try download.output.split(separator: "\n").map { try JSON(text: String($0)) }

        expect(lines[0], includes: #"{"account":{"email":"ann@example.org"}}"#)
        expect(lines[1], includes: #"{"database":"private","subscription":{"subscriptionID":"kitchen"}}"#)
        let records = try lines.dropFirst(2).dropLast().map {
            try $0.string(at: "database") + " " + $0.string(at: "record/recordName")
        }
        let names = [ann.userRecordName] + numbered("large", 12) + ["rye"]
        #expect(records == ["public \(ann.userRecordName)", "public hers"] + names.map { "private " + $0 })
        let rye = lines[lines.count - 2].at("record")
        expect(rye, includes: #"{"zoneID":{"zoneName":"Kitchen"},"fields":{"pin":\#(secret)}}"#)
        #expect(try await ann.download(rye.at("fields/photo/value")).body == photo)
        expect(lines[lines.count - 1], is: #"{"isComplete":true}"#)
    }

    @Test func deletingAnAccountTakesItsPrivateDataAssetsSubscriptionsAndTokens() async throws {
        let container = Container(on: try await Server("--receipt-lifetime", "3"))
        let visitor = try await container.visitor()
        let (ann, bob) = (try await visitor.join(as: "ann@example.org"), try await container.user("bob"))
        let (hers, his) = (try await ann.addZone("Kitchen"), try await bob.addZone("Cellar"))
        let photo = try await hers.save("Jar", "rye", #"{"photo":{"value":\#(hers.upload(.random(count: 50)))}}"#)
            .at("fields/photo/value")
        try await his.save("Jar", "wine")
        try await bob.accept(hers.share("rye", with: participant(bob)))
        try await ann.accept(his.share("wine", with: participant(ann)))
        try await ann.save("Jar", "public")
        try await ann.subscribe("jars", to: SharedKitchen.jars, #""firesOn":["delete"]"#)
        let (device, seen) = (try await ann.newDevice(), try await bob.inShared.databaseChanges())

        expect(try await ann.account("delete", #"{"userRecordName":"_other"}"#), failsWith: "BAD_REQUEST")
        _ = try await ann.account("delete", #"{"userRecordName":"\#(ann.userRecordName)"}"#).success()

        #expect(try await !ann.isSignedIn)
        #expect(try await visitor.signIn("ann@example.org").status == 401)
        #expect(try await bob.existing("public", ann.userRecordName) == ["public"])
        #expect(try await bob.inShared.databaseChanges(after: seen).changes == ["-Kitchen"])
        #expect(try await his.record("share").at("participants").elements.count == 1)
        try await waitUntil("the blob is collected") { try await bob.download(photo).status == 404 }
        try await waitUntil("the device is dropped") {
            try await container.server.send("GET", device.courierURL).status == 404
        }
        if let database = container.server.database {
            let rows = try await database.run(
                """
                SELECT count(*) FROM virga_subscriptions.subscriptions
                UNION ALL SELECT count(*) FROM virga_records.records WHERE name = 'rye'
                """)
            #expect(rows == ["0", "0"])
        }
        let successor = try await visitor.join(as: "ann@example.org")
        #expect(successor.userRecordName != ann.userRecordName)
        #expect(try await successor.inPrivate.databaseChanges().changes == [])
    }
}
