/// How much disk a SQLite store sets aside, and when it gives some back. Every size is in bytes.
enum SpaceRules {
    /// Enough to copy the log into the database, and then to log a delete.
    ///
    /// A delete can write as much as it removes, since the outbox holds the records until subscriptions have seen them.
    static func reserve(store: Int64, file: Int64, disk: Int64) -> Int64 {
        max(0, store - file) + min(store + 1 << 20, 64 << 20, disk / 4)
    }

    /// What to resize a reserve to, with slack so that few commits have to. `nil` to leave it.
    static func newReserve(held: Int64, needed: Int64) -> Int64? {
        let slack = needed / 8
        return (needed...needed + 2 * slack).contains(held) ? nil : needed + slack
    }

    /// A log's pages count twice, in the log and in the reserve, so a small disk gets a short log.
    static func fullLog(disk: Int64) -> Int64 { min(6000 * 4096, disk / 16) }

    /// Free pages are used again, and the outbox frees some all the time, so a few are kept.
    static func isWorthReturning(free: Int64, store: Int64) -> Bool {
        free >= max(256 << 10, min(store / 8, 64 << 20))
    }

    /// Of the bytes freed in a second. Shrinking meanwhile would move pages that are about to go, and shuffle the list of
    /// free ones, which makes every later search of it long.
    static func isLargeDeletion(freeing bytes: Int64) -> Bool { bytes >= 1 << 20 }

    /// A rebuild writes what is in use twice, to a temporary file and to the log, and both may be on this disk.
    static func hasRoomToRebuild(used: Int64, available: Int64) -> Bool { available > 2 * used + used / 8 }
}
