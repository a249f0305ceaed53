import Testing
import VirgaBasics
import VirgaDomain
import VirgaWire

@testable import VirgaRecords

struct BatchPartTests {
    private static let types = "RECORD TYPE Bin (views INT64, near LIST<REFERENCE>, shelf REFERENCE);"

    /// Two of these fill a part.
    private static func heavy(_ name: Text, _ more: FieldWrite...) -> RecordOperation {
        let near = [FieldValue](repeating: .reference(Reference(name: "x")), count: WriteWork.ofPart / 2)
        let list = FieldWrite(name: "near", value: .list(ValueList(kind: .reference, elements: near)))
        return RecordOperation(kind: .forceUpdate, name: name, type: "Bin", fields: [list] + more)
    }

    @Test(arguments: Backend.allCases) func aRepeatGoesOnFromThePartThatWasSaved(on backend: Backend) async throws {
        let records = try await LocalRecords(on: backend, types: Self.types)
        let increment = FieldWrite(name: "views", value: .int64(1), isIncrement: true)
        let batch = ["a", "b", "c", "d", "e"].map { Self.heavy($0, increment) }

        let first = try await records.modify(batch, key: "once")
        let repeated = try await records.modify(batch, key: "once")
        // The first attempt is still running, and must not save the second part again.
        let last = try await records.modify(batch, key: "once", after: first)
        let replay = try await records.modify(batch, key: "once")

        #expect([first, repeated, last, replay].map(\.reply.results.count) == [2, 4, 5, 5])
        #expect([first, repeated, last, replay].map(\.isRemembered) == [false, true, true, true])
        for operation in batch {
            let touch = RecordOperation(kind: .forceUpdate, name: operation.name)
            let saved = try #require(try await records.modify([touch]).reply.results.first?.record)
            #expect(try Record(wire: saved)[field: "views"] == .int64(1))
        }
    }

    @Test func aValidatedReferenceSharesAPartWithItsTarget() async throws {
        let records = try await LocalRecords(on: .sqlite, types: Self.types)
        let shelf = FieldWrite(name: "shelf", value: .reference(Reference(name: "d", action: .validate)))
        let batch = [Self.heavy("a", shelf)] + ["b", "c", "d", "e"].map { Self.heavy($0) }

        let results = try await records.modify(batch).reply.results

        #expect(results.map(\.name) == ["a", "b", "c", "d"] && results.allSatisfy { $0.error == nil })
    }
}
