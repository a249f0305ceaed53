import Testing
import VirgaJSON

@Suite struct LateIndexTests {
    private static func indexes(of type: String, in container: Container) async throws -> Int {
        try await container.admin("GET", "indexes").success().at("indexes").elements.count {
            $0["recordType"]?.string == type
        }
    }

    @Test func aLearntFieldIsIndexedForItsFirstQueryHoweverManyRecordsThereAre() async throws {
        let container = Container(on: try await Server("--query-budget", "100"))
        let ann = try await container.user("ann")
        // More than a new index takes at once.
        try await ann.apply(
            numbered("p", 700).enumerated().map {
                operation(
                    "create", $1, type: "Part",
                    fields: #"{"serial":{"value":\#($0)},"lot":{"value":\#($0 / 10)},"note":{"value":"none"}}"#)
            })
        let schema = try await container.exportSchema()
        #expect(try await Self.indexes(of: "Part", in: container) == 1)

        #expect(try await ann.names(QueryText.of("Part", filter("serial", "EQUALS", "699"))) == ["p0699"])
        let count = try await ann.aggregate(QueryText.of("Part", filter("lot", "EQUALS", "60"))).success()

        #expect(try count.integer(at: "groups/0/values/0/value") == 10)
        #expect(try await container.exportSchema() == schema)
        // Learning another field keeps them.
        try await ann.save("Part", "new", #"{"colour":{"value":"red"}}"#)
        #expect(try await Self.indexes(of: "Part", in: container) == 3)
    }

    @Test func aQuerySeesRecordsWhoseEntriesAreTooManyToWriteAtOnce() async throws {
        let server = try await Server("--query-budget", "100")
        let container = Container(on: server)
        try await container.importSchema("RECORD TYPE Bin (codes LIST<INT64> QUERYABLE);")
        let ann = try await container.user("ann").inPrivate
        func save(from first: Int) async throws {
            try await ann.apply(
                numbered("b", 200).enumerated().map { number, name in
                    let codes = (0..<30).map { first + number * 30 + $0 }
                    return operation("forceReplace", name, type: "Bin", fields: #"{"codes":{"value":\#(codes)}}"#)
                })
        }
        func bins(with code: Int) async throws -> [String] {
            try await ann.names(QueryText.of("Bin", filter("codes", "LIST_CONTAINS", "\(code)")))
        }

        try await save(from: 0)
        #expect(try await bins(with: 5999) == ["b0199"])
        try await save(from: 30)
        try await server.restart(with: 9)

        #expect(try await bins(with: 5999) == ["b0198"])
        try await server.virga("check").requireSuccess()
    }
}
