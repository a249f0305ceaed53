import Testing
import VirgaJSON

@Suite struct AggregateTests {
    static let ledger = Task {
        let ann = try await Container().user("ann")
        let sales = [
            #""shop":{"value":"north"},"units":{"value":2},"tags":{"value":["x","y"]}"#,
            #""shop":{"value":"north"},"units":{"value":5},"tags":{"value":["x"]}"#, #""shop":{"value":"north"}"#,
            #""shop":{"value":"east"},"units":{"value":1.5}"#, #""units":{"value":-4}"#,
        ]
        for (number, fields) in sales.enumerated() { try await ann.save("Sale", "s\(number)", "{\(fields)}") }
        return ann
    }

    private static let everything = """
        "aggregates":[{"function":"COUNT"},{"function":"COUNT","fieldName":"units"},{"function":"SUM","fieldName":"units"},
          {"function":"MIN","fieldName":"units"},{"function":"MAX","fieldName":"units"},
          {"function":"AVERAGE","fieldName":"units"}]
        """

    /// Each group's values as an array, without their types.
    private func rows(_ reply: Reply) throws -> JSON {
        try reply.success().at("groups").elements.map { $0.at("values").elements.map { $0.at("value") } }.json
    }

    @Test func groupsComeInOrderAndSkipMissingValues() async throws {
        let reply = try await Self.ledger.value.aggregate(
            QueryText.of("Sale"), #"\#(Self.everything),"groupBy":["shop"]"#)

        expect(try rows(reply), is: "[[1,1,-4,-4,-4,-4.0],[1,1,1.5,1.5,1.5,1.5],[3,2,7,2,5,3.5]]")
        expect(
            reply.json.at("groups").elements.map { $0.at("fields/shop") }.json,
            is: #"[{"value":null},{"value":"east","type":"STRING"},{"value":"north","type":"STRING"}]"#)
    }

    @Test func aRecordReachedTwiceCountsOnce() async throws {
        let query = QueryText.of("Sale", filter("tags", "LIST_CONTAINS_ANY", #"["x","y"]"#))

        expect(try rows(await Self.ledger.value.aggregate(query)), is: "[[2]]")
    }

    @Test func noRecordsGiveZeroOrNullOrNoGroup() async throws {
        let (ann, query) = (try await Self.ledger.value, QueryText.of("Sale", filter("shop", "EQUALS", #""west""#)))

        expect(try rows(await ann.aggregate(query, Self.everything)), is: "[[0,0,0,null,null,null]]")
        expect(try await ann.aggregate(query, #""groupBy":["shop"]"#).json, is: #"{"groups":[]}"#)
    }

    @Test func integersAddExactlyUntilTheyPass64Bits() async throws {
        let ann = try await Container().user("ann")
        let sum = #""aggregates":[{"function":"SUM","fieldName":"units"}]"#
        for (name, units) in [("a", Int64.max), ("b", 5), ("c", -6)] {
            try await ann.save("Sale", name, #"{"units":{"value":\#(units)}}"#)
        }
        expect(try rows(await ann.aggregate(QueryText.of("Sale"), sum)), is: "[[9223372036854775806]]")
        expect(
            try rows(await ann.aggregate(QueryText.of("Sale"), sum + #","numbersAsStrings":true"#)),
            is: #"[["9223372036854775806"]]"#)

        try await ann.delete("c")
        expect(try rows(await ann.aggregate(QueryText.of("Sale"), sum)), is: "[[9.223372036854775808e18]]")
    }

    @Test func onlyWhatTheCallerMayReadIsCounted() async throws {
        let container = try await Container()
        try await container.importSchema(#"RECORD TYPE Sale (GRANT CREATE TO "_icloud", GRANT READ TO "_creator");"#)
        let (ann, bob) = (try await container.user("ann"), try await container.user("bob"))
        for (client, name) in [(ann, "a"), (bob, "b"), (bob, "c")] { try await client.save("Sale", name) }

        expect(try rows(await ann.aggregate(QueryText.of("Sale"))), is: "[[1]]")
        expect(try await ann.signedOut.aggregate(QueryText.of("Sale")), failsWith: "ACCESS_DENIED")
    }

    @Test(arguments: [
        (#""aggregates":[{"function":"SUM","fieldName":"shop"}]"#, "'shop'"), (#""groupBy":["tags"]"#, "'tags'"),
        (#""groupBy":["colour"]"#, "Unknown field 'colour'"), (#""aggregates":[{"function":"MAX"}]"#, "fieldName"),
        (#""aggregates":[{"function":"MEDIAN","fieldName":"units"}]"#, "aggregates[0].function"),
    ])
    func anAggregateThatMakesNoSenseIsRefused(options: String, reason: String) async throws {
        expect(
            try await Self.ledger.value.aggregate(QueryText.of("Sale"), options), failsWith: "BAD_REQUEST",
            saying: reason)
    }
}
