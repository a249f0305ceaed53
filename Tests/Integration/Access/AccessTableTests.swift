import Foundation
import Testing
import VirgaJSON

/// Each kind of caller against each operation in each database.
///
/// Every request is aimed at Ann's things: her public `rye`, and her zone, in which `shelf` and its child `rye` are
/// shared and `diary` is not. "own" rows name no zone, and so reach the caller's own database.
@Suite struct AccessTableTests {
    /// The table's columns.
    enum Caller: CaseIterable {
        case nobody, apiToken, ann, stranger, writer, reader, invited, removed, serverKey, otherContainer
    }

    /// `+` succeeds and shows something of Ann's, and `.` succeeds and shows nothing of hers. The rest are errors.
    static let codes: [Substring: String] = [
        "F": "AUTHENTICATION_FAILED", "R": "AUTHENTICATION_REQUIRED", "D": "ACCESS_DENIED", "N": "NOT_FOUND",
        "Z": "ZONE_NOT_FOUND", "B": "BAD_REQUEST",
    ]

    static let table = """
        lookup              public  F + + + + + + + + F   private F R + D D D D D D F   shared F R Z Z + + Z Z D F
        lookup-diary        public  F N N N N N N N N F   private F R + D D D D D D F   shared F R Z Z N N Z Z D F
        lookup-own          public  F + + + + + + + + F   private F R + N N N N N D F   shared F R B B B B B B D F
        query               public  F + + + + + + + + F   private F R + D D D D D D F   shared F R Z Z + + Z Z D F
        query-zone-wide     public  F + + + + + + + + F   private F R + . . . . . D F   shared F R . . + + . . D F
        aggregate           public  F + + + + + + + + F   private F R + D D D D D D F   shared F R Z Z + + Z Z D F
        explain             public  F . . . . . . . . F   private F R . D D D D D D F   shared F R Z Z D D Z Z D F
        explain-creators    public  F D D D D D D D D F   private F R . D D D D D D F   shared F R Z Z D D Z Z D F
        create              public  F R . . . . . . . F   private F R + D D D D D D F   shared F R Z Z + D Z Z D F
        update              public  F R + D D D D D D F   private F R + D D D D D D F   shared F R Z Z + D Z Z D F
        update-diary        public  F R B B B B B B B F   private F R + D D D D D D F   shared F R Z Z D D Z Z D F
        delete              public  F R . D D D D D D F   private F R . D D D D D D F   shared F R Z Z . D Z Z D F
        delete-own          public  F R . D D D D D D F   private F R . . . . . . D F   shared F R B B B B B B D F
        share-create        public  F R B B B B B B B F   private F R + D D D D D D F   shared F R Z Z D D Z Z D F
        share-update        public  F R B B B B B B B F   private F R + D D D D D D F   shared F R Z Z D D Z Z D F
        resolve             public  F R + D + + + D D F   private F R B B B B B B D F   shared F R B B B B B B D F
        accept              public  F R + D + + + D D F   private F R B B B B B B D F   shared F R B B B B B B D F
        zones-list          public  F . . . . . . . . F   private F R + . . . . . D F   shared F R . . + + . . D F
        zones-lookup        public  F . . . . . . . . F   private F R + D D D D D D F   shared F R Z Z + + Z Z D F
        zones-create        public  F B B B B B B B B F   private F R . D D D D D D F   shared F R B B B B B B D F
        zones-delete        public  F B B B B B B B B F   private F R + D D D D D D F   shared F R B B B B B B D F
        changes-database    public  F B B B B B B B B F   private F R + . . . . . D F   shared F R . . + + . + D F
        zones-changes       public  F B B B B B B B B F   private F R + . . . . . D F   shared F R . . + + . + D F
        changes-zone        public  F B B B B B B B B F   private F R + D D D D D D F   shared F R Z Z + + Z Z D F
        records-changes     public  F B B B B B B B B F   private F R + D D D D D D F   shared F R Z Z + + Z Z D F
        upload              public  F R . . . . . . . F   private F R . . . . . . D F   shared F R . . . . . . D F
        rereference         public  F R . . . . . . . F   private F R . D D D D D D F   shared F R Z Z . . Z Z D F
        rereference-diary   public  F R B B B B B B B F   private F R . D D D D D D F   shared F R Z Z B B Z Z D F
        subscribe-query     public  F R . . . . . . . F   private F R + D D D D D D F   shared F R Z Z B B Z Z D F
        subscribe-zone      public  F R B B B B B B B F   private F R + D D D D D D F   shared F R Z Z + + Z Z D F
        unsubscribe         public  F R + N N N N N N F   private F R + N N N N N D F   shared F R + N N N N N D F
        subscriptions-list  public  F R + . . . . . . F   private F R + . . . . . D F   shared F R + . . . . . D F
        subscriptions-find  public  F R + N N N N N N F   private F R + N N N N N D F   shared F R + N N N N N D F
        tokens-create       public  F R . . . . . . . F   private F R . . . . . . D F   shared F R . . . . . . D F
        tokens-register     public  F R . . . . . . . F   private F R . . . . . . D F   shared F R . . . . . . D F
        users-caller        public  F R + . . . . . . F   private F R + . . . . . D F   shared F R + . . . . . D F
        users-current       public  F R . . . . . . . F   private F R . . . . . . D F   shared F R . . . . . . D F
        users-discover      public  F R . . . . . . . F   private F R B B B B B B D F   shared F R B B B B B B D F
        users-by-email      public  F R . . . . . . . F   private F R B B B B B B D F   shared F R B B B B B B D F
        users-by-id         public  F R . . . . . . . F   private F R B B B B B B D F   shared F R B B B B B B D F
        """

    @Test func eachCallerGetsWhatTheTableSaysAndRefusalsChangeNothing() async throws {
        let key = try await SigningKey()
        var scene = try await AccessScene(key: key)
        for row in Self.table.split(separator: "\n").map({ $0.split(separator: " ") }) {
            let columns = Caller.allCases.count
            for start in stride(from: 1, to: row.count, by: columns + 1) {
                let cells = Array(zip(Caller.allCases, row.dropFirst(start + 1)))
                let isSpent = try await check(String(row[0]), in: String(row[start]), cells, on: scene)
                if isSpent { scene = try await AccessScene(key: key) }
            }
        }
    }

    /// Returns whether those who were allowed to have changed Ann's things.
    private func check(_ name: String, in database: String, _ cells: [(Caller, Substring)], on scene: AccessScene)
        async throws -> Bool
    {
        let request = try scene.request(name, in: database)
        func run(_ cells: [(Caller, Substring)]) async throws {
            for (caller, cell) in cells {
                let reply = try await scene.send(request, in: database, as: caller)
                let item = ["records", "zones", "subscriptions"].map { reply.json.at($0 + "/0") }.first { $0 != .null }
                let code = (reply.json["serverErrorCode"] ?? item?["serverErrorCode"])?.string
                let outcome = code ?? (reply.text.contains(AccessScene.mark) ? "+" : ".")
                #expect(
                    outcome == Self.codes[cell] ?? String(cell), "\(name) in \(database) by \(caller): \(reply.text)")
                if caller != .ann { #expect(!reply.text.contains(AccessScene.secret), "\(name) by \(caller)") }
            }
        }
        guard request.operation.hasSuffix("modify") || name == "accept" else {
            try await run(cells)
            return false
        }
        // What others may do in their own private databases must not reach Ann's either.
        let isHarmless = { (caller: Caller, cell: Substring) in
            Self.codes[cell] != nil || (database == "private" && caller != .ann)
        }
        let before = try await scene.snapshot()
        try await run(cells.filter(isHarmless))
        #expect(try await scene.snapshot() == before, "\(name) in \(database)")
        try await run(cells.filter { !isHarmless($0, $1) })
        return try await scene.snapshot() != before
    }
}
