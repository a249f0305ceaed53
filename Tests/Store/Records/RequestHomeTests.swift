import Foundation
import Testing
import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaWire

@testable import VirgaQueries
@testable import VirgaRecordStore
@testable import VirgaRecords
@testable import VirgaSQL

/// What keeps a request on one worker of Citus, shown on plain PostgreSQL. Each table is partitioned by home, so a statement
/// that does not name its home reads the partition of all the others, and PostgreSQL counts that.
struct RequestHomeTests {
    @Test(arguments: [Scope.private, .public]) func everyStatementOfARequestNamesItsOneHome(scope: Scope) async throws {
        try await PartitionedStore.run { store throws in
            let (caller, home) = (store.caller(in: scope), [scope.rawValue])
            let zone = scope == .public ? ZoneID.publicDefault : PartitionedStore.kitchen
            func view() throws -> DatabaseView { try DatabaseView(caller, in: store.connection) }
            func save(_ operations: RecordOperation...) throws {
                let request = ModifyRequest(
                    caller: caller, zone: zone, operations: operations,
                    idempotency: Idempotency(key: Text(UUID().uuidString), requestDigest: [1], queue: "queue"))
                try store.connection.readAhead(for: [request])
                let errors = try view().modify(request, settings: store.settings).reply.results.compactMap(\.error)
                #expect(errors.isEmpty)
            }
            func jar(_ kind: OperationKind, _ name: Text, label: Text) -> RecordOperation {
                let shelf = FieldValue.reference(Reference(name: "shelf", action: .deleteSelf))
                return RecordOperation(
                    kind: kind, name: name, type: "Jar",
                    fields: [FieldWrite(name: "label", value: .string(label)), FieldWrite(name: "shelf", value: shelf)])
            }
            func find(_ condition: Condition, sortedBy sorts: [SortKey] = []) throws -> Int {
                var engine = QueryEngine(
                    connection: store.connection, signer: store.settings.signer, cipher: store.settings.cipher,
                    budget: Budget(rows: 1000, milliseconds: 60_000))
                let request = QueryRequest(
                    caller: caller, zone: zone, query: Query(type: "Jar", condition: condition, sorts: sorts))
                return try engine.run(request, isQuick: false).recordCount()
            }
            let rye = Condition(filters: [Filter(field: "label", comparator: .equals, value: .string("rye"))])

            let shelf = RecordOperation(kind: .create, name: "shelf", type: "Shelf")
            #expect(
                try store.homes { try save(shelf, jar(.create, "a", label: "oats"), jar(.create, "b", label: "jam")) }
                    == home)
            #expect(try store.homes { try save(jar(.forceUpdate, "a", label: "rye")) } == home)
            let lookup = LookupRequest(caller: caller, zone: zone, names: ["a", "missing"])
            #expect(try store.homes { _ = try view().lookup(lookup, cipher: store.settings.cipher) } == home)
            var found: [Int] = []
            #expect(try store.homes { found.append(try find(rye)) } == home)
            let backward = [SortKey(field: "label", isDescending: true)]
            #expect(try store.homes { found.append(try find(Condition(), sortedBy: backward)) } == home)
            #expect(found == [1, 2])
            #expect(try store.homes { try save(RecordOperation(kind: .forceDelete, name: "shelf")) } == home)
            guard scope == .private else { return }
            let changes = ZoneChangesRequest(caller: caller, zone: zone)
            #expect(try store.homes { _ = try view().zoneChanges(changes, cipher: store.settings.cipher) } == home)
            #expect(try store.homes { _ = try view().databaseChanges(DatabaseChangesRequest(caller: caller)) } == home)
        }
    }

    @Test(arguments: [Scope.private, .public]) func savesThatAreReadAheadNeedNoRoundTripOfTheirOwn(scope: Scope)
        async throws
    {
        try await PartitionedStore.run { store throws in
            let (connection, caller) = (store.connection, store.caller(in: scope))
            let zone = scope == .public ? ZoneID.publicDefault : PartitionedStore.kitchen
            let driver = try #require(connection.postgres)
            func trips(_ work: () throws -> Void) throws -> Int {
                // As in a new transaction.
                try connection.runScript("SELECT 1")
                let before = driver.session.roundTrips
                try work()
                return driver.session.roundTrips - before
            }
            func save(_ kind: OperationKind, _ names: [Int], text: Text) throws {
                let requests = names.map { name in
                    let fields = [FieldWrite(name: "text", value: .string(text))]
                    return ModifyRequest(
                        caller: caller, zone: zone,
                        operations: [RecordOperation(kind: kind, name: Text("\(name)"), type: "Note", fields: fields)],
                        idempotency: Idempotency(key: Text(UUID().uuidString), requestDigest: [1]))
                }
                try connection.readAhead(for: requests)
                for request in requests {
                    let reply = try DatabaseView(caller, in: connection).modify(request, settings: store.settings).reply
                    #expect(reply.results.compactMap(\.error).isEmpty)
                }
            }
            try driver.hurry(milliseconds: 50)
            try save(.create, [0], text: "first")

            #expect(try trips { try save(.create, Array(1...20), text: "new") } == 1)
            #expect(try trips { try save(.forceUpdate, [3, 4, 3, 5], text: "changed") } == 1)
            var texts: [FieldValue?] = []
            let lookups = try trips {
                let request = LookupRequest(caller: caller, zone: zone, names: ["2", "3", "21"])
                try connection.readAhead(for: [request])
                texts = try DatabaseView(caller, in: connection).lookup(request, cipher: store.settings.cipher).results
                    .map { try $0.record.map(Record.init(wire:))?[field: "text"] }
            }
            #expect(lookups == 1 && texts == [.string("new"), .string("changed"), nil])
            #expect(try connection.integer("SELECT count(DISTINCT CAST(xmin AS TEXT)) FROM records") <= 2)
        }
    }

    @Test func credentialsAreCheckedInTheUsersHome() async throws {
        try await PartitionedStore.run { store throws in
            let authenticator = Authenticator(signer: store.settings.signer)
            try store.connection.apiTokens.add(
                APIToken(token: "app", label: "", createdAt: 0), isDefault: true, tenant: 1)
            try store.connection.sessions.add(
                SessionDescription(id: [7], createdAt: 0, userAgent: ""), of: "ann", apiToken: "app", endsAt: .max,
                tenant: 1)
            let token = authenticator.webAuthToken(for: "ann", session: [7], lifetime: 3_600_000, under: "app")
            let credentials = Credentials(tenant: store.tenant, apiToken: "app", webAuthToken: Text(token))

            let homes = try store.homes {
                let principal = try authenticator.authenticate(credentials, in: store.connection)
                #expect(principal.identity?.user == "ann")
            }

            #expect(homes == ["private"])
        }
    }

    @Test func aStatementThatNamesNoHomeIsSeen() async throws {
        try await PartitionedStore.run { store throws in
            #expect(
                try store.homes { _ = try store.connection.zones.nextDeleted(after: .start(of: 0)) } == [
                    "others", "private", "public",
                ])
        }
    }

    @Test func aQuotaIsKeptAcrossTwoHomesThatSeldomReadEachOther() async throws {
        try await PartitionedStore.run { store throws in
            let (own, everyones) = (Home(of: "ann", tenant: 1), Home.public(of: 1))
            func save(mebibytes: Int64, in home: Home) throws {
                var usage = UsageTally(writing: home, in: store.connection)
                let charge = StorageCharge(payer: "ann", growth: mebibytes << 20, quota: 200 << 20)
                try charge.check(
                    stored: usage.storedBytes(of: "ann", beforeAdding: charge.growth, quota: charge.quota),
                    actsForKey: false)
                try usage.add(charge.growth, to: "ann")
                try usage.write()
            }

            #expect(try store.homes { try save(mebibytes: 15, in: own) } == ["private"])
            #expect(try store.homes { try save(mebibytes: 5, in: own) } == ["private", "public"])
            #expect(try store.homes { try save(mebibytes: 19, in: own) } == ["private"])
            #expect(try store.homes { try save(mebibytes: 1, in: everyones) } == ["public"])
            try save(mebibytes: 158, in: own)

            #expect(throws: VirgaError.quotaExceeded(200 << 20)) { try save(mebibytes: 2, in: everyones) }
            try save(mebibytes: 1, in: everyones)
            #expect(throws: VirgaError.quotaExceeded(200 << 20)) { try save(mebibytes: 1, in: own) }
        }
    }
}

/// One user and her zone, in a schema that uses rules, history, notifications and live queries.
private struct PartitionedStore {
    static let kitchen = ZoneID(name: "Kitchen", owner: "ann")
    private static let schema = """
        DEFINE SCHEMA
        CREATE ROLE Cook;
        RECORD TYPE Shelf (
            jars INT64, GRANT READ TO "_world", GRANT CREATE TO "_icloud", GRANT WRITE TO "_creator"
            // virga: FIELD jars COUNTS Jar (shelf)
        );
        RECORD TYPE Note (
            text STRING QUERYABLE, GRANT READ TO "_world", GRANT CREATE TO "_icloud", GRANT WRITE TO "_creator"
        );
        RECORD TYPE Jar (
            label STRING QUERYABLE SORTABLE, shelf REFERENCE QUERYABLE,
            GRANT READ TO "_world", GRANT CREATE TO "_icloud", GRANT WRITE TO "_creator"
            // virga: UNIQUE (label)
            // virga: READ WHEN (label != "hidden" OR "Cook" IN $roles)
            // virga: HISTORY 3 DAYS
        );
        """

    let connection: SQLConnection
    let settings: WriteSettings
    /// Catalogs are cached by their tenant's name, across all the stores of a process.
    let tenant = Tenant(container: "iCloud.org.example.\(UUID())", environment: .development)

    static func run(_ body: @escaping @Sendable (PartitionedStore) throws -> Void) async throws {
        let keys = Scratch.newPath()
        try FileManager.default.createDirectory(atPath: keys, withIntermediateDirectories: false)
        for purpose in [KeyPurpose.signing, .encryption] { try KeyFile.create(purpose, in: keys) }
        let settings = WriteSettings(
            signer: try Signer(keysIn: keys), cipher: try Cipher(keysIn: keys), userQuota: 1 << 30)
        let address = PostgresAddress(url: try await Postgres.shared.newDatabase().url, poolSize: 1)
        try await TestStore(.records, at: .postgres(address)).write { connection in
            let store = PartitionedStore(connection: connection, settings: settings)
            try store.partition()
            try store.fill()
            try body(store)
        }
    }

    func caller(in scope: Scope) -> Caller {
        Caller(tenant: tenant, scope: scope, user: "ann", device: nil, requestID: "")
    }

    /// The partitions that `work` reads or writes, of any table.
    func homes(_ work: () throws -> Void) throws -> [String] {
        let before = try uses()
        try work()
        return try uses().filter { before[$0.key] != $0.value }.keys.sorted()
    }

    private func uses() throws -> [String: Int64] {
        let rows = try connection.all(
            """
            SELECT split_part(relname, '__', 2), CAST(sum(seq_scan + idx_scan + n_tup_ins) AS BIGINT)
            FROM pg_stat_xact_user_tables WHERE strpos(relname, '__') > 0 GROUP BY 1
            """
        ) { ($0.string(0), $0.integer(1)) }
        return Dictionary(uniqueKeysWithValues: rows)
    }

    /// An outbox row is only inserted, and is kept by a stand-in for its home.
    private func partition() throws {
        for table in StoreFormat.records.tables.filter({ $0.key.first == "home" }).map(\.name) where table != "outbox" {
            try connection.driver.runScript(
                """
                CREATE TABLE parts (LIKE \(table) INCLUDING ALL) PARTITION BY LIST (home);
                DROP TABLE \(table); ALTER TABLE parts RENAME TO \(table);
                CREATE TABLE \(table)__private PARTITION OF \(table) FOR VALUES IN (\(Home(of: "ann", tenant: 1).number));
                CREATE TABLE \(table)__public PARTITION OF \(table) FOR VALUES IN (\(Home.public(of: 1).number));
                CREATE TABLE \(table)__others PARTITION OF \(table) DEFAULT
                """)
        }
    }

    private func fill() throws {
        let administration = Administration(connection: connection)
        _ = try administration.importSchema(
            ImportSchemaRequest(container: tenant.container, schema: Schema(ckdb: Bytes(Self.schema.utf8))))
        func catalog() throws -> Catalog { try Catalog.load(tenant, in: connection) }
        try #require(try catalog().id == 1)
        try connection.users.add("ann", alias: nil, tenant: 1)
        try administration.createDefaultZoneAndUserRecords(of: "ann", in: catalog())
        _ = try connection.zones.add(Self.kitchen, tenant: 1)
        try connection.interests.state([.everything], of: .subscriptions, in: catalog())
        for kind in [JournalKey.Kind.publicLive, .privateLive, .feed] {
            try connection.journals.keep(JournalKey(kind, type: "Jar"), in: catalog(), until: .max)
        }
    }
}
