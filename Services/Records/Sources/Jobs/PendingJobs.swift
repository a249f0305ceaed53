import VirgaBasics
import VirgaDomain
import VirgaRecordStore

/// The jobs that one writer has begun and not finished. It stores those that are left when it finishes.
struct PendingJobs {
    var budget = WorkBudget()
    /// In the order in which they are to be done.
    private(set) var list: [ZoneJob] = []
    /// The writer's `work` and `removalCount` at which the running job must stop.
    var (workLimit, removalLimit) = (0, Int.max)
    /// In a slice nothing can be refused any more.
    var isInSlice = false
    /// A job for a feed adds to the zone's sequence, and leaves the database feeds as its write left them.
    var hasMendedFeed = false
    /// The deletions whose cascades outlasted their operation, each with the name that it began with.
    var longDeletions: [Int64: Text] = [:]
    /// Deleted records that still had `VALIDATE` references.
    var referenced: [(name: Text, deletion: Int64)] = []
    /// What the unfinished cascades will take, once a batch has ended.
    var doomed: Reach<Int64>?

    func has(_ kind: ZoneJob.Kind) -> Bool { list.prefix { $0.kind.rawValue <= kind.rawValue }.last?.kind == kind }

    /// Whether some record may still be filed under a share that it has left, or not yet under one that it has joined.
    var hasStaleShares: Bool { has(.move) || has(.release) }

    mutating func add(_ job: ZoneJob) {
        if job.kind == .hide { list.removeAll { $0.kind == .hide && $0.member == job.member } }
        list.insert(job, at: list.lastIndex { $0.kind.rawValue <= job.kind.rawValue }.map { $0 + 1 } ?? 0)
    }

    mutating func takeFirst() -> ZoneJob? { list.isEmpty ? nil : list.removeFirst() }

    /// It goes before the others of its kind.
    mutating func putBack(_ job: ZoneJob) {
        list.insert(job, at: list.firstIndex { $0.kind.rawValue >= job.kind.rawValue } ?? list.count)
    }

    mutating func takeAll() -> [ZoneJob] {
        defer { list = [] }
        return list
    }
}
