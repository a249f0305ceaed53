import VirgaDomain
import VirgaRecordStore
import VirgaWire

/// Answers a write that has been made already, from its remembered outcome, the request and the records as they are now.
///
/// A saved record always comes with the change tag that the write gave it. With a later one, the client could overwrite
/// changes that it has never seen.
struct RepeatedWrite {
    let request: ModifyRequest
    let view: DatabaseView
    let settings: WriteSettings

    func reply(from outcome: RecordsReply) throws -> RecordsReply {
        let zone = try unlessRefused { try view.zone(request.zone) }
        var (reply, size) = (outcome, 0)
        for (index, (result, operation)) in zip(outcome.results, request.operations).enumerated() {
            guard result.record != nil || result.error?.code == .conflict else { continue }
            let row = try zone.flatMap { zone in try unlessRefused { try view.readableRow(result.name, in: zone) } }
            var record = try row.map { try settings.cipher.opened($0.decoded()) }
            if let saved = try result.record.map(Record.init(wire:)), saved.changeTag != record?.changeTag {
                record = try rebuilt(saved, by: operation, in: outcome.zone, current: record)
            }
            // The write stands whatever the size, so records that have grown since are cut short and not refused.
            let bytes = size > Limits.modifyBytes ? result.record : record?.wire
            reply.results[index].record = bytes
            size += bytes?.count ?? 0
        }
        return reply
    }

    /// The fields that the request sent, over those that the record still has.
    private func rebuilt(_ saved: Record, by operation: RecordOperation, in zone: ZoneID, current: Record?) throws
        -> Record
    {
        var record = saved
        if let current, current.created == saved.created, current.type == saved.type {
            record.fields = operation.kind.keepsOtherFields ? current.fields : []
            record.sharing = current.sharing
        }
        let rules = SchemaRules(
            tenant: Tenant(container: view.caller.tenant.container, environment: .development),
            scope: view.caller.scope,
            isStrict: false, typeCount: 0)
        var type = view.catalog.type(named: saved.type) ?? .learnt(saved.type)
        let counted = type.counts.map(\.field)
        for write in operation.fields where !write.isIncrement && !counted.contains(write.name) {
            // Development's schema may have changed meanwhile.
            let field = try unlessRefused { try rules.accept(write, into: &type).map { try echoed($0, in: zone) } }
            record.setField(named: write.name, to: field ?? nil)
        }
        return record
    }

    private func echoed(_ sent: Field, in zone: ZoneID) throws -> Field {
        var field = sent
        field.value = try sent.value.mapScalars { value in
            switch value {
            case .reference(let reference): return .reference(try reference.stored(in: zone, field: sent.name))
            case .asset(let asset):
                let receipt = settings.signer.verify(Receipt.self, asset.receipt?.string ?? "")
                return .asset(Asset(digest: receipt?.digest ?? [], size: receipt?.size ?? 0))
            default: return value
            }
        }
        return field
    }

    private func unlessRefused<Value>(_ work: () throws -> Value) throws -> Value? {
        do { return try work() } catch let error as VirgaError where error.retryAfter == nil { return nil }
    }
}
