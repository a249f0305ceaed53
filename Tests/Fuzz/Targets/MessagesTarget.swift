import VirgaBasics
import VirgaDomain
import VirgaJSON
import VirgaWebProtocol
import VirgaWire

@testable import VirgaGateway

extension FuzzTarget {
    /// The generator writes every conversion alike, so these stand for the rest: between them they nest the model.
    static let messages = FuzzTarget(
        name: "messages",
        parsers: [
            FuzzedParser("RecordView", checkRecordView, seeds: Samples.records.map(\.wire)),
            message(Samples.records),
            message(Samples.read(Samples.queries, Read.query)),
            message(Samples.read(Samples.subscriptions, Samples.subscription)),
            message([Schema(types: Samples.noteType.map { [$0] } ?? [], roles: ["editor"])]),
            message(Samples.read(Samples.operations, Samples.operation)),
            message([
                QueryOutcomes(outcomes: [
                    QueryOutcome(reply: nil, error: VirgaError(.tryAgainLater, "Busy")),
                    QueryOutcome(
                        reply: QueryReply(runs: [RecordRun(zone: .publicDefault, encodedRecords: [10, 1, 1])]),
                        error: nil),
                ])
            ]),
        ])

    private static func message<Message: WireMessage>(_ samples: [Message]) -> FuzzedParser {
        FuzzedParser("\(Message.self)", { try checkConversion(of: $0, as: Message.self) }, seeds: samples.map(\.wire))
    }
}

private func checkConversion<Message: WireMessage>(of input: Bytes, as type: Message.Type) throws -> Bool {
    guard let message = try? Message(wire: input) else { return false }
    let bytes = message.wire
    try promise(try Message(wire: bytes).wire == bytes, "what is encoded decodes as the same message")
    if let value = message as? any JSONConvertible { _ = value.json.bytes }
    return true
}

/// The gateway writes replies from the view, and everything else reads a copy.
private func checkRecordView(_ input: Bytes) throws -> Bool {
    var writer = RecordWriter(user: "_u") { _, _, _ in "url" }
    writer.zone = .publicDefault
    _ = try? writer.json(input)
    guard let record = try? Record(wire: input) else { return false }
    let reply = try JSON(parsing: writer.json(record.wire).bytes)
    try promise(reply["recordName"] == record.name.json && reply["recordType"] == record.type.json, "names agree")
    try promise(reply["modified"]?["timestamp"] == record.modified.timestamp.json, "times agree")
    let copied = record.fields.map { field in
        JSON.written { writer.values.write(field.value, isEncrypted: field.isEncrypted, to: &$0) }.bytes
    }
    try promise(reply["fields"]?.members.map(\.value) == (try copied.map { try JSON(parsing: $0) }), "values agree")
    return true
}
