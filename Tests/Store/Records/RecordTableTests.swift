import Testing
import VirgaBasics
import VirgaDomain
import VirgaSQL

@testable import VirgaRecordStore

struct RecordTableTests {
    @Test(arguments: Backend.allCases) func aDeletedZoneFreesItsNameAndWaitsToBePurged(on backend: Backend) async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let zones = scene.connection.zones
            let old = try scene.zone(of: "ann")
            try zones.markDeleted(old)
            let new = try scene.zone(of: "ann")

            #expect(try zones.find(ZoneID(name: "Kitchen", owner: "ann"), tenant: scene.tenant)?.key == new)
            #expect(try zones.find(old) == nil && zones.nextDeleted(after: .start(of: 0)) == old)
            #expect(try zones.count(ownedBy: "ann", tenant: scene.tenant) == 1)
            try zones.remove(old)
            #expect(try zones.nextDeleted(after: .start(of: 0)) == nil)
        }
    }

    @Test(arguments: Backend.allCases) func zonesArePagedByOwnerAndNameWhateverTheirHomes(on backend: Backend)
        async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            for owner: Text in ["dan", "ann", "cat", "bob"] {
                for name: Text in ["b", "a"] { _ = try scene.zone(name, of: owner) }
                _ = try scene.zone("a", of: owner, in: scene.other)
            }

            let page = try scene.connection.zones.page(
                from: ZoneID(name: "b", owner: "ann"), limit: 4, tenant: scene.tenant)
            #expect(page.map { "\($0.id.owner) \($0.id.name)" } == ["ann b", "bob a", "bob b", "cat a"])
        }
    }

    @Test(arguments: Backend.allCases) func namesAreComparedAndOrderedByTheirBytes(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let zone = try scene.zone(of: "ann")
            let names: [Text] = ["Z", "a", "a\0b", "e\u{301}", "\u{E9}"]
            for name in names.reversed() { try scene.jar(name, in: zone) }

            var scanned: [Text] = []
            try scene.connection.records.scan(zone, after: "") { record in
                scanned.append(record.name)
                return true
            }
            #expect(scanned == names)
            #expect(try scene.connection.records.find("A", in: zone) == nil)
        }
    }

    @Test(arguments: Backend.allCases) func laterRecordsAreFoundInAUsersHomeAndThePublicOne(on backend: Backend)
        async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let records = scene.connection.records
            let (own, everyones, bobs) = (
                try scene.zone(of: "ann"), try scene.zone(of: ZoneID.publicOwner), try scene.zone(of: "bob")
            )
            for zone in [own, everyones] { try scene.jar("early", in: zone) }
            let newest = try records.newestID(inPublicAnd: own.home)
            for (name, zone) in [("1", own), ("2", everyones), ("3", bobs), ("4", own)] {
                try scene.jar(Text(name), in: zone)
            }

            var later: [Text] = []
            try records.scan(newerThan: newest, inPublicAnd: own.home) { row, _ in
                later.append(try row.decoded().name)
                return true
            }
            #expect(later == ["1", "2", "4"])
        }
    }

    @Test(arguments: Backend.allCases) func linksLeadFromATargetToItsSources(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (links, zone, link) = (
                scene.connection.links, try scene.zone(of: "ann"), Link(target: "shelf", kind: .deleteSelf)
            )
            let ids = [try scene.jar("rye", in: zone), try scene.jar("oats", in: zone, by: "bob")]
            for id in ids.reversed() { try links.add(link, from: id, in: zone) }

            #expect(try links.sources(of: link, in: zone) == ids)
            #expect(try !links.hasSource(of: Link(target: "shelf", kind: .parent), in: zone))
            #expect(try links.hasSource(of: link, in: zone) { $0.created.user == "bob" })
            try links.remove(link, from: ids[1], in: zone)
            #expect(try !links.hasSource(of: link, in: zone) { $0.created.user == "bob" })

            #expect(try scene.connection.cascades.addSources(of: link, deleter: nil, at: 1, in: zone))
            #expect(try scene.connection.cascades.nextZone(after: .start(of: 0)) == zone)
            #expect(try scene.connection.cascades.oldest(in: zone)?.last == ids[0])
        }
    }

    @Test(arguments: Backend.allCases) func aBlobIsInUseInEitherEnvironmentOfItsOwnContainer(on backend: Backend)
        async throws
    {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let (references, zone) = (scene.connection.blobReferences, try scene.zone(of: "ann", in: scene.other))
            _ = try scene.connection.tenants.add(
                Tenant(container: "iCloud.org.example.Next", environment: .development))
            try references.add([1], record: 9, in: zone.home)

            #expect(try references.someRecord(using: [1], container: "iCloud.org.example.Pantry")?.id == 9)
            #expect(try references.someRecord(using: [1], container: "iCloud.org.example.Next") == nil)
            try references.remove([1], record: 9, in: zone.home)
            #expect(try references.someRecord(using: [1], container: "iCloud.org.example.Pantry") == nil)
        }
    }

    /// There are more homes than one step looks into, and most have no entry.
    @Test(arguments: Backend.allCases) func anIndexIsWalkedAndRemovedAcrossHomes(on backend: Backend) async throws {
        try await RecordStoreScene.run(on: backend) { scene throws in
            let entries = scene.connection.indexEntries
            func fill(_ zone: ZoneKey) throws -> [Int64] {
                try (0..<UInt8(3)).map { number in
                    let id = try scene.jar(Text("\(number)"), in: zone)
                    for index: Int64 in [1, 2] {
                        try entries.add(StoredIndex.keyPrefix(id: index) + [number], record: id, in: zone.home)
                    }
                    return id
                }
            }
            for user in 0..<4500 {
                try scene.connection.homes.add(Home(of: Text("idle \(user)"), tenant: scene.tenant))
            }
            let zones = try (0..<8).map { try scene.zone(of: Text("user \($0)")) }.sorted {
                $0.home.number < $1.home.number
            }
            let ids = try zones.flatMap(fill)
            _ = try fill(scene.zone(of: "ann", in: scene.other))
            let start = EntryPlace(home: .public(of: scene.tenant), key: [])

            var (walked, place): ([Int64], EntryPlace?) = ([], start)
            while let from = place {
                #expect(try entries.count(of: 1, before: from) == Int64(walked.count))
                let page = try entries.page(of: 1, from: from, limit: 4)
                (walked, place) = (walked + page.entries.map(\.record), page.next)
            }
            #expect(walked == ids)

            place = start
            while let from = place { place = try entries.removeSome(of: 1, from: from, limit: 4) }
            #expect(
                try [entries.count(of: 1, tenant: scene.tenant), entries.count(of: 2, tenant: scene.tenant)] == [0, 24])
            #expect(try entries.count(of: 1, tenant: scene.other) == 3)
        }
    }
}
