import Testing
import VirgaJSON

@Suite struct IndexUseTests {
    /// Production, so that only the declared indexes exist. The first three parts are the odd ones out.
    static let warehouse = Task {
        let container = try await Container()
        try await container.importSchema(
            """
            RECORD TYPE Part (
                serial INT64 QUERYABLE SORTABLE, code STRING QUERYABLE SEARCHABLE, lot STRING QUERYABLE,
                bins LIST<STRING> QUERYABLE, place LOCATION QUERYABLE SORTABLE, flaw STRING QUERYABLE,
                maker STRING, price INT64
                // virga: INDEX (maker, price DESC)
            );
            """)
        try await container.deploySchema()
        let ann = try await container.production.user("ann").inPrivate
        try await ann.apply(numbered("p", 400).enumerated().map { create($1, number: $0) })
        return ann
    }

    private static func create(_ name: String, number: Int) -> String {
        let isRare = number < 3
        return operation(
            "create", name, type: "Part",
            fields: """
                {"serial":{"value":\(number)},"code":{"value":"part \(name)"},
                 "lot":{"value":\(isRare ? "null" : #""usual""#)},"flaw":{"value":"\(isRare ? "bent" : "none")"},
                 "bins":{"value":\(isRare ? #"["rare","odd"]"# : #"["usual"]"#)},
                 "place":{"value":\(QueryText.place(Double(number) / 10, 20))},
                 "maker":{"value":"m\(number % 2)"},"price":{"value":\(number * 7 % 400)}}
                """)
    }

    static let narrowFilters: [(filter: String, index: String, count: Int)] = [
        (filter("serial", "EQUALS", "7"), "serial", 1), (filter("serial", "IN", "[7,9,999]"), "serial", 2),
        (filter("serial", "LESS_THAN", "3"), "serial", 3), (filter("serial", "LESS_THAN_OR_EQUALS", "3"), "serial", 4),
        (filter("serial", "GREATER_THAN", "396"), "serial", 3),
        (filter("serial", "GREATER_THAN_OR_EQUALS", "396"), "serial", 4),
        (filter("flaw", "NOT_EQUALS", #""none""#), "flaw", 3), (filter("flaw", "NOT_IN", #"["none","x"]"#), "flaw", 3),
        (filter("code", "BEGINS_WITH", #""part p001""#), "code", 10),
        (filter("flaw", "NOT_BEGINS_WITH", #""no""#), "flaw", 3),
        (filter("code", "CONTAINS_ALL_TOKENS", #""part P0007""#), "WORDS code", 1),
        (filter("code", "CONTAINS_ANY_TOKENS", #""p0007 p0008""#), "WORDS code", 2),
        (#"{"comparator":"CONTAINS_ALL_TOKENS","fieldValue":{"value":"part p0007"}}"#, "WORDS code", 1),
        (QueryText.near(QueryText.place(10, 20), metres: 12_000), "place", 3),
        (filter("bins", "LIST_CONTAINS", #""rare""#), "bins", 3),
        (filter("bins", "LIST_CONTAINS_ALL", #"["rare","odd"]"#), "bins", 3),
        (filter("bins", "LIST_CONTAINS_ANY", #"["rare","odd"]"#), "bins", 3),
        (filter("bins", "LIST_MEMBER_BEGINS_WITH", #""ra""#), "bins", 3),
        (filter("bins", "NOT_LIST_CONTAINS", #""usual""#), "bins", 3),
        (filter("bins", "NOT_LIST_CONTAINS_ALL", #"["usual"]"#), "bins", 3),
        (filter("bins", "NOT_LIST_CONTAINS_ANY", #"["usual","x"]"#), "bins", 3),
        (filter("bins", "NOT_LIST_MEMBER_BEGINS_WITH", #""us""#), "bins", 3),
        (#"{"fieldName":"lot","comparator":"IS_MISSING"}"#, "lot", 3),
        (filter("___recordID", "EQUALS", #"{"recordName":"p0007"}"#), "___recordID", 1),
        (#"{"or":[\#(filter("serial", "EQUALS", "7")),\#(filter("serial", "GREATER_THAN", "397"))]}"#, "serial", 3),
    ]

    @Test(arguments: narrowFilters)
    func eachComparatorIsServedByAnIndex(filter: String, index: String, count: Int) async throws {
        let plan = try await Self.warehouse.value.explain(QueryText.of("Part", filter))

        expect(plan, includes: #"{"indexes":["\#(index)"],"recordCount":\#(count)}"#)
        #expect(try plan.integer(at: "rowsExamined") <= 10)
    }

    @Test(arguments: [true, false])
    func aCompoundIndexServesAFilterWithASortOnAnotherField(isAscending: Bool) async throws {
        let ann = try await Self.warehouse.value
        let query = QueryText.of(
            "Part", filter("maker", "EQUALS", #""m1""#), sortBy: QueryText.sort("price", ascending: isAscending))
        let first = try await ann.query(query, #""resultsLimit":5"#)
        let prices = try first.at("records").elements.map { try $0.integer(at: "fields/price/value") }
        #expect(prices == (isAscending ? [1, 3, 5, 7, 9] : [399, 397, 395, 393, 391]))

        let plan = try await ann.explain(
            query, #""resultsLimit":5,"continuationMarker":\#(first.at("continuationMarker"))"#)
        expect(plan, includes: #"{"indexes":["maker, price DESC"],"orderedByIndex":true,"recordCount":5}"#)
        #expect(try plan.integer(at: "rowsExamined") <= 8)
    }

    @Test func aDistanceSortReadsOnlyTheNeighbourhood() async throws {
        let query = QueryText.of("Part", sortBy: QueryText.distance(from: QueryText.place(10, 20)))
        let plan = try await Self.warehouse.value.explain(query, #""resultsLimit":3"#)

        expect(plan, includes: #"{"indexes":["place"],"recordCount":3}"#)
        #expect(try plan.integer(at: "rowsExamined") <= 40)
    }

    @Test func aQueryWithoutAnIndexScansAndNamesTheOneItNeeds() async throws {
        let plan = try await Self.warehouse.value.explain(QueryText.of("Part", filter("price", "EQUALS", "7")))

        expect(
            plan,
            is: """
                {"indexes":["___createTime"],"rowsExamined":400,"orderedByIndex":true,"suggestedIndexes":["price"],
                 "recordCount":1}
                """)
    }

    @Test func developmentBuildsTheCompoundThatAQueryNeedsAndDeploysIt() async throws {
        let container = try await Container()
        let ann = try await container.user("ann")
        try await ann.apply(numbered("p", 40).enumerated().map { Self.create($1, number: $0) })
        let query = QueryText.of(
            "Part", filter("maker", "EQUALS", #""m1""#), sortBy: QueryText.sort("price", ascending: false))

        _ = try await ann.query(query, #""resultsLimit":5"#)
        try await waitUntil("the index is in the schema") {
            try await container.exportSchema().contains("// virga: INDEX (maker, price)")
        }

        expect(
            try await ann.explain(query, #""resultsLimit":5"#),
            is:
                #"{"indexes":["maker, price"],"rowsExamined":6,"orderedByIndex":true,"suggestedIndexes":[],"recordCount":5}"#
        )
        try await container.deploySchema()
        expect(try await container.production.user("ann").explain(query), includes: #"{"indexes":["maker, price"]}"#)
    }

    @Test func filtersWithTooManyRangesForAnIndexStillRun() async throws {
        let times = [0, 100].map { filter("___createTime", "NOT_IN", "\(Array($0..<$0 + 100))") }
        let query = QueryText.of("Part", times[0], times[1])

        #expect(try await Self.warehouse.value.query(query, #""resultsLimit":2"#).recordNames == ["p0000", "p0001"])
    }
}

@Suite struct QueryBudgetTests {
    @Test func aQueryPastTheBudgetIsRefusedWithItsCureAndOthersGoOn() async throws {
        let container = Container(on: try await Server("--query-budget", "100"))
        try await container.importSchema(
            "RECORD TYPE Part (serial INT64, lot INT64 QUERYABLE, place LOCATION SORTABLE);")
        try await container.deploySchema()
        let (live, trial) = (
            try await container.production.user("ann").inPrivate, try await container.user("ann").inPrivate
        )
        let parts = numbered("p", 150).enumerated().map {
            operation("create", $1, type: "Part", fields: #"{"serial":{"value":\#($0)},"lot":{"value":\#($0)}}"#)
        }
        for client in [live, trial] { try await client.apply(parts) }
        let costly = QueryText.of("Part", filter("serial", "EQUALS", "149"))

        try await concurrently(16) { number in
            if number % 2 == 0 {
                expect(
                    try await live.attempt(query: costly), failsWith: "BAD_REQUEST", saying: "budget of 100 rows",
                    "// virga: INDEX (serial)")
            } else {
                #expect(try await live.names(QueryText.of("Part", filter("lot", "EQUALS", "7"))) == ["p0007"])
            }
        }
        expect(try await live.aggregate(QueryText.of("Part")), failsWith: "BAD_REQUEST", saying: "budget of 100 rows")
        #expect(try await live.pages(QueryText.of("Part"), #""resultsLimit":50"#).flatMap(\.recordNames).count == 150)

        // Development asks for the index, so there the refusal passes.
        expect(try await trial.attempt(query: costly), failsWith: "TRY_AGAIN_LATER", saying: "(serial)", "being built")
        #expect(try await trial.names(costly) == ["p0149"])

        // Searching outwards takes more seeks than this budget has, but one record fits it.
        let bob = try await container.production.user("bob").inPrivate
        try await bob.save("Part", "far", #"{"place":{"value":\#(QueryText.place(-40, 170))}}"#)
        let nearest = QueryText.of("Part", sortBy: QueryText.distance(from: QueryText.place(40, 0)))
        #expect(try await bob.names(nearest) == ["far"])
    }
}
