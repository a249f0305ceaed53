import VirgaJSON
import VirgaSystem
import VirgaWire

/// A page of a query's results.
@EventLoop
struct QueryResponse: PiecewiseReply {
    private let reply: QueryReply
    private var writer: RecordWriter
    private var run = 0
    /// In that run.
    private var place = 0

    init(_ reply: QueryReply, writer: RecordWriter) { (self.reply, self.writer) = (reply, writer) }

    var recordBytes: Int { reply.recordBytes }

    mutating func write(to json: inout JSONWriter) throws -> Bool {
        if run == 0, place == 0 {
            json.beginObject()
            json.key("records")
            json.beginArray()
        }
        while run < reply.runs.count {
            writer.zone = reply.runs[run].zone
            let rest = try reply.runs[run].scan(from: place) { [writer] record in
                try writer.write(record, namingZone: true, to: &json)
                return !json.isFull
            }
            place = rest ?? 0
            guard rest == nil else { return false }
            run += 1
        }
        json.endArray()
        if let marker = reply.continuationMarker {
            json.key("continuationMarker")
            json.string(marker)
        }
        if let token = reply.syncToken {
            json.key("syncToken")
            json.string(token)
        }
        json.endObject()
        return true
    }
}
