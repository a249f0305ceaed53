import VirgaDomain
import VirgaJSON
import VirgaSystem
import VirgaWire

/// A page of the public change feed.
@EventLoop
struct TypeChangesResponse: PiecewiseReply {
    private let reply: TypeChangesReply
    private var writer: RecordWriter
    private var rest: ArraySlice<LiveRecord>

    init(_ reply: TypeChangesReply, writer: RecordWriter) {
        (self.reply, self.writer, rest) = (reply, writer, reply.records[...])
    }

    var recordBytes: Int { reply.records.reduce(0) { $0 + ($1.record?.count ?? 0) } }

    mutating func write(to json: inout JSONWriter) throws -> Bool {
        if rest.startIndex == 0 {
            json.beginObject()
            json.key("records")
            json.beginArray()
        }
        while let record = rest.popFirst() {
            try writer.write(record, to: &json)
            if json.isFull { return false }
        }
        json.endArray()
        json.members(of: JSON(["syncToken": reply.syncToken, "moreComing": reply.moreComing]))
        json.endObject()
        return true
    }
}
