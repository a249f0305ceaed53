import VirgaJSON
import VirgaSystem

/// A page of changes from each of some zones, or from one.
@EventLoop
struct ZoneChangesResponse: PiecewiseReply {
    /// One zone's object: the members before its records, and those after. A zone that has failed has no records.
    struct Page {
        var head: JSON
        var records: ResultList?
        var tail = JSON.object([])

        /// About what its JSON comes to, for which even a deletion takes room.
        var size: Int { records.map { $0.recordBytes + 256 * $0.remaining } ?? 0 }
    }

    private var pages: ArraySlice<Page>
    /// Whether the pages are listed under `zones`.
    private let isList: Bool
    private var hasBegun = false
    private var isInPage = false

    init(zones: [Page]) { (pages, isList) = (zones[...], true) }
    init(_ page: Page) { (pages, isList) = ([page], false) }

    var recordBytes: Int { pages.reduce(0) { $0 + $1.size } }

    mutating func write(to json: inout JSONWriter) throws -> Bool {
        if !exchange(&hasBegun, with: true), isList {
            json.beginObject()
            json.key("zones")
            json.beginArray()
        }
        while !pages.isEmpty {
            guard try Self.write(&pages[pages.startIndex], isBegun: exchange(&isInPage, with: true), to: &json) else {
                return false
            }
            pages.removeFirst()
            isInPage = false
        }
        if isList {
            json.endArray()
            json.endObject()
        }
        return true
    }

    private static func write(_ page: inout Page, isBegun: Bool, to json: inout JSONWriter) throws -> Bool {
        if !isBegun {
            json.beginObject()
            json.members(of: page.head)
            if page.records != nil {
                json.key("records")
                json.beginArray()
            }
        }
        try page.records?.write(to: &json)
        if page.records?.isExhausted == false { return false }
        if page.records != nil { json.endArray() }
        json.members(of: page.tail)
        json.endObject()
        return true
    }
}
