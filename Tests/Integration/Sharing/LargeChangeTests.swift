import Testing
import VirgaJSON

/// Changes that outlast their request's transaction, because their records are large.
@Suite struct LargeChangeTests {
    let kitchen: SharedKitchen
    var ann: Client { kitchen.ann }
    var bob: Client { kitchen.bob }

    /// Twelve heavy jars stand on `rye`, in the shelf that Bob shares.
    init() async throws {
        kitchen = try await SharedKitchen()
        try await kitchen.admitBob()
        let filling = #"{"value":"\#(String(repeating: "AAAA", count: 130_000))","type":"BYTES"}"#
        let fields = #"{"on":\#(reference(to: "rye", "DELETE_SELF")),"filling":\#(filling)}"#
        let jars = numbered("jar", 12).map { saveJar($0, under: "shelf", fields: fields) }.joined(separator: ",")
        try await ann.call("records/modify", ann.body(#""desiredKeys":[],"operations":[\#(jars)]"#))
    }

    @Test func aCascadeIsWholeOrNotBegunToWhoeverLooksMeanwhile() async throws {
        let (ann, bob) = (self.ann, self.bob)
        async let deletion: Void = ann.delete("rye")
        var seen = ["rye"]
        while !seen.isEmpty {
            seen = try await bob.names(SharedKitchen.jars).filter { $0 == "rye" || $0.hasPrefix("jar") }
            try #require(seen.isEmpty || seen.count == 13)
        }
        try await deletion
        #expect(try await ann.existing("jar0011", "shelf") == ["shelf"])
    }

    @Test func aHandOverHasArrivedWhenItIsAnswered() async throws {
        let link = try await ann.record("share").string(at: "shortGUID")
        try await ann.offer(link, to: bob)

        _ = try await bob.manage(link, "takeOver").success()

        #expect(try await bob.inPrivate.addressing("Kitchen", of: bob).names(SharedKitchen.jars).count == 15)
        #expect(try await ann.visibleJars() == ["diary"])
    }
}
