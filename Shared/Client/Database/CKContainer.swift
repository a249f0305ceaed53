import Foundation
import VirgaJSON

public enum CKAccountStatus: Int, Sendable {
    case couldNotDetermine, available, restricted, noAccount, temporarilyUnavailable
}

extension Notification.Name {
    /// Posted by `Virga.configure`.
    // swift-format-ignore: AlwaysUseLowerCamelCase
    public static let CKAccountChanged = Notification.Name("CKAccountChangedNotification")
}

/// Unchecked only because `NSObject` is not sendable everywhere: nothing in it changes.
public final class CKContainer: NSObject, @unchecked Sendable {
    /// Asked for each request, so that a container can be made before VirgaKit is configured.
    let connection: @Sendable () throws -> Connection

    public static func `default`() -> CKContainer {
        Virga.scopedContainer ?? CKContainer { try Virga.connection(for: nil) }
    }

    public convenience init(identifier: String) {
        let scoped = Virga.scopedContainer
        self.init { try scoped?.connection() ?? Virga.connection(for: identifier) }
    }

    /// A container with a user and an installation of its own, whatever `Virga.configure` was told.
    public convenience init(configuration: VirgaConfiguration) {
        self.init { [connection = Connection(configuration)] in connection }
    }

    private init(connection: @escaping @Sendable () throws -> Connection) { self.connection = connection }

    public var containerIdentifier: String? { try? connection().configuration.container }

    public var publicCloudDatabase: CKDatabase { database(with: .public) }
    public var privateCloudDatabase: CKDatabase { database(with: .private) }
    public var sharedCloudDatabase: CKDatabase { database(with: .shared) }

    public func database(with scope: CKDatabase.Scope) -> CKDatabase { CKDatabase(scope, of: self) }

    /// `.noAccount` when there is no web auth token, or the server no longer accepts it.
    public func accountStatus() async throws -> CKAccountStatus {
        do {
            _ = try await userRecordID()
            return .available
        } catch let error as CKError where error.needsSignIn {
            return .noAccount
        }
    }

    public func accountStatus(completionHandler: @escaping (CKAccountStatus, (any Error)?) -> Void) {
        complete({ completionHandler($0 ?? .couldNotDetermine, $1) }, with: accountStatus)
    }

    public func userRecordID() async throws -> CKRecord.ID {
        try connection().recordID(in: try await publicCloudDatabase.call("users/caller"), zone: .default)
    }

    public func fetchUserRecordID(completionHandler: @escaping (CKRecord.ID?, (any Error)?) -> Void) {
        complete(completionHandler, with: userRecordID)
    }
}

extension CKError {
    /// Told apart from a wrong API token, which is the developer's mistake and not the user's state.
    fileprivate var needsSignIn: Bool {
        code == .notAuthenticated && errorDescription?.hasPrefix("Authentication failed") == false
    }
}
