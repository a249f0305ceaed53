import Foundation

extension CKContainer {
    public struct ApplicationPermissions: OptionSet, Sendable {
        public let rawValue: UInt

        public init(rawValue: UInt) { self.rawValue = rawValue }

        public static let userDiscoverability = ApplicationPermissions(rawValue: 1)
    }

    public enum ApplicationPermissionStatus: Int, Sendable {
        case initialState, couldNotComplete, denied, granted
    }

    /// Always granted: every user of a container can be found.
    public func requestApplicationPermission(_ permission: ApplicationPermissions) async throws
        -> ApplicationPermissionStatus
    { .granted }

    public func userIdentity(forUserRecordID id: CKRecord.ID) async throws -> CKUserIdentity? {
        try await shareParticipant(forUserRecordID: id).userIdentity.ifKnown
    }

    public func userIdentity(forEmailAddress address: String) async throws -> CKUserIdentity? {
        try await shareParticipant(forEmailAddress: address).userIdentity.ifKnown
    }

    // MARK: With completion handlers

    @preconcurrency public func requestApplicationPermission(
        _ permission: ApplicationPermissions,
        completionHandler: @escaping @Sendable (ApplicationPermissionStatus, (any Error)?) -> Void
    ) {
        complete(
            { completionHandler($0 ?? .couldNotComplete, $1) },
            with: { try await self.requestApplicationPermission(permission) })
    }

    @preconcurrency public func discoverUserIdentity(
        withUserRecordID id: CKRecord.ID, completionHandler: @escaping @Sendable (CKUserIdentity?, (any Error)?) -> Void
    ) {
        complete({ completionHandler($0 ?? nil, $1) }, with: { try await self.userIdentity(forUserRecordID: id) })
    }

    @preconcurrency public func discoverUserIdentity(
        withEmailAddress address: String, completionHandler: @escaping @Sendable (CKUserIdentity?, (any Error)?) -> Void
    ) {
        complete({ completionHandler($0 ?? nil, $1) }, with: { try await self.userIdentity(forEmailAddress: address) })
    }
}

extension CKUserIdentity {
    fileprivate var ifKnown: CKUserIdentity? { hasiCloudAccount ? self : nil }
}
