import Foundation
import Testing
import VirgaJSON

@Suite struct RoleTests {
    static let schema = """
        CREATE ROLE Ranger;
        RECORD TYPE Report (text STRING, GRANT CREATE TO "_icloud", GRANT READ TO "_creator", GRANT READ, WRITE TO Ranger);
        """

    @Test func aRoleGivesItsRightsFromGrantToRevocation() async throws {
        let container = try await Container()
        try await container.importSchema(Self.schema)
        let (ann, bob) = (try await container.user("ann"), try await container.user("bob"))
        try await ann.save("Report", "anns")
        try await bob.save("Report", "bobs")
        let edit = [operation("forceUpdate", "anns", fields: #"{"text":{"value":"Seen"}}"#)]

        #expect(try await container.command("role", "grant", "Ranger", "bob").output == "bob holds Ranger.\n")
        #expect(try await bob.names(QueryText.of("Report")) == ["anns", "bobs"])
        #expect(try await bob.modify(edit).outcomes == ["OK"])
        #expect(try await ann.names(QueryText.of("Report")) == ["anns"])
        #expect(try await ann.modify(edit).outcomes == ["ACCESS_DENIED"])

        #expect(try await container.command("role", "revoke", "Ranger", "bob").status == 0)
        #expect(try await bob.names(QueryText.of("Report")) == ["bobs"])
        #expect(try await bob.modify(edit).outcomes == ["ACCESS_DENIED"])
        #expect(try await container.command("role", "grant", "Warden", "bob").errors.contains("no role 'Warden'"))
    }

    @Test func aRemovedRoleLeavesNoHolderAndNoGrant() async throws {
        let container = try await Container()
        try await container.importSchema(Self.schema + "RECORD TYPE Users (GRANT READ TO Ranger);")
        let bob = try await container.user("bob")
        try await container.user("ann").save("Report", "anns")
        #expect(try await container.admin("PUT", "users/bob/roles/Ranger").status == 200)

        try await container.importSchema("RECORD TYPE Report (text STRING);")
        #expect(try await !container.exportSchema().contains("Ranger"))

        try await container.importSchema(Self.schema)
        #expect(try await bob.names(QueryText.of("Report")) == [])
    }
}

@Suite struct UserRecordTests {
    @Test func aUserCanAddFieldsToTheirOwnRecordAndNothingMore() async throws {
        let container = try await Container()
        let (ann, bob) = (try await container.user("ann"), try await container.user("bob"))
        let name = ann.userRecordName

        try await ann.save("Users", name, #"{"nickname":{"value":"Annie"}}"#)

        expect(
            try await bob.record(name),
            includes: #"{"recordType":"Users","fields":{"nickname":{"value":"Annie"}}}"#)
        expect(try await ann.inPrivate.record(name), includes: #"{"recordType":"Users","fields":{"nickname":null}}"#)
        #expect(try await bob.modify([operation("forceUpdate", name)]).outcomes == ["ACCESS_DENIED"])
        for client in [ann, ann.inPrivate] {
            let attempts = [operation("forceDelete", name), operation("create", "extra", type: "Users")]
            #expect(try await client.modify(attempts).outcomes == ["ACCESS_DENIED", "ACCESS_DENIED"])
            expect(try await client.attempt(query: QueryText.of("Users")), failsWith: "BAD_REQUEST", saying: "Users")
        }
    }
}

@Suite struct EncryptedFieldTests {
    @Test func theValueComesBackAndIsInNoFileOrNotification() async throws {
        let server = try await Server()
        let ann = try await Container(on: server).user("ann").inPrivate.with { $0.headers["Idempotency-Key"] = "once" }
        let device = try await ann.newDevice()
        try await ann.subscribe(
            "all", to: QueryText.of("Safe"),
            #""firesOn":["create"],"notificationInfo":{"additionalFields":["pin","label"]}"#)
        let fields = """
            {"label":{"value":"in-the-open","type":"STRING"},
             "pin":{"value":"hidden-pin","type":"STRING","isEncrypted":true},
             "spares":{"value":["hidden-spare"],"type":"STRING_LIST","isEncrypted":true}}
            """

        expect(try await ann.save("Safe", "a", fields).at("fields"), is: fields)
        expect(try await ann.save("Safe", "a", fields).at("fields"), is: fields)
        expect(try await device.next().at("ck/qry/af"), is: #"{"label":"in-the-open"}"#)

        let databaseFiles = try await server.database?.files() ?? []
        func filesHolding(_ text: String) throws -> [String] {
            try (server.files(in: ".") + databaseFiles).filter {
                try Data(contentsOf: URL(filePath: $0)).range(of: Data(text.utf8)) != nil
            }
        }
        try await server.stop(with: SIGKILL)
        #expect(try filesHolding("in-the-open") != [])
        #expect(try filesHolding("hidden-") == [])
        #expect(!(server.output + server.errors).contains("hidden-"))

        try await server.start()
        let later = ann.with { $0.headers = [:] }
        expect(try await later.save("Safe", "a").at("fields"), is: fields)
        expect(try await later.record("a").at("fields"), is: fields)
        expect(try await later.query(QueryText.of("Safe")).at("records/0/fields"), is: fields)
    }

    @Test func itCannotBePublicOrPlainOrQueried() async throws {
        let container = try await Container()
        try await container.importSchema(#"RECORD TYPE Safe (pin ENCRYPTED STRING, GRANT CREATE TO "_icloud");"#)
        let ann = try await container.user("ann")
        func refusal(_ client: Client, _ pin: String) async throws -> String {
            try await client.modify([operation("create", "a", type: "Safe", fields: #"{"pin":\#(pin)}"#)])
                .string(at: "records/0/reason")
        }

        #expect(
            try await refusal(ann, #"{"value":"1","isEncrypted":true}"#)
                == "encrypted fields are not supported in the public database")
        #expect(try await refusal(ann.inPrivate, #"{"value":"1"}"#).contains("expected type ENCRYPTED_STRING"))
        expect(
            try await ann.inPrivate.attempt(query: QueryText.of("Safe", filter("pin", "EQUALS", #""1""#))),
            failsWith: "BAD_REQUEST",
            saying: "Field 'pin' has a value type of ENCRYPTED_STRING and cannot be queried using filter type EQUALS")
        expect(
            try await ann.inPrivate.attempt(query: QueryText.of("Safe", sortBy: QueryText.sort("pin"))),
            failsWith: "BAD_REQUEST", saying: "cannot be sorted")
        expect(
            try await ann.inPrivate.aggregate(QueryText.of("Safe"), #""groupBy":["pin"]"#), failsWith: "BAD_REQUEST")
    }
}

@Suite struct UniqueFieldTests {
    static let plain = "RECORD TYPE Badge (code STRING);"
    static let unique = "RECORD TYPE Badge (code STRING // virga: UNIQUE (code)\n);"

    private static func badge(_ name: String, _ code: String?) -> String {
        operation("forceUpdate", name, type: "Badge", fields: #"{"code":{"value":\#(code?.json ?? .null)}}"#)
    }

    @Test func aValueBelongsToOneRecordOfAZoneUntilItIsGivenUp() async throws {
        let container = try await Container()
        try await container.importSchema(Self.unique)
        let (ann, bob) = (try await container.user("ann").inPrivate, try await container.user("bob").inPrivate)
        let long = String(repeating: "x", count: 300)

        let batch = [
            ("a", "1"), ("b", "1"), ("c", nil), ("d", nil), ("e", long + "1"), ("f", long + "2"), ("g", long + "1"),
        ]
        #expect(
            try await ann.modify(batch.map(Self.badge)).outcomes
                == ["OK", "UNIQUE_FIELD_ERROR", "OK", "OK", "OK", "OK", "UNIQUE_FIELD_ERROR"])
        #expect(try await ann.existing("b", "g") == [])
        #expect(
            try await ann.modify([Self.badge("a", "1"), Self.badge("c", "1")]).outcomes == ["OK", "UNIQUE_FIELD_ERROR"])
        try await bob.apply([Self.badge("b", "1")])
        try await ann.apply([Self.badge("a", "2"), Self.badge("b", "1")])
        try await ann.apply([operation("forceDelete", "a"), Self.badge("c", "2")])
    }

    @Test func ofManyWhoRaceForAValueOneWins() async throws {
        let container = try await Container()
        try await container.importSchema(Self.unique)
        let ann = try await container.user("ann").inPrivate

        let outcomes = try await concurrently(12) { try await ann.modify([Self.badge("b\($0)", "1")]).outcomes }

        #expect(outcomes.joined().sorted() == ["OK"] + Array(repeating: "UNIQUE_FIELD_ERROR", count: 11))
    }

    @Test func aTypeTooLargeForOneTransactionIsCheckedFirst() async throws {
        let container = try await Container()
        try await container.importSchema(Self.plain)
        let ann = try await container.user("ann").inPrivate
        let codes = numbered("code", 1700)
        try await ann.apply(codes.map { Self.badge($0, $0) } + [Self.badge("twin", "code1699")])

        let refused = try await container.importFile("DEFINE SCHEMA " + Self.unique)
        #expect(refused.errors.contains("records 'code1699' and 'twin' have the same value"))
        #expect(try await !container.exportSchema().contains("UNIQUE"))

        try await ann.delete("twin")
        try await container.importSchema(Self.unique)
        #expect(try await ann.modify([Self.badge("twin", "code1699")]).outcomes == ["UNIQUE_FIELD_ERROR"])
    }

    @Test func itCannotBeDeclaredOrDeployedOverDuplicates() async throws {
        let container = try await Container()
        try await container.importSchema(Self.plain)
        try await container.deploySchema()
        let (trial, live) = (
            try await container.user("ann").inPrivate, try await container.production.user("ann").inPrivate
        )
        for client in [trial, live] { try await client.apply([Self.badge("a", "1"), Self.badge("b", "1")]) }

        let refused = try await container.importFile("DEFINE SCHEMA " + Self.unique)
        #expect(refused.errors.contains("Badge.code cannot be unique in development: records 'a' and 'b'"))
        #expect(try await !container.exportSchema().contains("UNIQUE"))

        try await trial.delete("b")
        try await container.importSchema(Self.unique)
        #expect(
            try await container.command("schema", "deploy", "--yes").errors.contains("cannot be unique in production"))
        #expect(try await !container.production.exportSchema().contains("UNIQUE"))

        try await live.delete("b")
        try await container.deploySchema()
        #expect(try await live.modify([Self.badge("b", "1")]).outcomes == ["UNIQUE_FIELD_ERROR"])
    }
}

@Suite struct DeclaredTypeTests {
    private func hiker() async throws -> Client {
        let container = try await Container()
        try await container.importSchema(
            "RECORD TYPE Walk (name STRING, day TIMESTAMP, steps INT64, pace DOUBLE, laps LIST<INT64>);")
        return try await container.user("ann").inPrivate
    }

    @Test func twoRecordsThatWereJustSavedBothComeBack() async throws {
        let ann = try await Container().user("ann")
        try await ann.apply(
            ["a", "b"].map { operation("create", $0, type: "Walk", fields: #"{"name":{"value":"x"}}"#) })

        #expect(try await ann.names(QueryText.of("Walk", filter("name", "EQUALS", #""x""#))) == ["a", "b"])
    }

    @Test func untaggedValuesAreReadByTheDeclaredType() async throws {
        let ann = try await hiker()
        let saved = try await ann.save(
            "Walk", "a", #"{"name":{"value":"a"},"day":{"value":1700000000000},"steps":{"value":9007199254740993}}"#)
        try await ann.save("Walk", "b", #"{"name":{"value":"b"},"day":{"value":5},"steps":{"value":9007199254740992}}"#)

        expect(saved.at("fields/day"), is: #"{"value":1700000000000,"type":"TIMESTAMP"}"#)
        for test in [
            filter("name", "IN", #"["a"]"#), filter("day", "GREATER_THAN", "1600000000000"),
            filter("day", "IN", "[1700000000000]"), filter("steps", "IN", "[0.5,9007199254740993]"),
        ] {
            #expect(try await ann.names(QueryText.of("Walk", test)) == ["a"], "\(test)")
        }
    }

    @Test func anEmptyListKeepsItsTypeAndNullClearsAField() async throws {
        let ann = try await hiker()
        try await ann.save("Walk", "a", #"{"name":{"value":"a"},"laps":{"value":[1]}}"#)

        try await ann.save("Walk", "a", #"{"name":{"value":null},"laps":{"value":[]}}"#)

        expect(try await ann.record("a").at("fields"), is: #"{"laps":{"value":[],"type":"INT64_LIST"}}"#)
        #expect(try await ann.names(QueryText.of("Walk", filter("name", "EQUALS", #""a""#))) == [])
    }

    @Test func numbersAsStringsAppliesToEveryReadAndCanBeWrittenBack() async throws {
        var ann = try await hiker()
        try await ann.call(
            "zones/modify", #"{"operations":[{"operationType":"create","zone":{"zoneID":{"zoneName":"Log"}}}]}"#)
        ann.zoneID = #"{"zoneName":"Log"}"#
        let fields = """
            {"steps":{"value":"9223372036854775807","type":"INT64"},"pace":{"value":"1.5","type":"DOUBLE"},
             "laps":{"value":["1","-2"],"type":"INT64_LIST"},"day":{"value":5,"type":"TIMESTAMP"}}
            """
        let exact =
            #"{"fieldName":"steps","comparator":"EQUALS","fieldValue":{"value":"9223372036854775807","type":"INT64"}}"#

        for (endpoint, members, path) in [
            ("records/modify", #""operations":[\#(operation("create", "a", type: "Walk", fields: fields))]"#, ""),
            ("records/lookup", #""records":[{"recordName":"a"}]"#, ""), ("records/changes", "", ""),
            ("records/query", #""query":\#(QueryText.of("Walk", exact))"#, ""),
            ("changes/zone", #""zones":[{"zoneID":{"zoneName":"Log"}}]"#, "zones/0/"),
        ] {
            let reply = try await ann.call(endpoint, ann.body(members, #""numbersAsStrings":true"#))
            expect(reply.at(path + "records/0/fields"), is: fields)
        }
        expect(try await ann.record("a").at("fields/steps/value"), is: "9223372036854775807")
    }
}
