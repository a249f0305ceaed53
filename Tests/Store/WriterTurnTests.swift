import Glibc
import Synchronization
import Testing
import VirgaBasics
import VirgaSystem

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

    /// The order in which work ran. None runs until the gate is opened, so that a test can queue all of it first.
    private final class Gate: Sendable {
        private let state = Mutex((isOpen: false, order: [String]()))

        var order: [String] { state.withLock { $0.order } }

        func open() { state.withLock { $0.isOpen = true } }

        func pass(_ name: String) {
            state.withLock { $0.order.append(name) }
            while !state.withLock({ $0.isOpen }) { usleep(5000) }
        }
    }

    @Test func anotherTenantsWriteOvertakesALongQueue() async throws {
        let (writer, gate) = (try await Backend.sqlite.newStore(Self.format).writer, Gate())
        defer { gate.open() }

        async let busy = writer.write(each: Array(0..<100), turn: { _ in Turn("busy") }, { _, _ in gate.pass("busy") })
        try await waitUntil("the writer is busy") { gate.order == ["busy"] }
        async let other: Void = writer.write(turn: Turn("other")) { _ in gate.pass("other") }
        try await waitUntil("the other write is queued") { await writer.backlog == 100 }
        // So that the first write is longer than a transaction may work.
        try await Task.sleep(for: .milliseconds(25))
        gate.open()
        _ = try await (busy, other)

        #expect(gate.order.firstIndex(of: "other") == 1 && gate.order.count == 101)
    }

    @Test func anotherTenantsReadOvertakesALongQueue() async throws {
        let (readers, gate) = (try await Backend.sqlite.newStore(Self.format).readers, Gate())
        defer { gate.open() }
        func read(as name: String) -> Task<Void, any Error> {
            EventLoop.task { try await readers.read(turn: Turn(name)) { _ in gate.pass(name) } }
        }

        var reads = (0..<100).map { _ in read(as: "busy") }
        try await waitUntil("a read has begun") { gate.order == ["busy"] }
        try await waitUntil("the rest are queued") { await readers.backlog == 99 }
        reads.append(read(as: "other"))
        try await waitUntil("the other read is queued") { await readers.backlog == 100 }
        gate.open()
        for read in reads { try await read.value }

        // The thread had two at hand, and one more has its turn.
        #expect(gate.order.firstIndex(of: "other") == 3)
    }

    /// Such a task lets others run at every `await`, even on its way into the line.
    @Test func turnsHoldForTasksThatDoNotPreferTheLoop() async throws {
        TestStore.eventLoop
        let (turnstile, gate) = (Turnstile(places: 1), Gate())
        gate.open()
        func pass(as name: String) -> Task<Void, Never> {
            Task {
                await turnstile.enter(Turn(name))
                gate.pass(name)
                await turnstile.leave()
            }
        }

        await turnstile.enter(.common)
        var tasks = (0..<100).map { _ in pass(as: "busy") }
        try await waitUntil("they are queued") { await turnstile.backlog == 100 }
        tasks.append(pass(as: "other"))
        try await waitUntil("the other is queued") { await turnstile.backlog == 101 }
        await turnstile.leave()
        for task in tasks { await task.value }

        #expect(gate.order.firstIndex(of: "other") == 1)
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
