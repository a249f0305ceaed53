import VirgaSystem

/// What a consumer of the outbox does with one tenant's page.
@EventLoop
protocol PageWork: AnyObject, Sendable {
    /// Does a short slice, and stores what comes of it under `Lease.lock`. An event that has been seen before must have no effect
    /// again. It is not called again after it has thrown.
    func advance() async throws -> PageProgress
}

struct PageProgress: Sendable {
    /// How many of the page's events have had all their effects stored.
    let finished: Int
    let hadEffect: Bool
}
