import Testing
import VirgaJSON

@Suite struct HeavyBatchTests {
    @Test func aBatchTooHeavyToBeAtomicIsRefusedAndIsSavedInPartsOtherwise() async throws {
        let ann = try await Container().user("ann").inPrivate.with { $0.zoneID = #"{"zoneName":"Shed"}"# }
        try await ann.call(
            "zones/modify", #"{"operations":[{"operationType":"create","zone":{"zoneID":{"zoneName":"Shed"}}}]}"#)
        let places = [String](repeating: #"{"latitude":1,"longitude":2}"#, count: 2100).joined(separator: ",")
        let names = numbered("r", 11)
        let routes = names.map { operation("create", $0, type: "Route", fields: #"{"stops":{"value":[\#(places)]}}"#) }
        let operations = #""desiredKeys":[],"operations":[\#(routes.joined(separator: ","))]"#

        expect(
            try await ann.send("records/modify", ann.body(operations)), failsWith: "BAD_REQUEST",
            saying: "limit of 20000 units of work")
        #expect(try await ann.existing(names[0]).isEmpty)

        let retrying = ann.with { $0.headers["Idempotency-Key"] = "once" }
        let body = ann.body(#""atomic":false"#, operations)
        let saved = try await retrying.call("records/modify", body)
        #expect(saved.outcomes == names.map { _ in "OK" } && saved.recordNames == names)
        #expect(try await retrying.call("records/modify", body).at("records") == saved.at("records"))
    }
}
