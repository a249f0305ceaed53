import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL

/// Keeps one user's storage total through a run of writes, reading their total once and adding to it once.
struct UsageTally {
    /// What a `UsageTable.Part` is found by.
    private struct Account: Equatable {
        let payer: Text
        let home: Home
    }

    private let connection: SQLConnection
    /// The home that the writes are in.
    private let home: Home
    private var payer: Text = ""
    /// This home's, without `unwritten`. It is read only when a write needs it.
    private var part: UsageTable.Part?
    /// The other home's, which is read only when the quota may be near.
    private var bytesElsewhere: Int64?
    private var unwritten: Int64 = 0
    /// Of every payer, since they may take turns.
    private var checkedGrowth: Int64 = 0
    private var lock: LockMode?

    init(writing home: Home, in connection: SQLConnection) { (self.home, self.connection) = (home, connection) }

    /// The user's total, or more while that is below half the quota, under a lock that keeps concurrent writes from
    /// passing the quota together.
    mutating func storedBytes(of user: Text, beforeAdding growth: Int64, quota: Int64) throws -> Int64 {
        try turn(to: user)
        checkedGrowth += growth
        if lock == nil { try hold(.shared) }
        let stored = try total(exactAbove: quota / 2 - growth)
        guard connection.needsLocks, lock == .shared,
            !Self.isFarFromFull(
                stored, growth: checkedGrowth + connection.usage.uncommittedGrowth(of: user), quota: quota)
        else { return stored }
        try hold(.exclusive)
        return try total(exactAbove: quota / 2 - growth)
    }

    /// Whether 1,024 transactions could each do this at once, none seeing the others, and stay within the quota. Those
    /// share the user's lock, and any other has it alone.
    static func isFarFromFull(_ stored: Int64, growth: Int64, quota: Int64) -> Bool {
        stored <= quota / 2 && growth <= quota / 2 / 1024
    }

    mutating func add(_ bytes: Int64, to user: Text) throws {
        try turn(to: user)
        unwritten += bytes
    }

    mutating func write() throws {
        // Doubling leaves few writes that need the other home.
        if unwritten > 0, case let part = try readPart(), part.bytes + unwritten > part.announced {
            let most = 2 * (part.bytes + unwritten)
            try connection.usage.announce(most, of: payer, writing: home)
            self.part?.announced = most
        }
        // The next save of a shared transaction then need not read it.
        let account = Account(payer: payer, home: home)
        let known: UsageTable.Part? = connection.recall(account, from: UsageTable.definition)
        try connection.usage.add(unwritten, to: payer, writing: home)
        if var known {
            known.bytes += unwritten
            connection.remember(known, for: account, from: UsageTable.definition)
        }
        part?.bytes += unwritten
        unwritten = 0
    }

    private mutating func hold(_ mode: LockMode) throws {
        try connection.usage.lockQuota(of: payer, tenant: home.tenant, mode)
        (lock, part, bytesElsewhere) = (mode, nil, nil)
    }

    private mutating func total(exactAbove threshold: Int64) throws -> Int64 {
        let part = try readPart()
        if bytesElsewhere == nil, part.bytes + unwritten + part.mostElsewhere > threshold {
            bytesElsewhere = try connection.usage.bytes(of: payer, outside: home)
        }
        return part.bytes + unwritten + (bytesElsewhere ?? part.mostElsewhere)
    }

    private mutating func readPart() throws -> UsageTable.Part {
        if let part { return part }
        let known = try connection.remembered(Account(payer: payer, home: home), from: UsageTable.definition) {
            try connection.usage.part(of: payer, writing: home)
        }
        part = known
        return known
    }

    private mutating func turn(to user: Text) throws {
        guard user != payer else { return }
        try write()
        (payer, part, bytesElsewhere, lock) = (user, nil, nil, nil)
    }
}
