import VirgaDomain
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Turns a page of the outbox into notifications: it has each slice matched on a reader, and then stored.
@EventLoop
final class NotificationWork: PageWork {
    /// What the work needs of the service.
    struct Means {
        let writer: SQLWriter
        let readers: SQLReaders
        let findRoles: @EventLoop (FindRolesRequest) async throws -> RoleHoldings
        let didQueue: @EventLoop (Fanout.NewWork) -> Void
    }

    private let lease: Membership.Lease
    private let means: Means
    private var dispatcher: Dispatcher

    init(_ page: OutboxPage, lease: Membership.Lease, means: Means) throws {
        (self.lease, self.means, dispatcher) = (lease, means, try Dispatcher(page))
    }

    func advance() async throws -> PageProgress {
        let turn = Turn(dispatcher.tenant)
        // A deleted record's space is free only once its event has left the outbox, so these writes count as freeing some.
        if case let events = dispatcher.accountEvents, !events.isEmpty {
            let count = try await means.writer.write(turn: turn, freesSpace: true) { [lease] connection in
                try lease.lock(.logs, in: connection)
                return try AccountCleanup(connection: connection).run(after: events)
            }
            dispatcher.skip(accountEvents: count)
            return PageProgress(finished: dispatcher.finished, hadEffect: true)
        }
        if case let users = dispatcher.usersInQuestion, !users.isEmpty {
            let found = try await means.findRoles(FindRolesRequest(tenant: dispatcher.tenant, users: users))
            dispatcher.learn(found.holdings)
        }
        let (next, slice) = try await means.readers.read { [dispatcher] connection in
            var next = dispatcher
            let slice = try next.match(in: connection, now: Clock.now)
            return (next, slice)
        }
        if !slice.isEmpty {
            let work = try await means.writer.write(turn: turn, freesSpace: true) { [lease] in
                try slice.store(lease: lease, in: $0, now: Clock.now)
            }
            means.didQueue(work)
        }
        dispatcher = next
        return PageProgress(finished: dispatcher.finished, hadEffect: !slice.isEmpty)
    }
}
