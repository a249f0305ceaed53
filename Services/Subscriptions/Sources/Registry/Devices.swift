import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaSystem
import VirgaWire

/// Registers and removes the devices that hear of each user's subscriptions.
struct Devices {
    private static let perUser = 10_000

    private let connection: SQLConnection
    private let table: DeviceTable

    init(connection: SQLConnection) {
        self.connection = connection
        table = connection.devices
    }

    func register(_ request: RegisterDeviceRequest, now: Int64) throws -> Device {
        let (tenant, user) = (request.caller.tenant, try request.caller.signedInUser())
        let token = request.token ?? Random.bytes(32)
        try connection.lock(.devices(of: user), .exclusive)
        let known = try table.lock(token: token, in: tenant)
        guard request.bundleID == nil || known?.listens != true else {
            throw VirgaError(.badRequest, "A bundleID goes with a device's own token, not one from tokens/create")
        }
        let lane = Lane(channel: request.channel, container: tenant.container, environment: request.apnsEnvironment)
        let registration = DeviceTable.Registration(
            installation: request.caller.installation, session: request.session,
            route: request.bundleID.map { DeviceTable.Route(lane: lane, address: $0) }, at: now)
        if let known, known.user == user {
            try table.update(known.id, with: registration)
            return Device(token: token)
        }
        // A device that changes hands starts with an empty log, and a user at the limit loses their oldest.
        let oldest = try table.device(of: user, in: tenant, olderThanNewest: Self.perUser - 1)
        let stalest = try (try? Channels.all.named(request.channel))?.devicesPerUser.flatMap {
            try table.device(of: user, in: tenant, on: request.channel, behindLatest: $0 - 1)
        }
        for case let id? in [known?.id, oldest, stalest] { try table.remove(id) }
        try table.add(
            token: token, of: user, in: tenant, listens: known?.listens ?? (request.token == nil), registration)
        return Device(token: token)
    }

    func unregister(_ request: UnregisterDeviceRequest) throws -> Empty {
        let user = try request.caller.signedInUser()
        // Nothing may be queued for a device while it is being dropped.
        try connection.lock(.logs, .exclusive)
        if let device = try table.lock(token: request.token, in: request.caller.tenant), device.user == user {
            try table.remove(device.id)
        }
        return Empty()
    }

    /// A caller that names no installation sets the badge of all the user's devices.
    func setBadge(_ request: SetBadgeRequest) throws -> Empty {
        let caller = request.caller
        try table.setBadges(
            of: caller.signedInUser(), installation: caller.installation, in: caller.tenant, to: request.badge)
        return Empty()
    }

    /// Removes such devices for a stint, and returns whether none is left.
    func removeSome(of user: Text, in tenant: Tenant, where isGone: (DeviceTable.Row) -> Bool) throws -> Bool {
        var gone = try table.all(of: user, in: tenant).filter(isGone)
        let stint = Stint()
        while let device = gone.popLast() {
            try table.remove(device.id)
            if stint.isOver { break }
        }
        return gone.isEmpty
    }
}
