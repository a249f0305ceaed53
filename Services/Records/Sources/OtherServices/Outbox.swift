import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Hands committed events to the outbox's consumers, and keeps each until it is acknowledged.
///
/// Each write announces the parts that it added to, so a read waits without looking, and on Citus asks only those shards.
@EventLoop
final class Outbox {
    private struct Reading: Sendable {
        let reply: ReadOutboxReply
        let emptyParts: Set<Int>
        /// Whether an event waits for earlier ones in other parts.
        let isHeldBack: Bool
        let isDistributed: Bool
    }

    /// A replica can die between its commit and its announcement, so on Citus every part is read this often. Elsewhere
    /// one statement reads them all, at the end of each wait.
    private static let sweepInterval: Int64 = 10_000
    /// How many of a page's parts are acknowledged side by side on Citus.
    private static let lanes = 4

    private let writer: SQLWriter
    private let readers: SQLReaders
    private let wakeup = Wakeup()
    /// The topics of the parts that may have rows. A part stays here until it is found empty, whoever has it by then.
    private var news: Set<Int> = []
    private var nextSweep: Int64 = 0
    private var isDistributed = false
    private var isStopping = false

    init(news channel: StoreWakeup, writer: SQLWriter, readers: SQLReaders) {
        (self.writer, self.readers) = (writer, readers)
        writer.didAnnounce = channel.announce
        channel.onTopics = { [self] topics in
            news.formUnion(topics)
            wakeup.signal()
        }
    }

    func read(_ request: ReadOutboxRequest) async throws -> ReadOutboxReply {
        let consumer = try OutboxConsumer(named: request.consumer)
        guard 0 <= request.firstPart, request.firstPart <= request.endPart, request.endPart <= OutboxParts.all.count,
            request.acknowledged.allSatisfy({ OutboxParts.all.contains($0.part) })
        else { throw VirgaError(.badRequest, "The outbox has \(OutboxParts.all.count) parts, numbered from 0") }
        try await acknowledge(request.acknowledged, for: consumer)
        let parts = request.firstPart..<request.endPart
        let end = Clock.uptimeMilliseconds + Int64(request.waitMilliseconds)
        while true {
            let (signals, rest) = (wakeup.signals, isStopping ? 0 : Int(end - Clock.uptimeMilliseconds))
            let likely = takeNews(of: parts, for: consumer)
            if !likely.isEmpty || rest <= 0 && !isDistributed {
                let reading = try await read(request, likely: likely, for: consumer)
                if !reading.reply.pages.isEmpty || reading.isHeldBack { return reading.reply }
            }
            guard rest > 0 else { return ReadOutboxReply() }
            await wakeup.wait(after: signals, milliseconds: Int(end - Clock.uptimeMilliseconds))
        }
    }

    func endWaits() {
        isStopping = true
        wakeup.signal()
    }

    /// On Citus each part has a transaction of its own, which then needs no two-phase commit.
    private func acknowledge(_ places: [OutboxPlace], for consumer: OutboxConsumer) async throws {
        guard !places.isEmpty else { return }
        guard isDistributed else { return try await writer.write { try $0.outbox.acknowledge(places, for: consumer) } }
        let parts = Array(Dictionary(grouping: places, by: \.part))
        let outcomes = await writer.write(
            each: parts, lane: { "outbox \($0.key % Self.lanes)" },
            { try $0.outbox.acknowledge($1.value, for: consumer) })
        for outcome in outcomes { try outcome.get() }
    }

    /// They are taken before the read, so that news which comes during it is kept.
    private func takeNews(of parts: Range<Int>, for consumer: OutboxConsumer) -> Set<Int> {
        if nextSweep == 0 || isDistributed && Clock.uptimeMilliseconds >= nextSweep {
            nextSweep = Clock.uptimeMilliseconds + Self.sweepInterval
            for consumer in OutboxConsumer.allCases { putBack(OutboxParts.all, for: consumer) }
            wakeup.signal()
        }
        return Set(parts.filter { news.remove(OutboxTable.topic(ofPart: $0, for: consumer)) != nil })
    }

    private func putBack(_ parts: some Sequence<Int>, for consumer: OutboxConsumer) {
        news.formUnion(parts.map { OutboxTable.topic(ofPart: $0, for: consumer) })
    }

    private func read(_ request: ReadOutboxRequest, likely: Set<Int>, for consumer: OutboxConsumer) async throws
        -> Reading
    {
        var unfinished = likely
        defer { putBack(unfinished, for: consumer) }
        let reading = try await readers.read { try Self.read(request, likely: likely, for: consumer, in: $0) }
        isDistributed = reading.isDistributed
        unfinished = likely.subtracting(reading.emptyParts).union(
            reading.reply.pages.flatMap { $0.entries.map(\.part) })
        return reading
    }

    /// How many rows wait, of all consumers, and for how many seconds the oldest has.
    func backlog() async throws -> (rows: Double, seconds: Double) {
        try await readers.read { connection in
            let lag = try connection.outbox.oldest().map {
                max(0, Double(Clock.nowMicroseconds - $0.committedAt) / 1e6)
            }
            return (Double(try connection.outbox.count()), lag ?? 0)
        }
    }

    @Sendable nonisolated static func state(_ statement: InterestStatement, in connection: SQLConnection) throws
        -> InterestReceipt
    {
        let consumer = try OutboxConsumer(named: statement.consumer)
        let interests = try statement.interests.map { name in
            guard let interest = Interest(name: name) else {
                throw VirgaError(.badRequest, "There is no interest \(name.quoted)")
            }
            return interest
        }
        let catalog = try Catalog.load(statement.tenant, in: connection)
        try connection.interests.state(
            Set(interests), of: consumer, in: catalog, until: statement.until ?? TenantInterests.forever)
        if statement.isComplete { try connection.interests.markStated(for: consumer, in: catalog) }
        return InterestReceipt(wereStated: catalog.interests.missing(Set(interests), of: consumer, until: 0).isEmpty)
    }

    @Sendable nonisolated static func unstated(_ request: UnstatedRequest, in connection: SQLConnection) throws
        -> UnstatedTenants
    {
        UnstatedTenants(tenants: try connection.interests.unstatedTenants(for: OutboxConsumer(named: request.consumer)))
    }

    @Sendable nonisolated static func roles(_ request: FindRolesRequest, in connection: SQLConnection) throws
        -> RoleHoldings
    {
        let held = try connection.roles.held(
            byEachOf: request.users, tenant: Catalog.load(request.tenant, in: connection).id)
        return RoleHoldings(holdings: held.map { RoleHolding(user: $0.user, role: $0.role) })
    }

    /// Each page comes with its records' types as they are now, which a consumer cannot look up.
    private nonisolated static func read(
        _ request: ReadOutboxRequest, likely: Set<Int>, for consumer: OutboxConsumer, in connection: SQLConnection
    ) throws -> Reading {
        let parts = request.firstPart..<request.endPart
        let (pages, emptyParts) = try connection.outbox.pages(
            for: consumer, in: parts, likely: likely, after: request.lastTenant, busy: Set(request.busyTenants))
        let seesAll = parts == OutboxParts.all && !connection.isDistributed
        var (reply, isHeldBack) = (ReadOutboxReply(), false)
        for rows in pages {
            guard let tenant = rows.first?.committed.tenant else { continue }
            let catalog = try Catalog.load(tenant, in: connection)
            var (entries, types) = ([OutboxEntry](), Set<String>())
            for row in rows {
                let event = row.committed.event
                if !seesAll, consumer.needsAfterAllEarlier(event),
                    try connection.outbox.has(
                        moreThan: entries.count, before: row.place.position, of: catalog.id, for: consumer)
                {
                    isHeldBack = true
                    break
                }
                if let record = event.changedRecord { types.insert(record.type) }
                entries.append(
                    OutboxEntry(position: row.place.position, part: row.place.part, event: row.committed.message))
            }
            guard !entries.isEmpty else { continue }
            reply.pages.append(
                OutboxPage(
                    tenant: tenant, tenantNumber: catalog.id, entries: entries,
                    types: types.compactMap { catalog.type(named: $0) }))
        }
        return Reading(
            reply: reply, emptyParts: emptyParts, isHeldBack: isHeldBack, isDistributed: connection.isDistributed)
    }
}

extension OutboxConsumer {
    fileprivate init(named name: String) throws(VirgaError) {
        guard let consumer = OutboxConsumer(rawValue: name) else {
            throw VirgaError(.badRequest, "The outbox has no consumer \(name.quoted)")
        }
        self = consumer
    }
}
