import VirgaBasics

/// The operations of one `records/modify` request, and the rules that concern them together.
package struct OperationBatch: Sendable {
    package let operations: [RecordOperation]
    /// Whether one refusal cancels every operation.
    package let isAtomic: Bool

    /// Unless the request says otherwise, a batch is atomic wherever it can be, which is in a custom zone.
    package init(_ operations: [RecordOperation], in zone: ZoneID, isAtomic: Bool?) throws(VirgaError) {
        self.operations = operations
        self.isAtomic = isAtomic ?? !zone.isDefault
        if self.isAtomic, zone.isDefault {
            throw VirgaError(.badRequest, "atomic operations not supported in default zone")
        }
        var names = Set<Text>()
        for (index, operation) in operations.enumerated() {
            do { try operation.validate() } catch { throw VirgaError(error.inside("operations[\(index)].record")) }
            guard operations.count > 1, !names.insert(operation.name).inserted else { continue }
            throw VirgaError(.badRequest, "Record \(operation.name.quoted) is named twice (at operations[\(index)])")
        }
    }

    /// Whether a later step can refuse what an earlier one has written, so that the batch needs a way back.
    package var mayBeUndone: Bool {
        isAtomic || operations.contains { $0.kind.isDeletion || $0.fields.contains { $0.value?.kind == .reference } }
    }

    /// Whether it may be saved in several transactions, each of which takes the operations that come next.
    package func canBeCut(in zone: ZoneID) -> Bool {
        // A default zone has no shares, so no operation there changes another record's tag.
        !isAtomic && (zone.isDefault || namesWithTagsAtRisk.isEmpty)
            && RecordOperation.executionOrder(of: operations).elementsEqual(operations.indices)
    }

    /// The records whose tags must be noted before the batch begins, because one operation may change a tag that
    /// another is checked against: a deletion can cascade or touch a share's root, and a root is saved before its share.
    package var namesWithTagsAtRisk: [Text] {
        var names = operations.compactMap(\.share?.root)
        if operations.count > 1, operations.contains(where: \.kind.isDeletion) {
            names += operations.filter(\.kind.needsChangeTag).map(\.name)
        }
        return names
    }
}

extension VirgaError {
    /// For the other operations of an atomic batch in which one was refused.
    package static let cancelledWithBatch = VirgaError(
        .atomicError, "Atomic failure: another operation in the batch was refused")
}
