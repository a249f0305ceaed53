import VirgaBasics
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem

/// A reply of records. One of more than a piece is streamed, so it holds neither the loop nor memory for all of its JSON.
@EventLoop
protocol PiecewiseReply: Sendable {
    /// The size of the stored records that it has in hand.
    var recordBytes: Int { get }

    /// Goes on until the JSON `isFull`, or it needs to `fetchMore`. Returns whether the reply is complete.
    mutating func write(to json: inout JSONWriter) throws -> Bool

    /// Is called before each piece but the first.
    mutating func fetchMore() async
}

extension PiecewiseReply {
    mutating func fetchMore() async {}

    consuming func response(to request: HTTPRequest) throws -> HTTPResponse {
        var reply = self
        var json = JSONWriter(capacity: min(1000 + 3 * reply.recordBytes, Piece.first))
        json.pieceBytes = Piece.first
        if try reply.write(to: &json) { return HTTPResponse(json: json.bytes) }
        try request.holdReply(bytes: reply.recordBytes + 2 * Piece.first)
        let pipe = BytePipe()
        json.withBytes(pipe.write)
        EventLoop.start { [reply, needsComma = json.needsComma] in
            var rest = reply
            var json = JSONWriter(needsComma: needsComma)
            json.pieceBytes = Piece.later
            do {
                var isComplete = false
                while !isComplete {
                    await EventLoop.sleep(milliseconds: 0)
                    try await pipe.waitForRoom()
                    await rest.fetchMore()
                    isComplete = try rest.write(to: &json)
                    json.withBytes(pipe.write)
                    json.removeBytes()
                }
                pipe.close(.finished)
            } catch {
                pipe.close(.broken)
            }
        }
        var response = HTTPResponse(json: [])
        response.body = .stream(pipe, length: nil)
        return response
    }
}

private enum Piece {
    /// A reply that fits is sent whole.
    static let first = 1 << 20
    /// Another request waits for one of these at each of its turns of the loop.
    static let later = 128 << 10
}
