import Testing
import VirgaBasics

@testable import VirgaSQL

struct RowWriteTests {
    private static let jars = TableDefinition(
        "jars", columns: [.integer("home"), .integer("number"), .text("label"), .blob("note").optional],
        key: ["home", "number"], indexes: [.unique("jars_by_label", "home, label")])
    private static let log = TableDefinition(
        "log", columns: [.id, .integer("home"), .integer("step")], key: ["home", "id"])
    private static let format = StoreFormat(of: .records, tables: [jars, log], upgrades: [])

    private static let insertion = RowWrite(
        "INSERT INTO jars (home, number, label, note) VALUES ($1, $2, $3, $4)", of: jars,
        binding: ["home", "number", "label", "note"], keyCount: 2)
    private static let update = RowWrite(
        "UPDATE jars SET note = $3 WHERE home = $1 AND number = $2", of: jars, binding: ["home", "number", "note"],
        keyCount: 2, merge: RowWrite.keepingLater)
    private static let deletion = RowWrite(
        "DELETE FROM jars WHERE home = $1 AND number = $2", of: jars, binding: ["home", "number"], keyCount: 2)
    private static let entry = RowWrite(
        "INSERT INTO log (home, step) VALUES ($1, $2)", of: log, binding: ["home", "step"], keyCount: 0)

    /// What the tables should hold. A jar's label says which of the few places it has.
    private struct Model: Equatable {
        var jars: [String: Jar] = [:]
        var log: [Int64] = []
    }

    private struct Jar: Equatable {
        let number: Int64
        var note: Text?
    }

    private struct Dice {
        var state: UInt64

        mutating func roll(_ sides: Int) -> Int {
            state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
            return Int(state >> 33) % sides
        }
    }

    private static func stored(in connection: SQLConnection) throws -> Model {
        let jars = try connection.all("SELECT label, number, note FROM jars") {
            ($0.string(0), Jar(number: $0.integer(1), note: $0.optionalText(2)))
        }
        return Model(
            jars: Dictionary(uniqueKeysWithValues: jars),
            log: try connection.all("SELECT step FROM log ORDER BY id") { $0.integer(0) })
    }

    private static func play(_ steps: Int, on model: inout Model, _ dice: inout Dice, in connection: SQLConnection)
        throws
    {
        for _ in 0..<steps {
            let (place, number) = (dice.roll(12), Int64(dice.roll(1 << 30)))
            let (home, label, note) = (place % 3, "\(place)", [nil, "", "a\0b", "rye"][dice.roll(4)] as Text?)
            switch (dice.roll(40), model.jars[label]) {
            case (0, _): #expect(try stored(in: connection) == model)
            case (1...3, _) where steps > 2:
                var draft = model
                let isKept = dice.roll(2) == 0
                do {
                    try connection.undoingOnFailure {
                        try play(min(steps / 2, 10), on: &draft, &dice, in: connection)
                        if !isKept { throw Failure("undone") }
                    }
                    model = draft
                } catch is Failure {}
            case (_, nil):
                try connection.run(insertion, home, number, label, note)
                try connection.run(entry, home, number)
                model.jars[label] = Jar(number: number, note: note)
                model.log.append(number)
            case (..<22, let jar?):
                try connection.run(update, home, jar.number, note)
                model.jars[label]?.note = note
            case (_, let jar?):
                try connection.run(deletion, home, jar.number)
                model.jars[label] = nil
            }
        }
    }

    @Test(arguments: Backend.allCases) func gatheredWritesActAsIfEachRanAtOnce(on backend: Backend) async throws {
        let store = try await backend.newStore(Self.format)
        var model = Model()
        for seed in 1...10 as ClosedRange<UInt64> {
            model = try await store.write { [model] connection in
                var (model, dice) = (model, Dice(state: seed))
                try Self.play(100, on: &model, &dice, in: connection)
                return model
            }
            #expect(try await store.read(Self.stored) == model)
        }
    }

    @Test func workThatMightHaveBeenUndoneTakesNoTransactionIDAndNoStatementOfItsOwn() async throws {
        let store = try await Backend.postgres.newStore(Self.format)

        try await store.write { connection in
            for number in 1...200 {
                try connection.undoingOnFailure {
                    try connection.run(Self.insertion, 1, number, "\(number)", SQLValue.null)
                }
            }
        }

        let rows = try await store.read {
            try $0.all("SELECT count(*) FROM jars GROUP BY CAST(xmin AS TEXT), CAST(cmin AS TEXT)") { $0.integer(0) }
        }
        #expect(rows == [200])
    }
}
