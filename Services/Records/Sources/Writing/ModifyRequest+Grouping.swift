import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

extension ModifyRequest {
    /// On PostgreSQL, saves that wait together share a transaction, its reads and its statements.
    static let grouping = Grouping<ModifyRequest>(
        owner: { (try? $0.zone.resolved(for: $0.caller))?.owner.string ?? "" }, rows: { $0.operations.count },
        readAhead: { try $0.readAhead(for: $1) })
}
