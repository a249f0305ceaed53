import VirgaDomain

/// How much of the work that grows with a zone one transaction may still do. Its unit is about one row written.
///
/// It is shared by a request's writers, and what an operation spent is not given back when that is undone. Only
/// tests change the two sizes.
final class WorkBudget {
    /// About 500 small records or 1 MB, so that an ordinary write leaves nothing for later.
    @TaskLocal static var ofRequest = 5000
    /// A few milliseconds.
    @TaskLocal static var ofSlice = 1500

    private(set) var left: Int
    private var hasReserve = true
    /// For the checks that follow links from one record, and for those that list records.
    private var (readsLeft, listingsLeft) = (Limits.checkedRecords, Limits.checkedRecords)

    init(_ units: Int = WorkBudget.ofRequest) { left = units }

    var isSpent: Bool { left <= 0 }

    /// What it costs to read a row, or to rewrite it as it is.
    static func cost(ofBytes bytes: Int) -> Int { 3 + bytes / 512 }

    /// What it costs to store or delete a record with its index entries and links, but without its feeds.
    static func cost(ofWriting bytes: Int) -> Int { 7 + bytes / 256 }

    func spend(_ units: Int) { left -= units }

    /// Grants twice as much again, once.
    func drawReserve() -> Bool {
        guard hasReserve else { return false }
        (left, hasReserve) = (2 * Self.ofRequest, false)
        return true
    }

    var mayRead: Bool { readsLeft > 0 }

    func noteRead(ofBytes bytes: Int) { readsLeft -= 1 + bytes / (16 << 10) }

    /// So that a batch of many ordinary saves is not taken for one that reads too much.
    func allowReadsOfOneSave() { readsLeft += 16 }

    /// `list` is given a limit. It throws if that left some out.
    func listing<Item>(_ list: (Int) throws -> [Item]) throws -> [Item] {
        let items = try list(max(listingsLeft, 0) + 1)
        listingsLeft -= items.count
        guard listingsLeft >= 0 else { throw VirgaError.tooManyToCheck }
        return items
    }
}
