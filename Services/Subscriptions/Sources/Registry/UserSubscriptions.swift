import VirgaBasics
import VirgaDomain
import VirgaSQL
import VirgaSubscriptionStore
import VirgaWire

/// Reads and changes the caller's subscriptions in one database.
struct UserSubscriptions {
    private let table: SubscriptionTable
    private let user: Text
    private let scope: Scope
    /// How many the user has in all databases, once that has been needed.
    private var count: Int64?

    init(_ caller: Caller, in connection: SQLConnection) throws {
        table = connection.subscriptions(of: caller.tenant)
        user = try caller.signedInUser()
        scope = caller.scope
        try connection.lock(.subscriptions(of: user), .exclusive)
    }

    func lookup(_ request: LookupSubscriptionsRequest) throws -> [SubscriptionResult] {
        let found = { (row: SubscriptionTable.Row) in
            SubscriptionResult(id: row.subscription.id, subscription: row.subscription)
        }
        guard !request.wantsAll else { return try table.all(of: user, in: scope).map(found) }
        return try request.ids.map { try table.find($0, of: user, in: scope).map(found) ?? notFound($0) }
    }

    /// Saving under an ID that exists replaces that subscription, and saving the same one again changes nothing.
    mutating func apply(_ operation: SubscriptionOperation, nowMicroseconds: Int64) throws -> SubscriptionResult {
        let id = operation.id
        let old = try table.find(id, of: user, in: scope)
        guard let subscription = operation.subscription else {
            guard let old else { return notFound(id) }
            try table.remove(old.id)
            count? -= 1
            return SubscriptionResult(id: id)
        }
        if old == nil, operation.mustExist { return notFound(id) }
        let encoded = subscription.wire
        guard encoded != old?.subscription.wire else { return SubscriptionResult(id: id, subscription: subscription) }
        if old == nil, count == nil { count = try table.count(of: user) }
        let problem = try Limits.subscriptionProblem(
            bytes: encoded.count, isNew: old == nil, count: { count ?? 0 },
            totalBytes: { try table.totalBytes(of: user) })
        if let problem { return SubscriptionResult(id: id, error: VirgaError(kind: .limitExceeded, problem)) }
        if let old { try table.remove(old.id) } else { count? += 1 }
        try table.add(subscription, of: user, in: scope, savedAt: nowMicroseconds)
        return SubscriptionResult(id: id, subscription: subscription)
    }

    private func notFound(_ id: Text) -> SubscriptionResult {
        SubscriptionResult(id: id, error: VirgaError(.notFound, "Subscription not found"))
    }
}
