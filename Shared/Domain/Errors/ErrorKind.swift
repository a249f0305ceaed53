/// What went wrong, where CloudKit's code alone does not say. Code that must tell two errors apart compares their codes
/// and kinds, and never their reasons.
///
/// The first release of VirgaKit did read reasons, so those of limits, `alreadyShared`, `typeNotDeployed` and
/// `badCredentials` keep their words for the apps that were built with it.
///
/// The raw value is what RPC carries, and the `errorKind` of a reply that asked for details. `docs/api.md` lists them.
package enum ErrorKind: String, Sendable, CaseIterable {
    /// The request does not have the form that the protocol gives it.
    case malformedRequest = "MALFORMED_REQUEST"
    /// Something is too large, or there are too many.
    case limitExceeded = "LIMIT_EXCEEDED"
    /// A value does not suit its field's type.
    case invalidValue = "INVALID_VALUE"
    /// Production's schema lacks the type of a record that is being saved.
    case typeNotDeployed = "TYPE_NOT_DEPLOYED"
    /// The schema lacks a field, and cannot learn it here.
    case unknownField = "UNKNOWN_FIELD"
    /// The schema lacks the index that a query needs.
    case notIndexed = "NOT_INDEXED"
    /// CloudKit would refuse this, and so does a strict container.
    case refusedWhenStrict = "REFUSED_WHEN_STRICT"
    /// The record, or one above or below it, belongs to another share.
    case alreadyShared = "ALREADY_SHARED"
    /// The file must be uploaded again.
    case receiptExpired = "RECEIPT_EXPIRED"
    /// The zone was deleted, or its share ended, after the change token was issued.
    case zoneDeleted = "ZONE_DELETED"
    /// The zone was deleted and made again after the change token was issued.
    case zoneRecreated = "ZONE_RECREATED"
    /// The API token, the server key or the admin token is wrong. Signing in will not help.
    case badCredentials = "BAD_CREDENTIALS"
    /// The type's grants do not give the caller this right.
    case notGranted = "NOT_GRANTED"
    /// The record fails a `REQUIRED` or a `CHECK` of its type.
    case brokenRule = "BROKEN_RULE"
    /// A `WHEN` or a `FIELD` rule of the type keeps this from the caller.
    case forbiddenByRule = "FORBIDDEN_BY_RULE"
    /// The record is not in a share that lets the participant write.
    case outsideShare = "OUTSIDE_SHARE"
    /// An administrator has banned the user who is signing in.
    case userBanned = "USER_BANNED"
    /// The password that was to confirm a change to an account is wrong. The session goes on.
    case wrongPassword = "WRONG_PASSWORD"
    /// An account without a password must sign in again to make this change.
    case signInNotRecent = "SIGN_IN_NOT_RECENT"
    /// The administrator's token is read-only.
    case readOnly = "READ_ONLY"
    /// A stored file is not what was uploaded.
    case damagedAsset = "DAMAGED_ASSET"
    /// The process is shutting down, and carried out nothing of the request.
    case stopping = "STOPPING"

    // These pass only between services.

    /// The reply to a batch of calls was full before this call's turn.
    case postponed = "POSTPONED"
    /// The call would hold up the rest of its batch, and was not carried out.
    case mustGoAlone = "MUST_GO_ALONE"
    /// A large change to the zone is still under way, and the call was not carried out.
    case zoneBusy = "ZONE_BUSY"
    /// A query has waited for an index, and the gateway should send it again.
    case awaitsIndex = "AWAITS_INDEX"
    /// The caller's time ran out, and the call was not carried out.
    case deadlinePassed = "DEADLINE_PASSED"
    /// Two services have different RPC secrets, which no user is to blame for.
    case wrongSecret = "WRONG_SECRET"

    /// The code that CloudKit gives to errors of this kind.
    package var code: ErrorCode {
        switch self {
        case .malformedRequest, .limitExceeded, .invalidValue, .unknownField, .notIndexed, .refusedWhenStrict,
            .alreadyShared, .receiptExpired, .brokenRule:
            .badRequest
        case .typeNotDeployed: .notFound
        case .zoneDeleted: .zoneNotFound
        case .zoneRecreated: .changeTokenExpired
        case .badCredentials, .wrongSecret: .authenticationFailed
        case .userBanned, .wrongPassword, .signInNotRecent, .readOnly: .accessDenied
        case .damagedAsset: .internalError
        case .stopping, .postponed, .mustGoAlone, .zoneBusy, .awaitsIndex, .deadlinePassed: .tryAgainLater
        case .notGranted, .forbiddenByRule, .outsideShare: .accessDenied
        }
    }
}
