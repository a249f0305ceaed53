import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire

/// Each device's notifications in order, as the courier and event streams read them.
struct NotificationLogs {
    private static let eventsPerTake = 32
    private static let notificationsPerWatch = 5000
    /// How long a gateway has to say what became of a courier's reply. It waits less than this for the listener.
    private static let offerLifetime = Clock.minute / 2

    private let devices: DeviceTable
    private let notifications: NotificationTable

    init(in connection: SQLConnection) {
        devices = connection.devices
        notifications = connection.notifications
    }

    func take(_ request: TakeRequest, now: Int64) throws -> TakeReply {
        guard let device = try devices.lockListener(token: request.token) else {
            throw VirgaError(.notFound, "No courier has this token; call tokens/create again")
        }
        if let receipt = request.receipt {
            try notifications.setOffer(of: receipt.position, in: device.id.tenant, until: receipt.isDelivered ? nil : 0)
            return TakeReply()
        }
        return try request.after.map { try takeForStream(from: device, after: $0) }
            ?? takeForCourier(from: device, now: now)
    }

    /// A stream's listener knows its own position, so nothing is on offer.
    private func takeForStream(from device: DeviceTable.Row, after held: Int64) throws -> TakeReply {
        let resync = try device.positions.resyncPosition(for: held) {
            try notifications.lastPosition(of: device.id, through: held)
        }
        var reply = try advance(device, after: resync ?? held, limit: Self.eventsPerTake)
        reply.resyncPosition = resync
        return reply
    }

    /// A courier's listener does not, so its one notification stays on offer until the gateway reports on the reply.
    private func takeForCourier(from device: DeviceTable.Row, now: Int64) throws -> TakeReply {
        let again = try notifications.firstExpiredOffer(to: device.id, at: now)
        let reply =
            try again.map { TakeReply(notifications: [LoggedNotification($0)]) }
            ?? advance(device, after: device.positions.taken, limit: 1)
        if let offered = reply.notifications.first {
            try notifications.setOffer(of: offered.position, in: device.id.tenant, until: now + Self.offerLifetime)
        }
        return reply
    }

    private func advance(_ device: DeviceTable.Row, after position: Int64, limit: Int) throws -> TakeReply {
        let page = try notifications.log(of: device.id, after: position, limit: limit)
        if let end = page.last?.position, end > device.positions.taken { try devices.setTaken(by: device.id, to: end) }
        return TakeReply(notifications: page.map { LoggedNotification($0) }, hasMore: page.count == limit)
    }

    func notified(after position: Int64?) throws -> WatchReply {
        let end = try notifications.lastPosition()
        let page = try notifications.listeners(notifiedAfter: position ?? end, limit: Self.notificationsPerWatch)
        return WatchReply(position: page.last?.position ?? end, tokens: Array(Set(page.compactMap(\.token))))
    }

    /// Returns whether there may be more to forget.
    func forget(queuedBefore time: Int64) throws -> Bool {
        let old = try notifications.oldest(limit: 1000).prefix { $0.queuedAt < time }
        guard let last = old.last else { return false }
        for (device, position) in Dictionary(old.map { ($0.device, $0.position) }, uniquingKeysWith: max) {
            try devices.setForgotten(of: device, to: position)
        }
        try notifications.remove(through: last.position)
        return true
    }
}

extension LoggedNotification {
    fileprivate init(_ row: NotificationTable.Logged) { self.init(position: row.position, payload: row.payload) }
}
