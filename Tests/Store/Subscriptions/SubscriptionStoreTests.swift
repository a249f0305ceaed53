import Testing
import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore

private let pantry = Tenant(container: "iCloud.pantry", environment: .production)
private let cellar = Tenant(container: "iCloud.cellar", environment: .production)
private let lane = Lane(channel: "apns", container: pantry.container, environment: .production)

extension SQLConnection {
    /// Gives Ann a device, which listens unless it has a lane.
    fileprivate func addDevice(_ token: UInt8, in tenant: Tenant = pantry, lane: Lane? = nil) throws -> DeviceID {
        let registration = DeviceTable.Registration(
            installation: "ann/phone", session: [token], route: lane.map { .init(lane: $0, address: "app") }, at: 10)
        try devices.add(token: [token], of: "ann", in: tenant, listens: lane == nil, registration)
        return try #require(try devices.lock(token: [token], in: tenant)).id
    }

    @discardableResult
    fileprivate func notify(_ device: DeviceID, of notice: UInt8, isPush: Bool = false) throws -> Bool {
        try notifications.addIfNew(
            .init(
                to: device, noticeID: [notice], subscription: 1, queuedAt: Int64(notice), payload: [notice],
                isPush: isPush))
    }

    fileprivate func log(of device: DeviceID) throws -> [NotificationTable.Logged] {
        try notifications.log(of: device, after: 0, limit: 100)
    }
}

struct SubscriptionStoreTests {
    @Test(arguments: Backend.allCases) func aSubscriptionIsFoundByItsNameAndItsTopic(on backend: Backend) async throws {
        try await backend.newStore(.subscriptions).write { connection in
            let (table, topics) = (
                connection.subscriptions(of: pantry), Topics(in: .init(.public, of: ""), type: "Jar")
            )
            // The same letter, composed and decomposed.
            let names: [Text] = ["\u{E9}", "e\u{301}"]
            for (user, name) in [("ann", names[0]), ("ann", names[1]), ("bob", names[0])] as [(Text, Text)] {
                try table.add(Subscription(id: name, query: Query(type: "Jar")), of: user, in: .public, savedAt: 10)
            }
            let first = try #require(try table.find(names[0], of: "ann", in: .public))
            #expect(try table.all(of: "ann", in: .public).map(\.subscription.id) == names)
            #expect(try table.find(names[0], of: "ann", in: .private) == nil)
            #expect(try table.page(after: first.id, limit: 5).map(\.user) == ["ann", "bob"])
            #expect(try table.page(after: 0, of: "bob", limit: 5).count == 1)
            #expect(try table.count(of: "ann") == 2 && table.totalBytes(of: "ann") > table.totalBytes(of: "bob"))
            let index = connection.topics(of: pantry)
            let (some, rest) = try index.page(of: topics.all, limit: 2)
            #expect(try table.find(Set(some)).map(\.user) == ["ann", "ann"])
            #expect(try rest.map { try index.page(of: $0, limit: 2).subscriptions.count } == 1)
            #expect(try index.first(in: Topics(in: .init(.public, of: ""), type: "Ja").all) == nil)
            #expect(try connection.subscriptions(of: cellar).find(Set(some)).isEmpty)
            #expect(try connection.subscriptions(of: cellar).page(after: 0, limit: 5).isEmpty)

            for id in try table.someIDs(of: "ann", limit: 5) { try table.remove(id) }
            #expect(try table.existing(among: Set(some)).isEmpty)
            #expect(try index.page(of: topics.all, limit: 5).subscriptions == table.someIDs(of: nil, limit: 5))
        }
    }

    @Test(arguments: Backend.allCases) func aDeviceKeepsWhatItDoesNotRegisterAnew(on backend: Backend) async throws {
        try await backend.newStore(.subscriptions).write { connection in
            let devices = connection.devices
            let (phone, browser) = (try connection.addDevice(1, lane: lane), try connection.addDevice(2))
            try devices.update(phone, with: .init(installation: nil, session: nil, route: nil, at: 20))
            try devices.setBadges(of: "ann", installation: nil, in: pantry, to: 4)
            try devices.setBadges(of: "ann", installation: "ann/tablet", in: pantry, to: 9)
            try devices.incrementBadge(of: phone)

            let row = try #require(try devices.find(phone))
            #expect(row.route == .init(lane: lane, address: "app") && row.installation == "ann/phone")
            #expect(row.session == nil && row.registeredAt == 20 && row.badge == 5)
            #expect(try [[1], [2]].map { try devices.lockListener(token: $0)?.id } == [nil, browser])
            #expect(
                try [0, 1, 2].map { try devices.device(of: "ann", in: pantry, olderThanNewest: $0) } == [
                    browser, phone, nil,
                ])
            #expect(try devices.allWithSessions().map(\.id) == [browser])
        }
    }

    @Test(arguments: Backend.allCases) func aLogHasEachNoticeOnceAndGoesWithItsDevice(on backend: Backend) async throws
    {
        try await backend.newStore(.subscriptions).write { connection in
            let (devices, notifications) = (connection.devices, connection.notifications)
            let (one, other) = (try connection.addDevice(1), try connection.addDevice(2))
            #expect(try [1, 2, 1].map { try connection.notify(one, of: $0) } == [true, true, false])
            let log = try connection.log(of: one)
            try #require(log.map(\.payload) == [[1], [2]])
            #expect(try connection.notify(other, of: 1))
            #expect(try notifications.listeners(notifiedAfter: log[1].position, limit: 9).map(\.token) == [[2]])

            try devices.setTaken(by: one, to: log[0].position)
            try notifications.setOffer(of: log[0].position, in: pantry, until: 50)
            #expect(try notifications.countUntaken() == 2)
            #expect(try [49, 50].map { try notifications.firstExpiredOffer(to: one, at: $0) } == [nil, log[0]])

            try devices.remove(one)
            #expect(try notifications.oldest(limit: 10).map(\.device) == [other])
        }
    }

    @Test(arguments: Backend.allCases) func aLongLogGoesInSlicesAfterItsDevice(on backend: Backend) async throws {
        try await backend.newStore(.subscriptions).write { connection in
            let (notifications, device) = (connection.notifications, try connection.addDevice(1))
            for number in Int64(0)..<600 {
                try notifications.add(
                    .init(to: device, noticeID: [1], subscription: number, queuedAt: 1, payload: [], isPush: false))
            }
            try connection.devices.remove(device)
            #expect(try notifications.oldest(limit: 1000).count == 100 && notifications.countUntaken() == 0)

            try connection.droppedLogs.eraseSlice(of: #require(try connection.droppedLogs.first()))
            #expect(try notifications.oldest(limit: 1000).isEmpty && connection.droppedLogs.first() == nil)
        }
    }

    @Test(arguments: Backend.allCases) func aPushStaysQueuedUntilItHasAnEnd(on backend: Backend) async throws {
        try await backend.newStore(.subscriptions).write { connection in
            let (devices, notifications) = (connection.devices, connection.notifications)
            let phone = try connection.addDevice(1, lane: lane)
            for notice in [3, 4] as Bytes {
                try connection.notify(phone, of: notice, isPush: true)
                try devices.notePush(to: phone, queuedAt: Int64(notice))
            }
            #expect(try devices.withPushes(in: lane, limit: 9).map(\.dueAt) == [3])
            #expect(try notifications.queuedPushes(for: "apns") == (2, 3))
            #expect(try notifications.queuedPushes(for: "other") == (0, nil))

            let position = try #require(try notifications.firstQueued(to: phone)).position
            try notifications.recordAttempt(at: position, in: pantry, .retry(.long, reason: "Down"), time: 5)
            try devices.setPushDue(to: phone, at: 900)
            try devices.makePushesDue(in: lane, by: 6)
            #expect(try notifications.firstQueued(to: phone)?.attempts == 1)
            #expect(try devices.withPushes(in: lane, limit: 9).map(\.dueAt) == [6])

            try notifications.recordAttempt(at: position, in: pantry, .delivered, time: 7)
            try notifications.recordAttempt(at: position, in: pantry, .refused(reason: "Late"), time: 8)
            try notifications.skipQueued(to: phone, reason: "Gone")
            var outcomes: [DeliveryOutcome?] = []
            try notifications.scan(pantry, before: .max) {
                outcomes.append($0.push?.outcome)
                return true
            }
            #expect(outcomes == [.skipped, .sent])
        }
    }

    @Test(arguments: Backend.allCases) func renumberingMovesEveryLogPastTheClock(on backend: Backend) async throws {
        try await backend.newStore(.subscriptions).write { connection in
            let (devices, taps) = (connection.devices, connection.taps)
            let device = try connection.addDevice(1)
            for notice in [1, 2] as Bytes { try connection.notify(device, of: notice) }
            try devices.setTaken(by: device, to: connection.log(of: device)[0].position)
            try taps.open(pantry, until: 99)

            try LogRenumbering.run(nowMicroseconds: 5000, in: connection)
            try connection.notify(device, of: 3)
            #expect(try connection.log(of: device).map(\.position) == [5002, 5003, 5004])
            #expect(try devices.find(device)?.positions == LogPositions(taken: 5002, forgotten: 5002))
            #expect(try taps.openTenants().isEmpty && taps.find(pantry)?.forgottenPosition == 5001)
        }
    }

    @Test(arguments: Backend.allCases) func tappedEventsArePagedBySize(on backend: Backend) async throws {
        try await backend.newStore(.subscriptions).write { connection in
            let table = connection.tappedEvents
            let events = [pantry, cellar, pantry].enumerated().map {
                CommittedEvent(id: [UInt8($0)], tenant: $1, committedAt: 1, event: .userDeleted("ann"))
            }
            for event in events { try table.add(event, at: 1) }
            let page = try table.page(of: pantry, after: 0, bytes: 1 << 20)
            try #require(page.map(\.event) == [events[0], events[2]])
            #expect(try table.page(of: pantry, after: 0, bytes: 1).count == 1)
            #expect(try table.lastPosition(in: pantry) == page[1].position)
            try table.remove(in: pantry, through: page[1].position)
            #expect(try table.oldest(limit: 9).map(\.tenant) == [cellar])
        }
    }

    @Test(arguments: Backend.allCases) func erasingATenantLeavesTheOthers(on backend: Backend) async throws {
        try await backend.newStore(.subscriptions).write { connection in
            let keys = connection.channelKeys
            for tenant in [pantry, cellar] {
                let lane = Lane(channel: "apns", container: tenant.container, environment: tenant.environment)
                try keys.save(.init(lane: lane, issuer: "team", keyID: "key", sealedSecret: [1]))
                try connection.notify(connection.addDevice(1, in: tenant), of: 1)
                try connection.taps.open(tenant, until: 9)
                try connection.subscriptions(of: tenant).add(
                    .init(id: "s"), of: "ann", in: .shared, savedAt: 1)
            }
            #expect(try !pantry.eraseSlice(inSubscriptionStore: connection))
            #expect(try keys.all(for: "apns").map(\.lane.container) == [cellar.container])
            #expect(try connection.devices.allWithSessions().map(\.id.tenant) == [cellar])
            #expect(try connection.notifications.oldest(limit: 9).map(\.device.tenant) == [cellar])
            #expect(try connection.taps.openTenants() == [cellar])
            #expect(
                try [pantry, cellar].map { try connection.subscriptions(of: $0).count(of: "ann") } == [0, 1])
        }
    }
}
