import VirgaDomain
import VirgaJSON
import VirgaSystem
import VirgaWire

/// The reply to a lookup or a modify.
@EventLoop
struct RecordsResponse: PiecewiseReply {
    /// Gives some of the results that follow so many, and at least one.
    typealias NextPart = @EventLoop (_ after: Int) async -> [RecordResult]

    /// For a lookup that was answered in part.
    var nextPart: NextPart?
    private var list: ResultList
    private let total: Int
    private let syncToken: String?
    private var hasBegun = false

    /// An entry's own `desiredKeys` come before the writer's.
    init(
        _ reply: RecordsReply, writer: consuming RecordWriter, desiredKeys: [[String]?], withDetails: Bool,
        namingZone: Bool
    ) {
        writer.zone = reply.zone
        list = ResultList(writer: writer, desiredKeys: desiredKeys, withDetails: withDetails, namingZone: namingZone)
        list.take(reply.results)
        (total, syncToken) = (desiredKeys.count, reply.syncToken)
    }

    var recordBytes: Int { list.recordBytes }

    mutating func write(to json: inout JSONWriter) throws -> Bool {
        if !exchange(&hasBegun, with: true) {
            json.beginObject()
            json.key("records")
            json.beginArray()
        }
        try list.write(to: &json)
        guard list.isExhausted, nextPart == nil || list.count >= total else { return false }
        json.endArray()
        if let syncToken { json.members(of: JSON(["syncToken": syncToken])) }
        json.endObject()
        return true
    }

    mutating func fetchMore() async {
        guard list.isExhausted, let nextPart else { return }
        list.take([])
        list.take(await nextPart(list.count))
    }
}
