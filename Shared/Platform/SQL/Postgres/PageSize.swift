/// How many rows of a scan to ask PostgreSQL for. Most scans stop early, so pages start small. They grow while the rows are
/// small too.
enum PageSize {
    static let first = 32

    /// For a statement whose last scan took this many rows. A little more than `first` often saves a second page.
    static func first(after rows: Int?) -> Int { min(max((rows ?? 0) + 1, first), 2 * first) }

    static func after(_ rows: Int, ofBytes bytes: Int) -> Int {
        bytes > 4 << 20 ? max(rows / 4, 8) : min(rows * 2, 256)
    }
}
