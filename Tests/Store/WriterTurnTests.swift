import Glibc
import Synchronization
import Testing
import VirgaBasics

@testable import VirgaSQL

struct WriterTurnTests {
    private static let jars = TableDefinition("jars", columns: [.integer("grams")], key: ["grams"])
    private static let format = StoreFormat(of: .records, tables: [jars], upgrades: [])

    private static func weights(in connection: SQLConnection) throws -> [Int64] {
        try connection.all("SELECT grams FROM jars ORDER BY grams") { $0.integer(0) }
    }

    @Test func theTurnThatHasHadLeastTimeGoesNextAndSavesNoneUp() {
        var queue = FairQueue<String>()
        var order: [String] = []
        func serve(_ count: Int) {
            for _ in 0..<count {
                guard let next = queue.next else { return }
                order.append(next.item)
                queue.finish(next.turn, cost: next.item == "big" ? 100 : 30)
            }
        }
        for _ in 0..<5 { queue.add("big", turn: Turn("a")) }
        serve(3)
        for _ in 0..<5 { queue.add("small", turn: Turn("b")) }
        serve(10)

        #expect(order.dropFirst(3) == ["small", "small", "small", "small", "big", "small", "big"])
        #expect(queue.isEmpty)
    }

    @Test func anotherTenantsWriteIsCommittedBeforeMostOfALongQueue() async throws {
        let store = try await Backend.sqlite.newStore(Self.format)
        let hasBegun = Mutex(false)
        let isAnswered = Mutex(false)
        let queue = Task {
            await store.writer.write(
                each: Array(0..<3000), turn: { _ in Turn("busy") },
                { _, _ -> Bool in
                    hasBegun.withLock { $0 = true }
                    if isAnswered.withLock({ $0 }) { return true }
                    usleep(5000)
                    return false
                })
        }
        try await waitUntil("the writer is busy") { hasBegun.withLock { $0 } }

        try await store.writer.write(turn: Turn("other")) { try $0.run("INSERT INTO jars VALUES (1)") }
        isAnswered.withLock { $0 = true }

        #expect(try await queue.value.last?.get() == true)
    }

    @Test func anotherTenantsReadOvertakesALongQueue() async throws {
        let store = try await Backend.sqlite.newStore(Self.format)
        let isAnswered = Mutex(false)
        let readers = store.readers
        let isLater: @Sendable (SQLConnection) -> Bool = { _ in
            if isAnswered.withLock({ $0 }) { return true }
            usleep(20_000)
            return false
        }
        try await withThrowingTaskGroup(of: Bool.self) { queue in
            for _ in 0..<2000 { queue.addTask { try await readers.read(turn: Turn("busy"), isLater) } }
            try await waitUntil("the reads are queued") { await readers.backlog > 1000 }

            try await readers.read(turn: Turn("other")) { _ in }
            isAnswered.withLock { $0 = true }

            var overtaken = 0
            for try await wasLater in queue where wasLater { overtaken += 1 }
            #expect(overtaken > 900)
        }
    }

    @Test(arguments: Backend.allCases) func aFailureUndoesOnlyItsOwnWrites(on backend: Backend) async throws {
        let store = try await backend.newStore(Self.format)

        let outcomes = await store.writer.write(each: Array(1...9)) { connection, grams in
            try connection.run("INSERT INTO jars VALUES ($1)", grams)
            if grams % 3 == 0 { throw Failure("dropped") }
            try? connection.undoingOnFailure(isRare: true) {
                try connection.run("INSERT INTO jars VALUES ($1)", grams * 100)
                if grams % 2 == 0 { throw Failure("dropped") }
            }
        }

        #expect(outcomes.indices.filter { (try? outcomes[$0].get()) == nil } == [2, 5, 8])
        #expect(try await store.read { try Self.weights(in: $0) } == [1, 2, 4, 5, 7, 8, 100, 500, 700])
    }

    @Test func aTransactionRemembersWhatItReadUntilTheTableChanges() async throws {
        let store = try await Backend.sqlite.newStore(Self.format)

        try await store.write { connection in
            var reads = 0
            func weights() throws -> [Int64] {
                try connection.remembered(0, from: Self.jars) {
                    reads += 1
                    return try Self.weights(in: connection)
                }
            }
            var seen = [try weights(), try weights()]
            try? connection.undoingOnFailure {
                try connection.run("INSERT INTO jars VALUES (1)")
                seen.append(try weights())
                throw Failure("dropped")
            }
            seen.append(try weights())
            #expect(seen == [[], [], [1], []] && reads == 3)
        }
    }
}
