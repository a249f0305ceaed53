import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaSystem
import VirgaWire

/// Writes records in one zone, each with its index entries, links, change entries and outbox row.
///
/// It applies no rule about who may write what. Call `finish` before the transaction ends.
struct ZoneWriter {
    let connection: SQLConnection
    var catalog: Catalog
    var zone: Zone
    /// The installation that is writing.
    let device: Text?
    let now = Clock.nowMicroseconds
    /// Marks this writer's changes as one, for the subscriptions that hear of a zone and not of a record.
    var batch = Random.bytes(16)
    /// The owner and participants whose database feed must name this zone.
    var feedsToUpdate: Set<Text> = []
    /// Each share's participants, as far as they have been needed.
    var viewersByShare: [Text: Set<Text>] = [:]
    /// No subscription fires. Webhooks still hear of it.
    var isQuiet = false
    var usage: UsageTally
    /// What its operations have come to, as `WriteWork` counts.
    var operationsWork = 0
    var entryAllowance = DerivedRows.Allowance()
    /// How many records it has deleted.
    var removalCount = 0
    /// Whom history names for these writes. Without one, it names each record's last writer.
    var actor: Text?
    /// These writes take back others, so they are not themselves for an undo to take back.
    var isTakingBack = false
    /// What it has written, in the units of a `WorkBudget`.
    var work = 0
    var jobs = PendingJobs()
    var isZoneDiscarded = false

    init(connection: SQLConnection, catalog: Catalog, zone: Zone, device: Text? = nil) {
        self.connection = connection
        self.catalog = catalog
        self.zone = zone
        self.device = device
        usage = UsageTally(writing: zone.key.home, in: connection)
    }

    var timestamp: Int64 { now / 1000 }

    /// Random, so that a tag does not come round again after a delete, a reset or a restore.
    static func newChangeTag() -> String { String(UInt64(bitPattern: Random.integer()) >> 4, radix: 16) }

    func existing(_ name: Text) throws -> DecodedRow? {
        try connection.records.claim(name, in: zone.key).map(DecodedRow.init)
    }

    func existing(id: Int64) throws -> DecodedRow? {
        try connection.records.claim(id: id, in: zone.key.home).map(DecodedRow.init)
    }

    /// Runs `work`, and if it throws, undoes what it did to the store and to this writer.
    mutating func undoingOnFailure<Value>(isRare: Bool = false, _ work: (inout ZoneWriter) throws -> Value) throws
        -> Value
    {
        var draft = self
        let value = try connection.undoingOnFailure(isRare: isRare) { try work(&draft) }
        self = draft
        return value
    }

    /// Stores the record, whose encoding is `bytes`, under `share`. Its own counts, and those it goes toward, stay true.
    @discardableResult
    mutating func put(_ record: Record, bytes: Bytes? = nil, replacing old: DecodedRow?, share: Text?) throws
        -> RecordRow
    {
        try keepHistory(of: record, replacing: old)
        if catalog.hasTrials { try endTrials(failedBy: record) }
        guard catalog.hasCounts else { return try store(record, bytes: bytes, replacing: old, share: share) }
        let row = try store(withCounts(record, replacing: old?.record), bytes: nil, replacing: old, share: share)
        try updateCounts(from: old?.record, to: record, ofType: record.type)
        return row
    }

    /// Stores the record as it is. Only `put` and a change of a count, which keeps the change tag, come here.
    @discardableResult
    mutating func store(_ record: Record, bytes: Bytes?, replacing old: DecodedRow?, share: Text?) throws -> RecordRow {
        let bytes = bytes ?? record.wire
        let hasSecrets = record.fields.contains(where: \.isEncrypted)
        let id: Int64
        if let old {
            id = old.row.id
            try connection.records.update(id: id, share: share, hasSecrets: hasSecrets, bytes: bytes, in: zone.key.home)
        } else {
            id = try connection.records.add(
                record.name, type: record.type, share: share, hasSecrets: hasSecrets, bytes: bytes, in: zone.key)
        }
        try derivedRows.update(id: id, from: old?.record, to: record, bytes: (old?.row.bytes, bytes))
        work += WorkBudget.cost(ofWriting: bytes.count)
        try usage.add(
            record.storedSize(encodedIn: bytes.count) - (old?.storedSize ?? 0),
            to: record.payer(in: zone.id))
        try journal(record, from: old, to: .init(bytes: bytes, share: share))
        let participants = try logChange(to: record.name, type: record.type, from: old?.row.share, to: share)
        let changed = Event.ChangedRecord(
            kind: old == nil ? .create : .update, type: record.type, encoded: bytes, previous: old?.row.bytes)
        try announce(to: participants) { .recordChanged(changed, by: $0) }
        return RecordRow(id: id, type: record.type, share: share, hasSecrets: hasSecrets, bytes: bytes)
    }

    mutating func remove(_ old: DecodedRow) throws {
        try derivedRows.update(id: old.row.id, from: old.record, to: nil, bytes: (old.row.bytes, nil))
        work += WorkBudget.cost(ofWriting: old.row.bytes.count)
        removalCount += 1
        try usage.add(-old.storedSize, to: old.record.payer(in: zone.id))
        try connection.records.remove(id: old.row.id, in: zone.key.home)
        try journal(old.record, from: old, to: nil)
        let participants = try logChange(
            to: old.record.name, type: old.row.type, from: old.row.share, to: nil, isDeletion: true)
        let changed = Event.ChangedRecord(kind: .delete, type: old.row.type, encoded: old.row.bytes)
        try announce(to: participants) { .recordChanged(changed, by: $0) }
        try updateCounts(from: old.record, to: nil, ofType: old.row.type)
    }

    /// Writes what has been gathered along the way.
    mutating func finish() throws {
        try storeJobs()
        try usage.write()
        try updateFeeds()
    }

    /// Offers an event to the outbox's consumers. `participants` are those in whose shared database it shows.
    func announce(to participants: Set<Text>, _ event: (Event.Write) -> Event) throws {
        let write = Event.Write(id: batch, zone: zone.id, installation: device, participants: Array(participants))
        try connection.outbox.add(event(write), in: zone.key.home, of: catalog, isQuiet: isQuiet, nowMicroseconds: now)
    }

    var derivedRows: DerivedRows {
        DerivedRows(connection: connection, catalog: catalog, zone: zone.key, allowance: entryAllowance)
    }
}

extension DatabaseView {
    func writer(for zone: Zone) -> ZoneWriter {
        var writer = ZoneWriter(connection: connection, catalog: catalog, zone: zone, device: caller.installation)
        writer.actor = caller.user
        return writer
    }
}
