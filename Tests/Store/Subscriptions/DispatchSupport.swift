import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSystem
import VirgaWire

@testable import VirgaSubscriptions

extension SQLConnection {
    /// Matches and stores all the slices of a page that needs nobody's roles.
    func dispatch(_ page: OutboxPage, lease: Membership.Lease = .sole) throws {
        var dispatcher = try Dispatcher(page)
        while dispatcher.finished < page.entries.count {
            let slice = try dispatcher.match(in: self, now: Clock.now)
            if !slice.isEmpty { _ = try slice.store(lease: lease, in: self, now: Clock.now) }
        }
    }
}

/// A tenant with one public record type.
enum Pantry {
    static let tenant = Tenant(container: "iCloud.pantry", environment: .production)

    static func jar(_ values: [String: FieldValue], by user: Text = "ann") -> Record {
        let stamp = Stamp(timestamp: 0, user: user)
        return Record(
            name: "rye", type: "Jar", changeTag: "1", fields: values.map { Field(name: $0.key, value: $0.value) },
            created: stamp, modified: stamp)
    }

    static func event(_ kind: ChangeKind, of record: Record) -> Event {
        .recordChanged(.init(kind: kind, type: "Jar", encoded: record.wire), by: .init(id: [1], zone: .publicDefault))
    }

    static func page(of events: [Event], type: RecordType? = nil) -> OutboxPage {
        let entries = events.map { event in
            let committed = CommittedEvent(id: Random.bytes(16), tenant: tenant, committedAt: 10, event: event)
            return OutboxEntry(position: 0, event: committed.message)
        }
        return OutboxPage(tenant: tenant, tenantNumber: 1, entries: entries, types: type.map { [$0] } ?? [])
    }

    static func subscription(_ name: Text, _ condition: Condition, on kinds: [ChangeKind] = [.create]) -> Subscription {
        Subscription(id: name, query: Query(type: "Jar", condition: condition), firesOn: kinds)
    }

    /// It declares the fields of these kinds, each under the kind's name in lower case, and a list of each with an `s` added.
    static func jarType(readBy role: String = Grant.world) -> RecordType {
        let kinds: [ValueKind] = [.string, .number, .timestamp, .bytes, .reference, .location]
        let fields = kinds.flatMap { kind in
            [false, true].map {
                FieldDefinition(name: kind.rawValue.lowercased() + ($0 ? "s" : ""), kind: kind, isList: $0)
            }
        }
        return RecordType(name: "Jar", fields: fields, grants: [Grant(role: role, canRead: true)])
    }
}
