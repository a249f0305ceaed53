import VirgaBasics

/// Decides where one transaction of a batch ends, as the operations run.
package struct BatchCut {
    private let batch: OperationBatch
    private let zone: ZoneID
    /// The targets of the `VALIDATE` references saved so far. An operation on one must share their transaction.
    private var validated = Set<Text>()
    private var awaitsEnd = false
    private lazy var canBeCut = batch.canBeCut(in: zone)

    package init(_ batch: OperationBatch, in zone: ZoneID) { (self.batch, self.zone) = (batch, zone) }

    /// `names` are the targets of the references that it saved, or what it deleted while references remain.
    package mutating func didRun(_ index: Int, validating names: [Text]) {
        guard !names.isEmpty else { return }
        // Any later operation may take those references away.
        if batch.operations[index].kind.isDeletion { awaitsEnd = true } else { validated.formUnion(names) }
    }

    package mutating func comes(before index: Int, afterWork work: Int) -> Bool {
        guard work >= WriteWork.ofPart, !awaitsEnd, canBeCut else { return false }
        let names = validated
        return names.isEmpty || !batch.operations[index...].contains { names.contains($0.name) }
    }
}
