import VirgaBasics
import VirgaDomain
import VirgaJSON
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWebProtocol

/// Gathers notices for their users' devices, which needs no lock, and then adds them to the devices' logs.
struct Fanout: Sendable {
    /// Who is to be woken once the transaction has committed.
    struct NewWork {
        var forListeners = false
        var forChannels = false
    }

    private struct NoticeKey: Hashable {
        let notice: Bytes
        let subscription: Int64
    }

    private struct Gathered {
        let notice: Notice
        let subscription: Int64
        let devices: [DeviceTable.Row]
        /// `nil` if it has a badge, which is known only under the lock.
        let payload: Bytes?
    }

    private static let mostNotifications = 500

    let tenant: Tenant
    /// The number of notifications that have been gathered.
    private(set) var count = 0
    private var gathered: [Gathered] = []
    /// Each user's, oldest first.
    private var reachable: [Text: [DeviceTable.Row]] = [:]
    /// Only saves work. The table's unique key is what holds across slices and crashes.
    private var seen: Set<NoticeKey> = []

    init(tenant: Tenant) { self.tenant = tenant }

    /// Whether it has as much as one transaction should store.
    var isFull: Bool { count >= Self.mostNotifications }

    /// Gathers the notice for the user's devices after the one numbered `last`. If that leaves some for another transaction, it
    /// returns the last that it took. `subscription` is the row of the notice's subscription.
    mutating func gather(_ notice: Notice, subscription: Int64, after last: Int64, in connection: SQLConnection) throws
        -> Int64?
    {
        let key = NoticeKey(notice: notice.id, subscription: subscription)
        guard notice.subscription.query != nil || seen.insert(key).inserted else { return nil }
        let all =
            try reachable[notice.user]
            ?? connection.devices.all(of: notice.user, in: tenant).filter { $0.listens || $0.route != nil }
            .sorted { $0.id.number < $1.id.number }
        reachable[notice.user] = all
        let wanted = all.filter { $0.id.number > last && notice.write.isNews(toInstallation: $0.installation) }
        // One that fires once goes in the transaction of all its notifications, so that no other replica fires it meanwhile.
        let devices = notice.subscription.firesOnce ? wanted : Array(wanted.prefix(Self.mostNotifications))
        guard !devices.isEmpty else { return nil }
        let payload = notice.subscription.notificationInfo?.shouldBadge == true ? nil : notice.payload(badge: 0)
        gathered.append(Gathered(notice: notice, subscription: subscription, devices: devices, payload: payload))
        count += devices.count
        return devices.count < wanted.count ? devices.last?.id.number : nil
    }

    /// The logs must be locked. It leaves out the subscriptions and devices that have gone since they were read.
    func append(in connection: SQLConnection, now: Int64) throws -> NewWork {
        var work = NewWork()
        guard !gathered.isEmpty else { return work }
        try connection.notifications.startPositionsAtClock()
        let subscriptions = try connection.subscriptions(of: tenant).existing(among: Set(gathered.map(\.subscription)))
        var badges = try connection.devices.badges(
            ofReachable: Set(gathered.flatMap(\.devices).map(\.id.number)), in: tenant)
        for one in gathered where subscriptions.contains(one.subscription) {
            for device in one.devices {
                guard let badge = badges[device.id.number] else { continue }
                if try append(one, to: device, badge: badge + 1, in: connection, now: now) {
                    badges[device.id.number] = badge + 1
                }
                if device.listens {
                    work.forListeners = true
                } else {
                    try connection.devices.notePush(to: device.id, queuedAt: now)
                    work.forChannels = true
                }
            }
        }
        return work
    }

    /// Returns whether the device's badge has become `badge`.
    private func append(
        _ one: Gathered, to device: DeviceTable.Row, badge: Int64, in connection: SQLConnection, now: Int64
    ) throws -> Bool {
        let info = one.notice.subscription.notificationInfo
        let row = NotificationTable.NewRow(
            to: device.id, noticeID: one.notice.id, subscription: one.subscription, queuedAt: now,
            payload: one.payload ?? one.notice.payload(badge: badge), isPush: !device.listens,
            collapseKey: device.listens ? nil : info?.collapseIDKey.flatMap(Push.collapseKey))
        guard one.payload == nil else {
            try connection.notifications.add(row)
            return false
        }
        // A notice that is made again must not count again.
        guard try connection.notifications.addIfNew(row) else { return false }
        try connection.devices.incrementBadge(of: device.id)
        return true
    }
}

extension Notice {
    fileprivate func payload(badge: Int64) -> Bytes { json(uuid: Random.uuid(from: id), badge: badge).bytes }
}
