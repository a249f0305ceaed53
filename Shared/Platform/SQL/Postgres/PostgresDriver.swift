import VirgaSystem

/// Virga's statements, cursors and locks on one PostgreSQL session.
final class PostgresDriver: SQLDriver {
    enum Access {
        case snapshot, write
    }

    private struct Statement {
        let name: String
        let sql: String
        let mayWrite: Bool
        /// The one table that it may change, if that is known.
        let target: String?
        let valueCount: Int
    }

    /// Which of the statements that follow from one text is meant.
    private enum Form {
        case plain(StatementUse)
        case forEach(sharing: Int)

        var number: UInt8 {
            switch self {
            case .plain(let use): use.rawValue
            case .forEach(let shared): 8 + UInt8(shared)
            }
        }
    }

    private static let longestQueue = 500
    /// A statement can have at most 65,535 values.
    private static let longestList = 500

    let session: PostgresSession
    let isDistributed: Bool
    private(set) var schema: String
    private var statements = StatementCache<Statement>(for: .postgres)
    private var locks: [Int64: LockMode] = [:]
    /// Those that an earlier attempt came to need exclusively. Each is still taken in its turn, or two retries deadlock.
    private var promotedLocks: Set<Int64> = []
    /// Any error dooms the transaction, even if the work catches it.
    private var failure: SQLError?
    private(set) var needsLocks = false
    private var twoPhases = TwoPhaseGuard()
    private var gathered = GatheredWrites()
    /// `nil` outside `transaction`.
    private(set) var memories: Memories?
    /// Whether the transaction has had an answer from the server.
    private var hasHeard = false
    private(set) var isHurried = false
    /// The uptime at which a hurried transaction gives up on the work that it is doing.
    private var patienceEnd = Int64.max
    /// How many rows the last scan with each statement took.
    var lastScans = StatementCache<Int>(for: .postgres)

    init(_ address: PostgresAddress, schema: String) throws {
        session = try PostgresServer.at(address).connect(schema: schema)
        isDistributed = try Self.adaptToCitus(session)
        self.schema = schema
    }

    var connection: SQLConnection { SQLConnection(driver: self) }
    var dialect: Dialect { .postgres }

    /// Turns to another store, so that one transaction can span several.
    func use(schema: String) throws {
        try runScript("SET search_path = \(schema)")
        self.schema = schema
    }

    /// Commits what `work` does, or undoes it. `willCommit` is called once the outcome could be lost with the session.
    func transaction<Value>(
        _ access: Access, promoting promoted: Set<Int64> = [], willCommit: () -> Void = {},
        _ work: (SQLConnection) throws -> Value
    ) throws -> Value {
        (locks, promotedLocks, failure, needsLocks) = ([:], promoted, nil, access == .write)
        (twoPhases, memories, hasHeard) = (TwoPhaseGuard(), Memories(), false)
        defer { (gathered, memories, isHurried) = (GatheredWrites(), nil, false) }
        do {
            try connection.run(
                needsLocks
                    ? "BEGIN ISOLATION LEVEL READ COMMITTED" : "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            let value = try work(connection)
            if let failure { throw failure }
            try sendGathered(before: .read)
            if needsLocks, isDistributed { try connection.run(CitusMoment.passGate) }
            try session.requireTime()
            willCommit()
            // A read has all its answers. A pooler would drop its server connection if this one closed too soon.
            let needsAnswer = needsLocks || !hasHeard || session.queueLength > 0 || session.isPooled
            try session.queue("COMMIT", named: "commit")
            if needsAnswer { try session.finish(isCommitting: needsLocks) } else { try session.sendWithoutWaiting() }
            return value
        } catch {
            _ = try? session.finish()
            _ = try? session.runScript("ROLLBACK")
            throw failure ?? error
        }
    }

    func execute(
        _ sql: SQL, _ values: [any SQLBindable], for use: StatementUse, visit: (SQLRow) throws -> Bool
    ) throws -> Int64 {
        let statement = statement(sql, as: .plain(use), valueCount: values.count)
        try sendGathered(before: statement.mayWrite ? .write : use == .effect ? .lock : .read)
        if statement.mayWrite {
            memories?.forget(table: statement.target)
            try visitShards(beforeWriting: values)
        }
        try queue(statement, PostgresValues(values))
        var number: Int64 = 0
        switch use {
        case .effect: if session.queueLength >= Self.longestQueue { _ = try result() }
        case .changedRows: number = try result().changedRows
        case .rows: _ = try result().visitRows(visit)
        case .cursor: try read(cursor: statement.name, visit)
        case .page:
            let rows = try result()
            _ = try rows.visitRows(visit)
            number = Int64(rows.bytes)
        case .newID:
            _ = try result().visitRows {
                number = $0.integer(0)
                return false
            }
        }
        return number
    }

    /// It may be part of an upgrade, so it has no time limit.
    func runScript(_ sql: String) throws {
        try sendGathered(before: .write)
        memories?.forget()
        _ = try recordingFailure { try session.runScript(sql, mayTakeLong: true) }
    }

    /// Two holders of a shared lock that both waited for it exclusively would deadlock, so one starts over instead.
    func lock(_ name: String, _ mode: LockMode) throws {
        let key = key(ofLock: name)
        guard let held = locks[key] else { return try take(key, promotedLocks.contains(key) ? .exclusive : mode) }
        guard held == .shared, mode == .exclusive else { return }
        guard try connection.integer("SELECT pg_try_advisory_xact_lock($1)", key) == 1 else {
            return try fail(with: SQLError(kind: .needsLock(key), description: "others hold the lock \(name.quoted)"))
        }
        locks[key] = .exclusive
    }

    func fail(with error: SQLError) throws { try recordingFailure { throw error } }

    func undoingOnFailure<Value>(_ work: () throws -> Value) throws -> Value {
        let earlierLocks = locks
        gathered.mark(takingSavepoint: true)
        let value: Value
        do { value = try work() } catch {
            guard dropGathered() else { throw error }
            try queue("ROLLBACK TO work")
            try queue("RELEASE work")
            locks = earlierLocks
            throw error
        }
        if gathered.keep() { try queue("RELEASE work") }
        return value
    }

    // MARK: Transactions that several callers share

    /// From now on the transaction fails rather than wait this long for a lock.
    func hurry(milliseconds: Int64) throws {
        isHurried = true
        if isDistributed { try queue("SET LOCAL citus.propagate_set_commands = 'local'") }
        try queue(SQL(unsafeText: "SET LOCAL lock_timeout = \(milliseconds)"))
    }

    /// As `undoingOnFailure` without a savepoint. The transaction is doomed if `work` turns out to need one, or if it still
    /// asks the server for something after this long.
    func attempt<Value>(within milliseconds: Int64, _ work: () throws -> Value) throws -> Value {
        gathered.mark(takingSavepoint: false)
        patienceEnd = Clock.uptimeMilliseconds + milliseconds
        defer { patienceEnd = .max }
        do {
            let value = try work()
            _ = gathered.keep()
            return value
        } catch {
            if dropGathered() { try fail(with: SQLError(kind: .busy, description: "a write cannot be undone alone")) }
            throw error
        }
    }

    // MARK: Reading ahead

    func queueRead(_ sql: SQL, _ values: [any SQLBindable]) throws {
        try sendGathered(before: .lock)
        try queue(statement(sql, as: .plain(.rows)), PostgresValues(values))
    }

    /// The first `shared` values are the same in every row.
    func queueRead(_ sql: SQL, forEach rows: [[SQLValue]], sharing shared: Int) throws {
        try sendGathered(before: .lock)
        var values = PostgresValues()
        for (column, sample) in rows[0].enumerated() {
            if column < shared {
                values.append(sample)
            } else {
                values.append(column: column, of: rows, as: sample.postgresType)
            }
        }
        try queue(statement(sql, as: .forEach(sharing: shared)), values)
    }

    func awaitQueued() throws {
        if session.queueLength > 0 { _ = try result() }
    }

    /// Takes those of the locks that an earlier attempt came to need exclusively. The caller must take the rest as shared.
    func keysToShare(among names: [String]) throws -> [Int64] {
        guard needsLocks else { return [] }
        var keys: [Int64] = []
        for key in names.map(key(ofLock:)).sorted() where locks[key] == nil {
            if promotedLocks.contains(key) {
                try take(key, .exclusive)
            } else {
                locks[key] = .shared
                keys.append(key)
            }
        }
        return keys
    }

    // MARK: Gathered writes

    func gather(_ write: RowWrite, _ values: [any SQLBindable]) throws {
        if let failure { throw failure }
        let shard = isDistributed ? values.first as? any ShardKey : nil
        gathered.add(GatheredWrites.Entry(write: write, values: values.map(\.sqlValue), shard: shard))
        guard gathered.isFull || memories == nil else { return }
        try sendGathered(before: .read)
        try awaitQueued()
    }

    /// Returns whether the server has seen some of the latest mark's work.
    private func dropGathered() -> Bool {
        let (isPassed, hadWrites) = gathered.drop()
        if hadWrites { memories?.forget() }
        return isPassed
    }

    private func sendGathered(before sequel: GatheredWrites.Sequel) throws {
        for command in gathered.take(before: sequel) {
            guard case .run(let run) = command else {
                try queue("SAVEPOINT work")
                continue
            }
            for entries in isDistributed ? run.entries.grouped(by: { $0.shard?.shardValue }) : [run.entries] {
                if let shard = entries[0].shard { try visitShards(beforeWriting: [shard]) }
                for step in run.write.steps { try send(step, for: entries.map(\.values), binding: run.write.columns) }
            }
        }
    }

    private func send(_ sql: SQL, for rows: [[SQLValue]], binding: [TableDefinition.Column]) throws {
        let single = statement(sql, as: .plain(.effect))
        let types = binding.prefix(single.valueCount).map(\.postgresType)
        func values(of rows: ArraySlice<[SQLValue]>) -> PostgresValues {
            var values = PostgresValues()
            for row in rows {
                for (value, type) in zip(row, types) { values.append(value, as: type) }
            }
            return values
        }
        if rows.count > 1, !isDistributed {
            var arrays = PostgresValues()
            for (column, type) in types.enumerated() { arrays.append(column: column, of: rows, as: type) }
            return try queue(statement(sql, as: .forEach(sharing: 0)), arrays)
        }
        for start in stride(from: 0, to: rows.count, by: Self.longestList) {
            let part = rows[start...].prefix(Self.longestList)
            if part.count > 1, let list = SetwiseForm.listing(part.count, rowsOf: single.sql) {
                try recordingFailure { try session.queue(list, values(of: part)) }
            } else {
                for index in part.indices { try queue(single, values(of: part[index...index])) }
            }
            if session.queueLength >= Self.longestQueue { _ = try result() }
        }
    }

    // MARK: Statements

    private func visitShards(beforeWriting values: [any SQLBindable]) throws {
        guard isDistributed, needsLocks else { return }
        for key in twoPhases.keysToVisit(beforeWriting: values) { try queue(type(of: key).visit, [key]) }
    }

    /// Ahead of any gathered writes.
    private func queue(_ sql: SQL, _ values: [any SQLBindable] = []) throws {
        try queue(statement(sql, as: .plain(.effect)), PostgresValues(values))
    }

    private func queue(_ statement: Statement, _ values: PostgresValues) throws {
        try recordingFailure { try session.queue(statement.sql, named: statement.name, values) }
    }

    /// FNV-1a. Two names with one hash would only wait for each other.
    private func key(ofLock name: String) -> Int64 {
        "\(schema) \(name)".utf8.reduce(-0x340D_631B_7BDD_DCDB as Int64) { ($0 ^ Int64($1)) &* 0x100_0000_01B3 }
    }

    private func take(_ key: Int64, _ mode: LockMode) throws {
        try connection.run(
            mode == .shared ? "SELECT pg_advisory_xact_lock_shared($1)" : "SELECT pg_advisory_xact_lock($1)", key)
        locks[key] = mode
    }

    private func read(cursor: String, _ visit: (SQLRow) throws -> Bool) throws {
        defer { try? recordingFailure { try session.queue("CLOSE \(cursor)") } }
        var count = PageSize.first
        while true {
            try recordingFailure { try session.queue("FETCH \(count) FROM \(cursor)") }
            let rows = try result()
            guard try rows.visitRows(visit), rows.rowCount == count else { return }
            count = PageSize.after(count, ofBytes: rows.bytes)
        }
    }

    private func result() throws -> PostgresResult {
        try recordingFailure {
            guard patienceEnd == .max || Clock.uptimeMilliseconds < patienceEnd else {
                throw SQLError(kind: .busy, description: "a write takes too long to share a transaction")
            }
            guard let result = try session.finish() else {
                throw SQLError(kind: .fault, description: "nothing was sent")
            }
            hasHeard = true
            try session.requireTime()
            return result
        }
    }

    private func recordingFailure<Value>(_ work: () throws -> Value) throws -> Value {
        if let failure { throw failure }
        do { return try work() } catch let error as SQLError {
            failure = error
            throw error
        }
    }

    /// Only a `.page` needs `valueCount`.
    private func statement(_ sql: SQL, as form: Form, valueCount: Int = 0) -> Statement {
        let variant = form.number << 4 | (sql.rowLock?.rawValue ?? 0)
        if let known = statements[sql, variant: variant] { return known }
        let name = "s\(statements.count)"
        let text = sql.text(for: .postgres) + (sql.rowLock.map { " " + $0.clause } ?? "")
        let mayWrite = TwoPhaseGuard.mayWrite(text)
        let command =
            switch form {
            case .plain(.newID): text + " RETURNING id"
            case .plain(.cursor): "DECLARE \(name) NO SCROLL CURSOR FOR \(text)"
            case .plain(.page): text + " LIMIT $\(valueCount)"
            case .plain: text
            case .forEach(let shared):
                mayWrite ? SetwiseForm.ofWrite(text) : SetwiseForm.ofSelect(text, sharing: shared)
            }
        let statement = Statement(
            name: name, sql: command, mayWrite: mayWrite, target: SetwiseForm.target(of: text),
            valueCount: SetwiseForm.valueCount(of: text))
        statements[sql, variant: variant] = statement
        return statement
    }
}

extension SQL.RowLock {
    fileprivate var clause: String {
        switch self {
        case .exclusive: "FOR UPDATE"
        case .forChange: "FOR NO KEY UPDATE"
        case .againstDeletion: "FOR KEY SHARE"
        }
    }
}
