import VirgaCrypto
import VirgaDomain
import VirgaHosting
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire
import VirgaWords

/// Connects each RPC to the code that does its work, on the writer or on a reader.
@EventLoop
struct Routes {
    let rpc: RPCServer
    let writer: SQLWriter
    let readers: SQLReaders
    let settings: WriteSettings
    let sessionPolicy: Sessions.Policy
    let outbox: Outbox
    let journals: Journals
    let indexUpkeep: IndexUpkeep
    private let housekeepingWakeup = Wakeup()

    init(_ host: ServiceHost, format: StoreFormat) throws {
        let secrets = host.settings.secretsFolder
        rpc = try RPCServer(host)
        settings = WriteSettings(
            signer: try Signer(keysIn: secrets), cipher: try Cipher(keysIn: secrets),
            userQuota: Int64(try host.settings.integer(.userQuota, in: 1...1 << 60)))
        sessionPolicy = Sessions.Policy(
            authenticator: Authenticator(signer: settings.signer),
            tokenLifetime: try host.settings.duration(.sessionLifetime))
        try Words.loadLibrary()
        writer = try SQLWriter(format, settings: host.settings) { [cipher = settings.cipher] connection in
            try cipher.checkKeys(against: connection)
            try WordIndexUpgrade.begin(connection)
        }
        readers = try SQLReaders(format, settings: host.settings, threads: CurrentProcess.parallelism)
        outbox = Outbox(news: try StoreWakeup(.records, settings: host.settings), writer: writer, readers: readers)
        journals = try Journals(writer: writer, readers: readers, settings: host.settings)
        indexUpkeep = try IndexUpkeep(writer: writer, readers: readers)
        host.checkReadiness = { [readers, writer] in
            try await readers.read { _ in }
            try writer.requireOpen()
        }
        host.willStop = outbox.endWaits
    }

    func addGauges(to host: ServiceHost) {
        host.addWriteQueueGauge { writer.backlog }
        host.addBacklogGauges(
            count: ("virga_outbox_changes", "Committed changes that await matching to subscriptions."),
            seconds: ("virga_outbox_lag_seconds", "The age of the oldest change in the outbox.")
        ) { try await outbox.backlog() }
    }

    func startHousekeeping(_ host: ServiceHost) throws {
        let retention = try host.settings.duration(.tombstoneRetention)
        host.keepDoing("housekeeping", wokenBy: housekeepingWakeup) {
            let jobs = Housekeeping.Job.allCases
            let step: @Sendable (SQLConnection, Housekeeping.Job) throws -> Bool = {
                try Housekeeping(connection: $0, tombstoneRetention: retention).run($1)
            }
            var results: [Result<Bool, any Error>] = []
            let outcomes = await writer.write(
                each: jobs, turn: { _ in Turn("housekeeping") }, lane: { _ in "housekeeping" }, step)
            for (job, result) in zip(jobs, outcomes) {
                let continuesDelete = job == .cascades || job == .zones
                results.append(await writer.retrying(result, freesSpace: continuesDelete) { try step($0, job) })
            }
            guard try results.map({ try $0.get() }).contains(true) else {
                // Work that another replica noted is lost with it if it dies.
                return Int(min(retention / 2, writer.isShared ? 3000 : Clock.minute))
            }
            didWrite()
            return 0
        }
        // Requests wait for these, so they do not share their rounds with the rest.
        let turns = Rotation()
        host.keepDoing("finishing large changes", wokenBy: housekeepingWakeup) {
            let hadWork = try await writer.write(turn: Turn("zone jobs"), freesSpace: true) { connection in
                guard let zone = try turns.nextZone(connection.zoneJobs.nextZone) else { return false }
                try ZoneWriter.continueJobs(in: zone, on: connection)
                return true
            }
            guard hadWork else { return writer.isShared ? 1000 : Int(Clock.minute) }
            didWrite()
            return 0
        }
    }

    func reading<Request, Reply>(
        _ method: RPCMethod<Request, Reply>, _ work: @escaping @Sendable (Request, SQLConnection) throws -> Reply
    ) {
        rpc.serve(method) { request in try await readers.read(turn: Turn(of: request)) { try work(request, $0) } }
    }

    func writing<Request, Reply>(
        _ method: RPCMethod<Request, Reply>, _ work: @escaping @Sendable (Request, SQLConnection) throws -> Reply
    ) {
        rpc.serve(method) { request in
            defer { didWrite() }
            return try await writer.write(turn: Turn(of: request)) { try work(request, $0) }
        }
    }

    /// For a write that is taken on a full disk, if `isDeletion` says so of its request.
    func deleting<Request, Reply>(
        _ method: RPCMethod<Request, Reply>, if isDeletion: @escaping @Sendable (Request) -> Bool = { _ in true },
        _ work: @escaping @Sendable (Request, SQLConnection) throws -> Reply
    ) {
        rpc.serve(method) { request in
            defer { didWrite() }
            return try await writer.write(turn: Turn(of: request), freesSpace: isDeletion(request)) {
                try work(request, $0)
            }
        }
    }

    func administering<Request, Reply>(
        _ method: RPCMethod<Request, Reply>, _ work: @escaping @Sendable (Administration, Request) throws -> Reply
    ) {
        writing(method) { try work(Administration(connection: $1), $0) }
    }

    func inspecting<Request, Reply>(
        _ method: RPCMethod<Request, Reply>, _ work: @escaping @Sendable (Administration, Request) throws -> Reply
    ) {
        reading(method) { try work(Administration(connection: $1), $0) }
    }

    /// Wakes whoever waits for the journals, and housekeeping if the write left it work.
    func didWrite() {
        journals.didWrite()
        indexUpkeep.didWrite()
        if Housekeeping.takeNewWorkFlag() { housekeepingWakeup.signal() }
    }
}
