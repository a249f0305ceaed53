/// What one request may carry. `docs/limits.md` states the same figures.
package struct Limits: Sendable {
    /// Operations, names, zones or upload tokens in a request, and records in a page.
    package let batchSize: Int
    package let recordBytes: Int
    package let assetBytes: Int64
    package let fieldsPerType: Int
    /// `DELETE_SELF` references to one record.
    package let ownedRecords: Int?

    package static let lenient = Limits(
        batchSize: 1000, recordBytes: 4 << 20, assetBytes: 5 << 30, fieldsPerType: 500, ownedRecords: nil)
    /// Apple's.
    package static let strict = Limits(
        batchSize: 200, recordBytes: 1 << 20, assetBytes: 50 << 20, fieldsPerType: 256, ownedRecords: 750)

    package static func of(strict isStrict: Bool) -> Limits { isStrict ? strict : lenient }

    package static let requestBytes = 16 << 20
    package static let valuesPerRequest = 2_000_000
    package static let defaultPageSize = 200
    /// A page ends early, with a continuation, once its records pass this size.
    package static let pageBytes = 16 << 20
    /// The stored size of the records that one lookup answers with.
    package static let lookupBytes = 256 << 20
    /// The same for a modify, whose reply is held whole.
    package static let modifyBytes = 64 << 20
    package static let nameLength = 255
    /// The clients' queues whose latest writes are remembered, and the size of those outcomes.
    package static let queuesOfUser: (count: Int, bytes: Int64) = (10_000, 16 << 20)
    package static let recordTypes = 1000
    package static let extraIndexesPerType = 24
    package static let partsPerIndex = 4
    package static let rulesPerType = 100
    package static let ruleBytes = 4000
    package static let historyDays = 3650
    package static let countedDependants = 10_000
    /// The records that a request may look at, to find out whether a large deletion or move can be allowed.
    package static let checkedRecords = 10_000
    /// The part of a default zone's cascade that may go in the deleting transaction.
    package static let immediateCascade = 1000
    package static let thumbnailSizes = 8
    package static let thumbnailSide = 4096
    /// Of an image that a thumbnail is made from.
    package static let imagePixels: Int64 = 100_000_000
    package static let imageBytes: Int64 = 100 << 20
    package static let filesPerLinksRequest = 10_000
    package static let filtersPerQuery = 100
    package static let filterDepth = 8
    package static let valuesPerFilter = 1000
    package static let sortKeysPerQuery = 8
    package static let aggregatesPerQuery = 32
    package static let groupsPerAggregate = 10_000
    package static let zonesPerUser = 1000
    package static let participantsPerShare = 100
    package static let requestersPerShare = 100
    package static let blockedUsersPerShare = 1000
    package static let invitationsPerDay: Int64 = 100
    /// From one user.
    package static let invitationsToOneAddressPerDay: Int64 = 3
    package static let recordsPerHandOver = 2000
    /// Without files.
    package static let bytesPerHandOver: Int64 = 16 << 20
    /// Records times the people who see them, since each has a feed to write.
    package static let feedEntriesPerHandOver = 20_000
    package static let subscriptionsPerUser = 10_000
    package static let subscriptionBytes = 64 << 10
    package static let smallSubscriptionBytes = 4 << 10
    /// In each list of a subscription's `notificationInfo`.
    package static let keysPerNotification = 100
    package static let originsPerToken = 100
    package static let audiencesPerProvider = 100

    /// Apple's framework may change 400 records at once, which is more than its web protocol may.
    package func batchSize(isNative: Bool) -> Int { isNative ? max(batchSize, 400) : batchSize }

    package func checkBatchSize(_ count: Int, of items: String, isNative: Bool = false) throws(VirgaError) {
        let limit = batchSize(isNative: isNative)
        guard count > limit else { return }
        throw VirgaError(kind: .limitExceeded, "The request has \(count) \(items), and the limit is \(limit)")
    }

    package static func checkRecordsInReply(bytes: Int, limit: Int = lookupBytes) throws(VirgaError) {
        guard bytes > limit else { return }
        throw VirgaError(
            kind: .limitExceeded, "The records come to more than the limit of \(limit) bytes; name fewer")
    }

    /// The page size to use for the one a client asked for.
    package func pageSize(asked: Int?) -> Int { max(1, min(asked ?? Self.defaultPageSize, batchSize)) }
}
