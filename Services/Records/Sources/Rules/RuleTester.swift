import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Says whether a user may do something in the public database, by doing it as them and undoing it.
struct RuleTester {
    /// Thrown to undo the write.
    private struct Tried: Error {
        let verdict: RulesVerdict
    }

    private let view: DatabaseView
    private let zone: Zone
    private let settings: WriteSettings

    static func test(_ request: TestRulesRequest, in connection: SQLConnection, settings: WriteSettings) throws
        -> RulesVerdict
    {
        let tester = try RuleTester(request, in: connection, settings: settings)
        let name = request.operation?.name ?? request.name ?? ""
        let stored = try connection.records.find(name, in: tester.zone.key)?.decoded()
        // Deleting what is not there succeeds, which would hide a mistyped name.
        guard stored != nil || request.operation?.kind == .create else {
            throw VirgaError(.notFound, "The public database has no record \(name.quoted)")
        }
        if let user = tester.view.caller.user, try connection.bans.find(user, tenant: tester.view.catalog.id) != nil {
            return RulesVerdict(refusal: .userBanned)
        }
        do {
            return try connection.undoingOnFailure { throw Tried(verdict: try tester.attempt(request, on: stored)) }
        } catch let tried as Tried {
            return tried.verdict
        } catch let refusal as VirgaError where refusal.retryAfter == nil {
            return RulesVerdict(refusal: refusal, decidedBy: [refusal.rule].compactMap { $0.map { Text($0) } })
        }
    }

    private init(_ request: TestRulesRequest, in connection: SQLConnection, settings: WriteSettings) throws {
        let tenant = try Catalog.load(request.tenant, in: connection).id
        let user = try request.user.map { name in
            guard let found = try connection.users.find(nameOrAlias: name, tenant: tenant) else {
                throw UserNaming.unknown(name, in: request.tenant)
            }
            return found.name
        }
        view = try DatabaseView(
            Caller(tenant: request.tenant, scope: .public, user: user, device: nil, requestID: ""), in: connection)
        zone = try view.zone(.callersDefault)
        self.settings = settings
    }

    private func attempt(_ request: TestRulesRequest, on stored: Record?) throws -> RulesVerdict {
        var action = RuleAction.read
        if let operation = request.operation {
            action = operation.kind == .create ? .create : operation.kind.isDeletion ? .delete : .update
            try write(operation)
        } else {
            _ = try view.readableRow(request.name ?? "", in: zone)
        }
        let name = stored?.type ?? request.operation?.type ?? ""
        let type = RecordType(named: name, declared: view.catalog.type(named: name))
        let creator = stored?.created.user
        let hidden = try view.access.sieve(for: type)?.hiddenFields(creator: creator ?? view.caller.user ?? "")
        return RulesVerdict(
            decidedBy: try view.access.grounds(for: action, on: type, creator: creator).map { Text($0) },
            hiddenFields: action == .read ? hidden ?? [] : [])
    }

    private func write(_ operation: RecordOperation) throws {
        let request = ModifyRequest(caller: view.caller, zone: .callersDefault, operations: [operation])
        if let error = try BatchWriter.modify(request, in: view, settings: settings).reply.results.first?.error {
            throw error
        }
    }
}
