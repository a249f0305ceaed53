import VirgaBasics
import VirgaDomain

/// A `RecordSieve` for many encoded records. Unpacking each would double the cost of a query, so it remembers what the
/// deciding fields' bytes have meant, and cuts hidden fields out of the encoding.
package final class EncodedSieve {
    /// A flag or a status has few values, and remembering those of any other field gains nothing.
    private static let mostVerdicts = 16

    package let sieve: RecordSieve
    private let decidingFields: [String]?
    private let decidingNames: [Bytes]
    private let hiddenInOwn: [Bytes]
    private let hiddenInOthers: [Bytes]
    private let user: Bytes?
    private var verdicts: [(fields: Bytes, isShown: Bool?)] = []

    package init(_ sieve: RecordSieve) {
        func encoded(_ names: [String]) -> [Bytes] { names.map { Bytes($0.utf8) } }
        self.sieve = sieve
        decidingFields = sieve.decidingFields
        decidingNames = encoded(decidingFields?.filter { SystemField(rawValue: $0) == nil } ?? [])
        hiddenInOwn = encoded(sieve.hiddenFields(inOwnRecords: true))
        hiddenInOthers = encoded(sieve.hiddenFields(inOwnRecords: false))
        user = sieve.user.map { Bytes($0.utf8) }
    }

    /// The record as the caller may see it, or `nil` if it does not exist for them.
    package func sifted(_ bytes: Bytes) throws -> Bytes? {
        let record = EncodedRecord(bytes)
        guard try isShown(record) else { return nil }
        guard !hiddenInOthers.isEmpty else { return bytes }
        let isOwn = try user.map(record.wasCreated) ?? false
        return try record.without(fields: isOwn ? hiddenInOwn : hiddenInOthers)
    }

    private func isShown(_ encoded: EncodedRecord) throws -> Bool {
        let fields = try encoded.fields(named: decidingNames)
        let known = verdicts.firstIndex { $0.fields == fields }
        if let known, let isShown = verdicts[known].isShown { return isShown }
        var isShown = false
        try RecordView.read(encoded.bytes) { view in
            let record =
                try decidingFields.flatMap { view.involvesSharing ? nil : try view.copied(withFields: $0) }
                ?? view.copied()
            isShown = sieve.rule(hiding: record) == nil
            guard known == nil, decidingFields != nil, verdicts.count < Self.mostVerdicts else { return }
            verdicts.append((fields, sieve.showsRecords(withFieldsOf: record)))
        }
        return isShown
    }
}
