import Testing
import VirgaSystem

struct RandomTests {
    @Test func timeOrderedUUIDsAreVersion7AndAlwaysAscend() {
        let names = (0..<10_000).map { _ in Random.timeOrderedUUID() }
        #expect(zip(names, names.dropFirst()).allSatisfy { $0 < $1 })
        #expect(names[0].wholeMatch(of: /[0-9a-f]{8}-[0-9a-f]{4}-7[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}/) != nil)
    }
}
