import VirgaSystem

/// Keeps a SQLite store able to delete on a full disk, and returns its free pages to the file system.
///
/// Even a delete needs room, for the log. So a reserve is kept beside the store: an ordinary write commits only while
/// the reserve is whole, and a write that frees space may borrow it. Used on the writer's thread.
final class StoreSpace {
    /// SQLite searches the list of free pages for each one that it returns, so a slice is bounded by its time too.
    private static let slice = (pages: 256, microseconds: Int64(5000))
    /// Cutting more off the file at once would hold up writes.
    private static let bytesInCut: Int64 = 32 << 20
    /// A store that is never quiet has its free pages returned after this many looks.
    private static let mostLooksPutOff = 30

    let checkpointer: Checkpointer
    private let driver: SQLiteDriver
    private let path: String
    private let reserve: SpaceReserve
    private let diskSize: Int64
    private let pageSize: Int64
    private let canShrink: Bool
    private var isReserveWhole = false
    private var changesAtLastLook: Int64 = 0
    private var freeAtLastLook: Int64 = 0
    /// Returned since the file was last cut.
    private var uncutPages: Int64 = 0
    /// How often it has been looked at since it changed, or `nil` if there is nothing to return.
    private var looksPutOff: Int? = 0

    init(of driver: SQLiteDriver, at path: String, reserve: SpaceReserve) throws {
        self.driver = driver
        self.path = path
        self.reserve = reserve
        diskSize = try DiskSpace(at: path).total
        pageSize = try driver.connection.integer("PRAGMA page_size")
        canShrink = try driver.canShrink()
        checkpointer = try Checkpointer(
            on: SQLiteDriver(path: path, isReadOnly: false),
            fullLog: Int(SpaceRules.fullLog(disk: diskSize) / pageSize))
        driver.countLogPages()
        try fitReserve()
    }

    /// Commits the open transaction, unless it has changed something and the reserve cannot be kept.
    func commit() throws {
        defer { driver.rollBack() }
        if driver.isInTransaction, driver.hasChangedRows, try !fitReserve() {
            driver.rollBack()
            try fitReserve()
            throw diskFull
        }
        try driver.commit()
    }

    /// Call it after each commit, once its outcomes are on their way.
    func didCommit() { checkpointer.didCommit(on: driver) }

    /// Runs a write that found the disk full on the reserve's space. It refuses one that makes the store larger, unless
    /// that is its way to free space.
    func writeInReserve<Value>(freesSpace: Bool, _ work: (SQLConnection) throws -> Value) throws -> Value {
        // A trial comes first, since others could take the reserve's space whenever it is let go.
        let trial = Result { try rehearse(work) }
        if case .success(let outcome) = trial, !outcome.changesRows { return outcome.value }
        guard try freesSpace || !trial.get().grows else { throw diskFull }
        do { return try inReserve(work) } catch let error as SQLError where error.kind == .diskFull && freesSpace {
            throw ServerFailure.temporary("The server's disk is full, and has no room for this; delete less at once")
        }
    }

    private func inReserve<Value>(_ work: (SQLConnection) throws -> Value) throws -> Value {
        reserve.resize(to: 0)
        defer {
            driver.rollBack()
            emptyLog()
        }
        _ = try? checkpointer.emptyLog(on: driver)
        try driver.begin()
        let value = try work(driver.connection)
        try driver.commit()
        return value
    }

    /// Called about once a second. Returns how many free pages should be returned now.
    func pagesToReturn() throws -> Int64 {
        let isQuiet = exchange(&changesAtLastLook, with: driver.changedRows) == driver.changedRows
        // Free pages are what a reserve that is not whole can be made up from.
        let isUrgent = try !isReserveWhole && !fitReserve()
        guard canShrink, let looks = looksPutOff ?? (isQuiet ? nil : 0) else { return 0 }
        looksPutOff = looks + 1
        let free = try freePages()
        let isDeleting = SpaceRules.isLargeDeletion(freeing: (free - exchange(&freeAtLastLook, with: free)) * pageSize)
        guard isQuiet || isUrgent || (looks >= Self.mostLooksPutOff && !isDeleting) else { return 0 }
        guard try isUrgent ? free > 0 : SpaceRules.isWorthReturning(free: free * pageSize, store: storeSize()) else {
            looksPutOff = nil
            return 0
        }
        looksPutOff = 0
        // While a backup reads, moving pages would only lengthen the log.
        return emptyLog() ? free : 0
    }

    /// Returns how many pages it returned. After none, the rest must wait for another look.
    func returnSlice() throws -> Int64 {
        if uncutPages * pageSize >= Self.bytesInCut, !cutFile() { return 0 }
        var count: Int64 = 0
        func vacuum(_ connection: SQLConnection) throws {
            let end = Clock.uptimeMicroseconds + Self.slice.microseconds
            count = 0
            try connection.scan(SQL(unsafeText: "PRAGMA incremental_vacuum(\(Self.slice.pages))")) { _ in
                count += 1
                return Clock.uptimeMicroseconds < end
            }
        }
        do {
            try driver.write(vacuum)
            didCommit()
        } catch let error as SQLError where error.kind == .diskFull {
            try inReserve(vacuum)
        }
        uncutPages += count
        return count
    }

    /// The file gets shorter only with a checkpoint. False if a reader is in the way.
    @discardableResult func cutFile() -> Bool {
        uncutPages = 0
        return emptyLog()
    }

    private func rehearse<Value>(_ work: (SQLConnection) throws -> Value) throws
        -> (value: Value, changesRows: Bool, grows: Bool)
    {
        try driver.begin()
        defer { driver.rollBack() }
        let before = try spaceTaken()
        let value = try work(driver.connection)
        return (value, driver.hasChangedRows, try spaceTaken() > before)
    }

    /// False if a reader is in the way. On a full disk, the file grows into the reserve's space.
    @discardableResult private func emptyLog() -> Bool {
        defer { _ = try? fitReserve() }
        do { return try checkpointer.emptyLog(on: driver) } catch {
            reserve.resize(to: 0)
            return (try? checkpointer.emptyLog(on: driver)) ?? false
        }
    }

    /// Returns whether the reserve is whole.
    @discardableResult private func fitReserve() throws -> Bool {
        let needed = SpaceRules.reserve(
            store: try storeSize(), file: FileSystem.sizeOfRegularFile(path) ?? 0, disk: diskSize)
        if let size = SpaceRules.newReserve(held: reserve.size, needed: needed) { reserve.resize(to: size) }
        isReserveWhole = reserve.size >= needed
        return isReserveWhole
    }

    /// With the pages that only the log has so far.
    private func storeSize() throws -> Int64 { try driver.connection.integer("PRAGMA page_count") * pageSize }

    /// Without the free pages, if those can go back to the file system.
    private func spaceTaken() throws -> Int64 { try storeSize() - (canShrink ? freePages() * pageSize : 0) }

    private func freePages() throws -> Int64 { try driver.connection.integer("PRAGMA freelist_count") }

    private var diskFull: SQLError {
        SQLError(kind: .diskFull, description: "the disk of \(path) is full, but for the space kept for deletes")
    }
}

extension SQLiteDriver {
    /// Whether the file has the page map that lets SQLite move pages to shorten it.
    func canShrink() throws -> Bool { try connection.integer("PRAGMA auto_vacuum") != 0 }

    /// Rewrites the whole database, with a page map and without free pages.
    func rebuild() throws {
        defer { try? runScript("PRAGMA temp_store = MEMORY") }
        try runScript("PRAGMA temp_store = FILE; PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
    }

    /// Rebuilds a new or an older store. Without the room for that it is served as it is, until the next start.
    func makeShrinkable(at path: String) throws {
        guard try !canShrink() else { return }
        let pages = try connection.integer("PRAGMA page_count") - connection.integer("PRAGMA freelist_count")
        let used = try pages * connection.integer("PRAGMA page_size")
        var cause = "rebuilding it needs more than twice its \(used) bytes of data free"
        if SpaceRules.hasRoomToRebuild(used: used, available: try DiskSpace(at: path).available) {
            if used > 16 << 20 { Log.info("rebuilding a store, so that it can shrink", ["file": path]) }
            defer { _ = try? truncateLog(waitingForReaders: Self.busyMilliseconds) }
            do { return try rebuild() } catch { cause = "\(error)" }
        }
        Log.error("a store cannot return free space yet", ["file": path, "error": cause])
    }
}
