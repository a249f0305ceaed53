/// Estimates how long a write keeps the store's writer, in units of about one row. `docs/limits.md` states the same sums.
package enum WriteWork {
    /// A batch that need not be atomic goes on in another transaction after this much.
    package static let ofPart = 5000
    /// What the operations that must share a transaction may come to.
    package static let limit = 20_000
    /// Of an operation, without its record's indexes and contents.
    package static let ofOperation = 2
    /// Of someone who gains or loses access to a share.
    package static let ofParticipant = 4

    /// Of reading or writing a record that is stored in this many bytes.
    package static func of(_ record: Record, bytes: Int) -> Int {
        record.fields.reduce(bytes / 2048) { $0 + of($1.value) }
    }

    /// The least that the operations can come to, whatever is stored.
    package static func least(of operations: [RecordOperation]) -> Int {
        operations.reduce(0) { work, operation in
            operation.fields.reduce(work + ofOperation) { $0 + ($1.isEncrypted ? 0 : $1.value.map { of($0) } ?? 0) }
        }
    }

    package static func check(_ work: Int) throws(VirgaError) {
        guard work > limit else { return }
        throw VirgaError(
            kind: .limitExceeded,
            "The operations that must be saved together come to more than the limit of \(limit) units of work; "
                + "send fewer at once, or send a batch that is not atomic")
    }

    /// Each reference, asset or location of a list has rows of its own.
    private static func of(_ value: FieldValue) -> Int {
        guard case .list(let list) = value else { return 0 }
        let hasRows = list.kind == .reference || list.kind == .asset || list.kind == .location
        return hasRows ? list.elements.count : list.elements.count / 32
    }
}
