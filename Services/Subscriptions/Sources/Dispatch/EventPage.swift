import VirgaDomain
import VirgaWire

/// One tenant's page of the outbox. It decodes a record only when that is asked for, and keeps the latest.
struct EventPage: Sendable {
    let tenant: Tenant
    let events: [CommittedEvent]
    private let types: [String: RecordType]
    private var decoded: (index: Int, record: Record)?

    init(_ page: OutboxPage) throws {
        tenant = page.tenant
        events = try page.entries.map { try CommittedEvent($0.event) }
        types = Dictionary(page.types.map { ($0.name, $0) }) { first, _ in first }
    }

    func type(named name: String) -> RecordType? { types[name] }

    /// The event must be a change to a record.
    mutating func record(at index: Int) throws -> Record {
        if let decoded, decoded.index == index { return decoded.record }
        guard let changed = events[index].event.changedRecord else { throw VirgaError.serverFault }
        let record = try Record(wire: changed.encoded)
        decoded = (index, record)
        return record
    }
}
