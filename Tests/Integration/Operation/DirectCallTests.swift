import Foundation
import Testing
import VirgaBasics
import VirgaDomain
import VirgaJSON
import VirgaWire

/// The rules about data hold for a caller that goes straight to a service, without the gateway.
@Suite struct DirectCallTests {
    private let ann: Client
    private let tenant: Tenant

    init() async throws {
        ann = try await Container().user("ann")
        tenant = Tenant(container: ann.container.id, environment: .development)
    }

    private func caller(in scope: Scope = .public) -> Caller {
        Caller(tenant: tenant, scope: scope, user: Text(ann.userRecordName), device: nil, requestID: "")
    }

    private func call<Request, Answer>(
        _ method: RPCMethod<Request, Answer>, _ request: Request, at service: Service = .records
    )
        async throws -> Answer
    {
        let reply = try await Connection.send(
            "POST", ann.server.url(of: service) + method.path,
            headers: ann.server.authorization("rpc").merging(["Content-Type": "application/proto"]) { $1 },
            body: Data(request.wire))
        guard reply.status != 200 else { return try Answer(wire: Bytes(reply.body)) }
        throw try VirgaError(wire: Base64.decode(reply.json.string(at: "details/0/value")) ?? [])
    }

    private func refusal<Request, Answer>(
        _ method: RPCMethod<Request, Answer>, _ request: Request, at service: Service = .records
    )
        async -> VirgaError?
    {
        await #expect(throws: VirgaError.self) { _ = try await call(method, request, at: service) }
    }

    @Test func accountsAndCredentialsAreChecked() async throws {
        let signUp = SignUpRequest(
            visitor: Visitor(tenant: tenant, apiToken: Text(ann.apiToken ?? ""), network: "", staysSignedIn: false),
            identity: UserIdentity(email: "bob@example.org"), password: "short",
            mailing: Mailing(page: "", isQueued: false))
        #expect(await refusal(AccountService.signUp, signUp)?.place == "password")

        let token = AddTokenRequest(tenant: tenant, label: "web", allowedOrigins: ["https://example.org/app"])
        #expect(await refusal(CatalogService.addToken, token)?.place == "allowedOrigins[0]")
        #expect(try await call(CatalogService.listTokens, tenant).tokens.map(\.label) == ["default"])

        let provider = IdentityProvider(name: "work", label: "Work", issuer: "http://id.example.org", clientID: "app")
        let setProvider = SetProviderRequest(tenant: tenant, provider: provider)
        #expect(await refusal(AccountService.setProvider, setProvider)?.place == "issuer")
        #expect(try await call(AccountService.listProviders, tenant).providers.isEmpty)
    }

    private func modify(_ operations: [RecordOperation], in zone: ZoneID = .callersDefault, as caller: Caller)
        async throws -> RecordsOutcome?
    {
        let request = ModifyRequest(caller: caller, zone: zone, operations: operations)
        return try await call(RecordService.modify, ModifyBatch(calls: [request])).outcomes.first
    }

    @Test func aSaveIsCheckedAndIsAtomicInACustomZone() async throws {
        let good = RecordOperation(kind: .create, name: "jar", type: "Jar")
        let nowhere = FieldWrite(name: "place", value: .location(Location(latitude: 91, longitude: 0)))
        let bad = RecordOperation(kind: .create, name: "lid", type: "Jar", fields: [nowhere])
        #expect(
            try await modify([good, bad], as: caller())?.error?.place == "operations[1].record.fields.place.latitude")
        #expect(try await ann.existing("jar", "lid").isEmpty)

        let (owner, pantry) = (caller(in: .private), ZoneID(name: "Pantry", owner: ""))
        _ = try await call(
            RecordService.modifyZones, ModifyZonesRequest(caller: owner, operations: [ZoneOperation(zone: pantry)]))
        let stale = RecordOperation(kind: .update, name: "lid", changeTag: "1")
        let results = try await modify([good, stale], in: pantry, as: owner)?.reply?.results
        #expect(results?.map(\.error?.code) == [.atomicError, .notFound])

        var key = owner
        key.isServerKey = true
        #expect(try await modify([good], as: key)?.error?.code == .accessDenied)
    }

    @Test func aQueryIsCheckedAndUnderstandsThePlaceholderForItsCaller() async throws {
        try await ann.save("Jar", "jar")
        let mine = Filter(
            field: "___createdBy", comparator: .equals, value: .reference(Reference(name: "_defaultOwner")))
        func query(_ filters: [Filter]) -> QueryRequest {
            QueryRequest(
                caller: caller(), zone: .callersDefault,
                query: Query(type: "Jar", condition: Condition(filters: filters)))
        }
        #expect(try await call(QueryService.runLong, query([mine]), at: .queries).recordCount() == 1)
        let tooMany = query(Array(repeating: mine, count: 101))
        #expect(await refusal(QueryService.runLong, tooMany, at: .queries)?.kind == .limitExceeded)
    }

    @Test func zonesAndBadgesAreChecked() async {
        let zones = ModifyZonesRequest(
            caller: caller(in: .private), operations: [ZoneOperation(zone: ZoneID(name: "", owner: ""))])
        #expect(await refusal(RecordService.modifyZones, zones)?.kind == .malformedRequest)
        let badge = SetBadgeRequest(caller: caller(), badge: -1)
        #expect(await refusal(SubscriptionService.setBadge, badge, at: .subscriptions)?.place == "badge")
    }
}
