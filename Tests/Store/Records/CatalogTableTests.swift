import Testing
import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

struct CatalogTableTests {
    @Test(arguments: Backend.allCases) func aCatalogIsReadAgainOnceItsTenantIsRestamped(on backend: Backend)
        async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (connection, tenant) = (scene.connection, scene.tenant)
            #expect(try Catalog.load(id: tenant, in: connection).schema.types.isEmpty)

            try connection.tenants.setSchema(.initial, of: tenant)
            let id = try connection.indexes.add(.creationOrder, type: "Users", state: .building, tenant: tenant)
            try connection.tenants.restamp(tenant)

            let catalog = try Catalog.load(id: tenant, in: connection)
            #expect(catalog.type(named: "Users") != nil && catalog.indexes(of: "Users").map(\.id) == [id])
        }
    }

    @Test(arguments: Backend.allCases) func anIndexStartsFromTheFirstHomeInEachState(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (connection, tenant, zone) = (scene.connection, scene.tenant, try scene.zone(of: "ann"))
            let id = try connection.indexes.add(.creationOrder, type: "Jar", state: .building, tenant: tenant)
            try connection.indexEntries.add(
                StoredIndex.keyPrefix(id: id) + [1], record: scene.jar("rye", in: zone), in: zone.home)
            let start = try #require(try connection.indexes.unsettled().first).cursor
            let later = try #require(try connection.indexEntries.page(of: id, from: start, limit: 0).next)

            try connection.indexes.setCursor(of: id, to: later, tenant: tenant)
            #expect(
                try start.home == .public(of: tenant)
                    && connection.indexes.building(id, tenant: tenant)?.cursor == later)
            try connection.indexes.dropAll(in: tenant)
            #expect(
                try connection.indexes.unsettled().first?.cursor == start
                    && connection.indexes.retired(in: tenant) == [id])
        }
    }

    @Test(arguments: Backend.allCases) func aDeletedContainersIDIsFreeAtOnce(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let tenants = scene.connection.tenants
            let name = try #require(try tenants.all().first { $0.id == scene.tenant }).tenant

            try tenants.markDeleted(scene.tenant)
            let again = try tenants.add(name)

            #expect(try tenants.firstDeleted()?.id == scene.tenant)
            #expect(try tenants.ids(of: name.container).sorted() == [scene.other, again])
        }
    }

    @Test(arguments: Backend.allCases) func credentialsBelongToOneTenant(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (connection, tenant, other) = (scene.connection, scene.tenant, scene.other)
            let token = APIToken(token: "abc", label: "app", allowedOrigins: [], createdAt: 1, callbackURL: nil)
            try connection.apiTokens.add(token, isDefault: true, tenant: tenant)
            try connection.serverKeys.add(
                ServerKey(id: "k", label: "job", user: "_1", createdAt: 1), publicKey: [4], tenant: tenant)
            for sealed: Bytes in [[1], [2]] { try connection.providers.set(sealed, named: "apple", tenant: tenant) }

            #expect(
                try connection.apiTokens.defaultToken(of: tenant) == "abc"
                    && connection.apiTokens.find("abc", tenant: other) == nil)
            #expect(
                try [tenant, other].map { try connection.serverKeys.hasKey(actingAs: "_1", tenant: $0) } == [
                    true, false,
                ])
            #expect(try connection.providers.all(of: tenant).map(\.sealed) == [[2]])
            #expect(try [other, tenant].map { try connection.providers.remove("apple", tenant: $0) } == [false, true])
        }
    }
}
