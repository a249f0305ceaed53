import VirgaBasics

/// A refusal in CloudKit's terms, for a whole request or for one item in it.
package struct VirgaError: Error, Sendable, Equatable, CustomStringConvertible {
    package var code: ErrorCode
    /// `nil` where the code says all that a program can act on.
    package var kind: ErrorKind?
    /// For people to read.
    package var reason: Text
    /// Seconds to wait. Without it, repeating the request will not help.
    package var retryAfter: Int?
    /// For a request of the wrong form, what is wrong and where, without the words that `reason` puts around them.
    package var problem: Text?
    package var place: Text?
    /// The schema's rule that decided, for an administrator who tests it. It never leaves the process.
    package var rule: String?

    /// A kind that this build does not know, as from a newer replica, leaves the error with its code alone.
    package init(
        code: ErrorCode, reason: Text, retryAfter: Int?, kindName: String? = nil, problem: Text? = nil,
        place: Text? = nil
    ) {
        self.code = code
        self.kind = kindName.flatMap(ErrorKind.init)
        self.reason = reason
        self.retryAfter = retryAfter
        self.problem = problem
        self.place = place
    }

    package init(_ code: ErrorCode, _ reason: String) {
        self.init(code: code, reason: Text(reason), retryAfter: code == .tryAgainLater || code == .throttled ? 1 : nil)
    }

    package init(kind: ErrorKind, _ reason: String) {
        self.init(kind.code, reason)
        self.kind = kind
    }

    package var kindName: String? { kind?.rawValue }
    package var description: String { "\(code.rawValue): \(reason)" }
}

/// The refusals that several rules give.
extension VirgaError {
    package static let serverFault = VirgaError(.internalError, "The server failed; its log has the cause")
    package static let zoneBusy = VirgaError(kind: .zoneBusy, "A large change to this zone is still under way")

    // These wordings are Apple's, and clients written for Apple's servers match on them.
    package static let signInRequired = VirgaError(.authenticationRequired, "request needs authorization")
    package static let recordNotFound = VirgaError(.notFound, "Record not found")
    package static let taggedRecordNotFound = VirgaError(.notFound, "recordChangeTag specified, but record not found")
    package static let zoneNotFound = VirgaError(.zoneNotFound, "Zone does not exist")
    package static let staleChangeTag = VirgaError(.conflict, "client oplock error updating record")

    package static func unknownType(_ name: String) -> VirgaError {
        VirgaError(.notFound, "Did not find record type: \(name)")
    }

    package static func notApplicable(in scope: Scope) -> VirgaError {
        VirgaError(.badRequest, "endpoint not applicable in the database type '\(scope.rawValue)db'")
    }

    package static let usersCannotBeQueried = VirgaError(
        .badRequest, "Users records cannot be queried; look them up by name")

    package static func badCredentials(_ cause: String) -> VirgaError {
        VirgaError(kind: .badCredentials, "Authentication failed: \(cause)")
    }

    package static func quotaExceeded(_ quota: Int64) -> VirgaError {
        VirgaError(.quotaExceeded, "Quota exceeded: a user may store \(quota) bytes")
    }

    package static func refusedWhenStrict(_ feature: String) -> VirgaError {
        VirgaError(kind: .refusedWhenStrict, "CloudKit does not support \(feature), and this container is strict")
    }
}
