import CPostgres
import Glibc
import VirgaBasics
import VirgaSystem

/// One libpq connection in pipeline mode: commands are queued, and `finish` waits for them all in one round trip.
final class PostgresSession {
    private struct Queued {
        let sql: String
        /// The name of the statement that it prepares.
        var prepares: String?
        var receive: ((PostgresResult) -> Void)?
    }

    /// How often a wait looks up, to see whether it is still wanted.
    private static let waitSlice: Int32 = 200

    let server: PostgresServer
    /// Longer than any wait for a lock. A server that is silent for this long counts as gone.
    var silenceMilliseconds: Int64 = 30_000
    /// Its place among the URL's several hosts. The session ends when that is no longer the primary.
    var host: Int?
    /// A statement that outlasts this is stopped, which ends the session.
    var deadline: Deadline?
    /// Set by each statement that changes a row.
    var hasChangedRows = false
    private(set) var processID: Int32 = 0
    private(set) var serverStart = ""
    /// How often it has waited for queued commands.
    private(set) var roundTrips = 0

    private let handle: OpaquePointer
    private var queued: [Queued] = []
    /// How many commands `sendWithoutWaiting` has sent whose results have not been read.
    private var unawaited = 0
    private var prepared = Set<String>()
    /// Begins each statement's name behind a pooler, so that a mix-up of sessions cannot run another's statement.
    private var namePrefix = ""
    private var isBroken = false
    private var isCommitting = false
    private var hasHungUp = false
    private var wasWarned = false

    /// Only connects. `options` stand for the URL, to reach one of its hosts.
    init(bareTo server: PostgresServer, options: [String: String]?) throws {
        // The URL comes after the defaults, so that what it says wins.
        let options =
            [
                ("fallback_application_name", "virga"), ("connect_timeout", "5"),
                ("target_session_attrs", "read-write"), ("keepalives_idle", "10"), ("keepalives_interval", "5"),
                ("keepalives_count", "3"),
                // Keepalives are not sent while data waits to be acknowledged.
                ("tcp_user_timeout", "25000"),
                // An empty value counts as none.
                ("sslrootcert", server.address.rootCertificates ?? ""),
            ] + (options?.map { ($0, $1) } ?? [("dbname", server.address.url)]) + [("client_encoding", "UTF8")]
        let (keys, values) = (options.map { strdup($0.0) }, options.map { strdup($0.1) })
        defer { for string in keys + values { free(string) } }
        guard
            let handle = PQconnectdbParams(
                keys.map { UnsafePointer($0) } + [nil], values.map { UnsafePointer($0) } + [nil], 1)
        else { throw SQLError(kind: .busy, description: "libpq is out of memory") }
        self.handle = handle
        self.server = server
        guard PQstatus(handle) == CONNECTION_OK, PQsetnonblocking(handle, 1) == 0 else { throw lost() }
        // This also keeps libpq from printing notices to standard error, among the log's lines.
        PQsetNoticeReceiver(
            handle,
            { context, notice in
                guard let context, PostgresSession.castsDoubtOnCommit(notice) else { return }
                Unmanaged<PostgresSession>.fromOpaque(context).takeUnretainedValue().wasWarned = true
            }, Unmanaged.passUnretained(self).toOpaque())
    }

    deinit {
        // Closing a socket that has unread input resets it, which the server would log.
        if unawaited > 0 { PQconsumeInput(handle) }
        PQfinish(handle)
    }

    var socket: Int32 { PQsocket(handle) }
    var queueLength: Int { queued.count }
    /// A pooler makes up the process ID that it greets a client with.
    var isPooled: Bool { processID != PQbackendPID(handle) }

    /// Notices, without a round trip, a server that has hung up or been deposed since the last use.
    var isUsable: Bool {
        var probe = pollfd(fd: socket, events: Int16(POLLIN), revents: 0)
        while !hasEnded, poll(&probe, 1, 0) > 0 { isBroken = PQconsumeInput(handle) == 0 }
        return !hasEnded && !isDeposed && PQstatus(handle) == CONNECTION_OK
    }

    var hasEnded: Bool { isBroken || hasHungUp }
    private var isDeposed: Bool { host.map { server.watch?.isPrimary($0) == false } ?? false }

    /// Learns which server process is at the other end.
    func identify() throws {
        let row = try runScript("SELECT pg_backend_pid(), pg_postmaster_start_time(), pg_is_in_recovery()")
        guard row.count == 3, row[2] == "f" else { throw lost("the server is a standby") }
        (processID, serverStart) = (Int32(row[0]) ?? 0, row[1])
    }

    func configure(schema: String) throws {
        // Any other encoding would fail on the first text that it cannot hold. SQL_ASCII converts nothing.
        let encoding = PQparameterStatus(handle, "server_encoding").map { String(cString: $0) } ?? "UTF8"
        guard ["UTF8", "SQL_ASCII"].contains(encoding) else {
            throw UsageError("the database of \(Flag.databaseURL.label) has the encoding \(encoding), and needs UTF8")
        }
        if isPooled { namePrefix = String(UInt32.random(in: 0...UInt32.max), radix: 36) + "_" }
        // Whoever had the server's session before must not go on in it with these settings.
        try runScript((isPooled ? "DEALLOCATE ALL; " : "") + Self.settings(schema: schema))
    }

    /// The payload of each NOTIFY that another session has sent since the last call, by its channel.
    func takeNotifications() -> [String: [String]] {
        var payloads: [String: [String]] = [:]
        while let notification = PQnotifies(handle) {
            let (sender, channel) = (notification.pointee.be_pid, String(cString: notification.pointee.relname))
            if sender != processID {
                payloads[channel, default: []].append(String(cString: notification.pointee.extra))
            }
            PQfreemem(notification)
        }
        return payloads
    }

    func requireTime() throws {
        if deadline?.hasPassed == true { throw SQLError.late }
    }

    /// Returns once the synchronous standby, if the server has one, has everything that is committed now. Only a
    /// transaction that has written to the log waits for that, so this one writes an empty message.
    func awaitStandby() throws {
        try runScript(
            """
            SELECT set_config('synchronous_commit', 'on', true), set_config('client_min_messages', 'warning', true),
            pg_logical_emit_message(true, 'virga', '') WHERE current_setting('synchronous_standby_names') <> ''
            """, isCommitting: true)
    }

    /// Several statements need the simple protocol, which a pipeline does not allow. Returns the last one's first row.
    @discardableResult
    func runScript(_ sql: String, mayTakeLong: Bool = false, isCommitting: Bool = false) throws -> [String] {
        try finish()
        guard !hasEnded, PQexitPipelineMode(handle) == 1, PQsendQuery(handle, sql) == 1 else { throw lost() }
        (self.isCommitting, wasWarned) = (isCommitting, false)
        var row: [String] = []
        var failure: SQLError?
        while !isBroken, let result = try nextResult(mayTakeLong: mayTakeLong) {
            if result.isSuccess { row = result.texts } else { failure = noting(result.error(in: sql)) }
        }
        guard isBroken || PQenterPipelineMode(handle) == 1 else { throw lost() }
        if let failure = failure ?? doubtAboutCommit { throw failure }
        return row
    }

    /// Queues a command that is not worth preparing.
    func queue(_ sql: String, _ values: PostgresValues = PostgresValues()) throws {
        guard !isBroken else { throw lost() }
        let status = values.withArguments {
            PQsendQueryParams(handle, sql, Int32(values.types.count), values.types, $0, $1, $2, 1)
        }
        guard status == 1 else { throw lost() }
        queued.append(Queued(sql: sql))
    }

    /// Queues a statement, which is prepared under `name` on its first use.
    func queue(_ sql: String, named name: String, _ values: PostgresValues = PostgresValues()) throws {
        let (name, count) = (namePrefix.isEmpty ? name : namePrefix + name, Int32(values.types.count))
        guard !isBroken else { throw lost() }
        if prepared.insert(name).inserted {
            guard PQsendPrepare(handle, name, sql, count, values.types) == 1 else { throw lost() }
            queued.append(Queued(sql: sql, prepares: name))
        }
        let status = values.withArguments { PQsendQueryPrepared(handle, name, count, $0, $1, $2, 1) }
        guard status == 1 else { throw lost() }
        queued.append(Queued(sql: sql))
    }

    /// Has the result of the command that was just queued handed over when it comes.
    func whenAnswered(_ receive: @escaping (PostgresResult) -> Void) {
        if !queued.isEmpty { queued[queued.count - 1].receive = receive }
    }

    /// Sends commands that cannot fail on a sound connection, and leaves their results to the next `finish`.
    func sendWithoutWaiting() throws {
        guard !hasEnded, unawaited == 0, PQpipelineSync(handle) == 1, PQflush(handle) >= 0 else { throw lost() }
        unawaited = exchange(&queued, with: []).count
    }

    /// Returns the last command's result, or throws the first error, after which the server skipped the rest.
    @discardableResult
    func finish(isCommitting: Bool = false) throws -> PostgresResult? {
        let commands = exchange(&queued, with: [])
        try readUnawaited()
        guard !commands.isEmpty else { return nil }
        guard !hasEnded, PQpipelineSync(handle) == 1 else { throw lost() }
        (self.isCommitting, wasWarned) = (isCommitting, false)
        roundTrips += 1
        var last: PostgresResult?
        var failure: SQLError?
        for command in commands {
            guard let result = try nextResult() else { throw lost() }
            if !result.isSuccess {
                failure = failure ?? noting(result.error(in: command.sql))
                if let failure, isBroken { throw failure }
                if let name = command.prepares { prepared.remove(name) }
            }
            if !hasChangedRows { hasChangedRows = result.showsChange }
            command.receive?(result)
            last = result
            // Each command's results end with a null one, and the pipeline with a result of its own.
            _ = try nextResult()
        }
        _ = try nextResult()
        if let failure = failure ?? doubtAboutCommit { throw failure }
        return last
    }

    /// Every statement here follows an index, one row at a time, in the order written. These keep the planner to
    /// that even while a table is small or has no statistics, and spare it planning again.
    ///
    /// The timeouts free the locks of a replica that has frozen, and end a wait for them before the caller gives up.
    /// The server stops a statement whose client has hung up, unless it runs on Windows, which cannot tell. A commit
    /// waits for the disk of the server and of its synchronous standby, whatever their own settings say.
    ///
    /// A large job's pages go to the disk as it writes them. Gathered by the kernel, they would delay everyone's commits.
    private static func settings(schema: String) -> String {
        """
        SET search_path = \(schema); SET client_min_messages = warning;
        SET enable_seqscan = off; SET enable_bitmapscan = off; SET enable_sort = off; SET enable_hashjoin = off;
        SET enable_mergejoin = off; SET enable_material = off; SET jit = off; SET max_parallel_workers_per_gather = 0;
        SET plan_cache_mode = force_generic_plan;
        SET lock_timeout = '10s'; SET idle_in_transaction_session_timeout = '20s';
        SELECT set_config('client_connection_check_interval', '200', false) WHERE version() !~* 'visual c|msvc|mingw';
        SELECT set_config('backend_flush_after', '2MB', false) WHERE current_setting('backend_flush_after') = '0';
        SELECT set_config('synchronous_commit',
            CASE current_setting('synchronous_commit') WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, false)
        """
    }

    /// A COMMIT succeeds with a warning if its wait for the standby is cancelled, or if a Citus worker has missed it.
    /// The only warnings known to be harmless are those that ask for a vacuum.
    private static func castsDoubtOnCommit(_ notice: OpaquePointer?) -> Bool {
        func field(_ code: Unicode.Scalar) -> String {
            PQresultErrorField(notice, Int32(code.value)).map { String(cString: $0) } ?? ""
        }
        return field("V") == "WARNING" && !["GetNewTransactionId", "GetNewMultiXactId"].contains(field("R"))
    }

    private func readUnawaited() throws {
        guard unawaited > 0 else { return }
        isCommitting = false
        for _ in 0..<exchange(&unawaited, with: 0) {
            guard try nextResult()?.isSuccess == true else { throw lost("the last read did not end") }
            _ = try nextResult()
        }
        _ = try nextResult()
    }

    private var doubtAboutCommit: SQLError? {
        isCommitting && wasWarned ? lost("PostgreSQL warned that a commit may not have reached every server") : nil
    }

    private func nextResult(mayTakeLong: Bool = false) throws -> PostgresResult? {
        var silence: Int64 = 0
        while true {
            let unsent = PQflush(handle)
            guard unsent >= 0 else { throw lost() }
            if PQisBusy(handle) == 0 { return PQgetResult(handle).map(PostgresResult.init) }
            var wait = pollfd(fd: socket, events: Int16(unsent == 0 ? POLLIN : POLLIN | POLLOUT), revents: 0)
            guard poll(&wait, 1, Self.waitSlice) == 0 else {
                guard PQconsumeInput(handle) == 1 else { throw lost() }
                silence = 0
                continue
            }
            silence += Int64(Self.waitSlice)
            guard mayTakeLong || silence < silenceMilliseconds else { throw lost("PostgreSQL does not answer") }
            guard !isDeposed else { throw lost("the server is no longer the primary") }
            if !hasHungUp, deadline?.hasPassed == true { try hangUp() }
        }
    }

    /// Makes the server undo the transaction, unless it has begun to commit. A cancel request would also end a commit's
    /// wait for the standby, and show others a write that a failover can lose.
    private func hangUp() throws {
        shutdown(socket, Int32(SHUT_WR))
        hasHungUp = true
        // A commit goes on in the server, and counts against the pool until it has ended.
        guard !isCommitting else { return }
        isBroken = true
        throw SQLError.late
    }

    private func lost(_ cause: String? = nil) -> SQLError {
        let message = String(cString: PQerrorMessage(handle)).split(whereSeparator: \.isWhitespace)
        return noting(SQLError(kind: .disconnected, description: cause ?? message.joined(separator: " ")))
    }

    private func noting(_ error: SQLError) -> SQLError {
        if error.kind == .disconnected { isBroken = true }
        return error
    }
}
