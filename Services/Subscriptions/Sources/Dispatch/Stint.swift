import VirgaSystem

/// The time for which one tenant's work may keep a thread or a transaction, before others have their turn. The work takes at
/// least one step, however late it is.
struct Stint {
    private let end: Int64

    init(milliseconds: Int64 = 15) { end = Clock.uptimeMicroseconds + milliseconds * 1000 }

    /// Longer, since it holds only a reader, and each slice costs a call and two commits.
    static var ofMatching: Stint { Stint(milliseconds: 40) }

    var isOver: Bool { Clock.uptimeMicroseconds >= end }
}
