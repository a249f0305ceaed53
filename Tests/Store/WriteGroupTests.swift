import Foundation
import Synchronization
import Testing
import VirgaSystem

@testable import VirgaSQL

struct WriteGroupTests {
    private static let jars = TableDefinition(
        "jars", columns: [.integer("home"), .integer("number")], key: ["home", "number"])
    private static let format = StoreFormat(of: .records, tables: [jars], upgrades: [])
    private static let insertion = RowWrite(
        "INSERT INTO jars (home, number) VALUES ($1, $2)", of: jars, binding: ["home", "number"], keyCount: 2)
    private static let grouping = Grouping<Int>(owner: { _ in "" }, rows: { _ in 1 }, readAhead: { _, _ in })

    private let database: Postgres.Database
    private let store: TestStore

    init() async throws {
        database = try await Postgres.shared.newDatabase()
        store = try await TestStore(Self.format, at: .postgres(PostgresAddress(url: database.url, poolSize: 4)))
    }

    /// Adds a jar for each number, and then runs `more`.
    private func add(_ numbers: [Int], _ more: @escaping @Sendable (SQLConnection, Int) throws -> Void = { _, _ in })
        async -> [String]
    {
        let results = await store.writer.write(each: numbers, grouping: Self.grouping) { connection, number in
            try connection.run(Self.insertion, 1, number)
            try more(connection, number)
        }
        return results.map { result in
            guard case .failure(let error) = result else { return "saved" }
            return error is MustGoAlone ? "alone" : "failed"
        }
    }

    private func numbers() async throws -> [Int64] {
        try await store.read { try $0.all("SELECT number FROM jars ORDER BY home, number") { $0.integer(0) } }
    }

    @Test func writesShareATransactionAndOneThatFailsLeavesNoTrace() async throws {
        var outcomes: [String] = []
        // A busy machine can make a group give up.
        try await waitUntil("the three have shared a transaction") {
            try await store.write { try $0.run("DELETE FROM jars") }
            outcomes = await add([1, 2, 3]) { _, number in if number == 2 { throw Failure("cracked") } }
            return try await store.read { try $0.integer("SELECT count(DISTINCT CAST(xmin AS TEXT)) FROM jars") } == 1
                && !outcomes.contains("alone")
        }

        #expect(outcomes == ["saved", "failed", "saved"])
        #expect(try await numbers() == [1, 3])
    }

    @Test func aWriteThatFailsAfterItsRowsWereSentUndoesItsGroup() async throws {
        let outcomes = await add([2, 1]) { connection, number in
            guard number == 2 else { return }
            _ = try connection.integer("SELECT count(*) FROM jars")
            throw Failure("cracked")
        }

        #expect(outcomes == ["alone", "alone"])
        #expect(try await numbers() == [])
    }

    @Test func aGroupWaitsForNoLockAndAWriteThatCameAloneDoes() async throws {
        @Sendable func lock(_ connection: SQLConnection, _ number: Int) throws {
            if number == 2 { try connection.run("SELECT pg_advisory_xact_lock(1)") }
        }

        let patient = try await database.holding("SELECT pg_advisory_xact_lock(1)") {
            #expect(await add([2, 1], lock) == ["alone", "alone"])
            let patient = Task { await add([2], lock) }
            #expect(await add([1], lock) == ["saved"])
            try await database.waitUntilBlocked()
            return patient
        }

        #expect(await patient.value == ["saved"])
        #expect(try await numbers() == [1, 2])
    }

    @Test func oneTenantCannotTakeEveryConnection() async throws {
        let begun = Mutex(0)
        let mayEnd = Mutex(false)
        let flood = Task {
            await store.writer.write(
                each: Array(1...10), turn: { _ in Turn("greedy") },
                { _, _ in
                    begun.withLock { $0 += 1 }
                    while !mayEnd.withLock({ $0 }) { usleep(1000) }
                })
        }
        try await waitUntil("the flood holds all that it may") { begun.withLock { $0 == 3 } }

        try await store.writer.write(turn: Turn("modest")) { try $0.run(Self.insertion, 1, 7) }

        #expect(begun.withLock { $0 } == 3)
        mayEnd.withLock { $0 = true }
        #expect(await flood.value.allSatisfy { (try? $0.get()) != nil })
        #expect(try await numbers() == [7])
    }

    @Test func onlyAWritersFirstConnectionPreparesTheStore() async throws {
        let checks = Mutex(0)
        let begun = Mutex(0)
        let writer = try await SQLWriter(Self.format, at: store.location) { _ in checks.withLock { $0 += 1 } }

        let results = await writer.write(each: [1, 2, 3]) { _, _ in
            begun.withLock { $0 += 1 }
            while begun.withLock({ $0 < 3 }) { usleep(1000) }
        }

        for result in results { try result.get() }
        #expect(checks.withLock { $0 } == 1)
    }
}
