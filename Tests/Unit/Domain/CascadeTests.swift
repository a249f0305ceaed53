import Testing
import VirgaBasics
import VirgaDomain

struct CascadeTests {
    /// Numbered records, each with those that it has `DELETE_SELF` references to.
    private struct Graph {
        var targets: [Text: [Text]] = [:]

        init(_ choices: inout Choices) {
            let last = choices.number(0...24)
            for id in 0...last {
                targets[Text("\(id)")] = (0..<choices.number(0...2)).map { _ in Text("\(choices.number(0...last))") }
            }
        }

        /// What deleting the record must take, found by repetition and not by following links.
        func closure(of root: Text) -> Set<Text> {
            var doomed: Set = [root]
            for _ in targets { doomed.formUnion(targets.filter { !doomed.isDisjoint(with: $0.value) }.keys) }
            return doomed
        }
    }

    @Test(arguments: UInt64(1)...4)
    func whatACascadeWillReachIsKnownHoweverFewRecordsMayBeRead(seed: UInt64) throws {
        var choices = Choices(seed: seed)
        for _ in 0..<100 {
            let graph = Graph(&choices)
            var readsLeft = choices.number(0...40)
            let reach = Reach<Int>(
                from: ["0": 7],
                targets: { name in
                    readsLeft -= 1
                    return readsLeft < 0 ? nil : graph.targets[name]
                }, sources: { name in graph.targets.filter { $0.value.contains(name) }.map(\.key) })

            let reached = try graph.targets.keys.sorted().filter { try reach.origin(of: $0) == 7 }

            #expect(Set(reached) == graph.closure(of: "0"))
            #expect(try Set(reach.everything().keys) == graph.closure(of: "0"))
        }
    }

    @Test func nobodyCanKeepAnotherUsersPublicRecord() {
        #expect(ValidatedReferences.keepers(in: Sample.pantry, against: "bob") == .anyRecord)
        #expect(ValidatedReferences.keepers(in: .publicDefault, against: "bob") == .recordsCreated(by: "bob"))
        #expect(ValidatedReferences.keepers(in: .publicDefault, against: nil) == .nobody)
    }
}
