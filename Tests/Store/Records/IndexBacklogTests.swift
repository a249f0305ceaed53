import Testing
import VirgaBasics
import VirgaDomain
import VirgaTestBasics
import VirgaWire

@testable import VirgaQueries
@testable import VirgaRecordStore
@testable import VirgaRecords
@testable import VirgaSQL

struct IndexBacklogTests {
    private static func save(_ name: Text, codes: [Int64]?) -> RecordOperation {
        guard let codes else { return RecordOperation(kind: .forceDelete, name: name) }
        let list = FieldValue.list(ValueList(kind: .int64, elements: codes.map(FieldValue.int64)))
        return RecordOperation(
            kind: .forceReplace, name: name, type: "Bin", fields: [FieldWrite(name: "codes", value: list)])
    }

    /// Returns whether there was anything to do.
    @discardableResult private static func makePass(in records: LocalRecords, slices limit: Int = .max) async throws
        -> Bool
    {
        let pass = try await records.store.read { connection in
            try connection.indexBacklog.lines().first.map {
                try BacklogPass(reading: $0.line, in: connection).prepared()
            }
        }
        guard let pass else { return false }
        for slice in 0..<min(limit, pass.sliceCount) {
            #expect(try await records.store.write { try pass.write(slice: slice, in: $0) })
        }
        return true
    }

    private static func find(_ code: Int64, in records: LocalRecords) async throws -> (page: Int, count: FieldValue?) {
        let condition = Condition(filters: [Filter(field: "codes", comparator: .listContains, value: .int64(code))])
        let query = Query(type: "Bin", condition: condition)
        return try await records.store.read { connection in
            var engine = QueryEngine(
                connection: connection, signer: records.settings.signer, cipher: records.settings.cipher,
                budget: Budget(rows: 10_000, milliseconds: 60_000))
            let request = QueryRequest(caller: records.caller, zone: .publicDefault, query: query)
            let summary = try engine.summarize(
                SummaryRequest(caller: records.caller, zone: .publicDefault, query: query))
            return (
                try engine.run(request, isQuick: false).recordCount(),
                summary.groups.first?.values.first?.value
            )
        }
    }

    @Test(arguments: Backend.allCases) func queriesAreRightAtEveryStageOfTheBacklog(on backend: Backend) async throws {
        let records = try await LocalRecords(on: backend, types: "RECORD TYPE Bin (codes LIST<INT64> QUERYABLE);")
        var random = SeededGenerator(state: 20)
        var bins: [Text: [Int64]] = [:]
        var lagged = 0
        for _ in 0..<30 {
            let name = Text("b\(Int.random(in: 0..<4, using: &random))")
            let small = (0..<2).map { _ in Int64.random(in: 0..<3, using: &random) }
            let first: Int64 = 10 + small[0] * 300
            let long: [Int64] = small + Array(first...first + 1000)
            let choices: [[Int64]?] = [nil, small, small, long]
            bins[name] = choices[Int.random(in: 0..<4, using: &random)]
            try await records.modify([Self.save(name, codes: bins[name])])
            // None, one that is cut short, or a whole one.
            let slices = [0, 1, 1, Int.max][Int.random(in: 0..<4, using: &random)]
            if try await Self.makePass(in: records, slices: slices) { lagged += 1 }
            for code: Int64 in [0, 1, 2, 100] {
                let (found, expected) = (
                    try await Self.find(code, in: records), bins.values.count { $0.contains(code) }
                )
                #expect(found.page == expected)
                #expect(found.count == FieldValue.int64(Int64(expected)))
            }
        }
        while try await Self.makePass(in: records) {}

        let entries = try await records.store.read { [tenant = records.caller.tenant] connection in
            let catalog = try Catalog.load(tenant, in: connection)
            return try catalog.indexes(of: "Bin").filter(\.mayLag).map {
                try connection.indexEntries.count(of: $0.id, tenant: catalog.id)
            }
        }
        let expected: Int = bins.values.reduce(0) { $0 + Set($1).count }
        #expect(entries == [Int64(expected)])
        #expect(lagged > 5)
    }
}
