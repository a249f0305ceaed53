import VirgaJSON
import VirgaWire

/// Writes what became of some records, as the members of an array that may take several pieces.
struct ResultList {
    private var writer: RecordWriter
    private var results: [RecordResult] = []
    /// Of each result, where the request's entries have their own.
    private let desiredKeys: [[String]?]
    private let commonKeys: [String]?
    private let withDetails: Bool
    private let namingZone: Bool
    private var next = 0
    /// How many have been written, of every part.
    private(set) var count = 0

    init(writer: RecordWriter, desiredKeys: [[String]?] = [], withDetails: Bool, namingZone: Bool) {
        (self.writer, self.desiredKeys, commonKeys) = (writer, desiredKeys, writer.desiredKeys)
        (self.withDetails, self.namingZone) = (withDetails, namingZone)
    }

    var remaining: Int { results.count - next }
    var isExhausted: Bool { remaining == 0 }
    var recordBytes: Int { results.reduce(0) { $0 + ($1.record?.count ?? 0) } }

    /// Takes the next part, once the last `isExhausted`.
    mutating func take(_ part: [RecordResult]) { (results, next) = (part, 0) }

    mutating func write(to json: inout JSONWriter) throws {
        while !isExhausted, !json.isFull {
            if count < desiredKeys.count { writer.desiredKeys = desiredKeys[count] ?? commonKeys }
            try writer.write(results[next], withDetails: withDetails, namingZone: namingZone, to: &json)
            (next, count) = (next + 1, count + 1)
        }
    }
}
