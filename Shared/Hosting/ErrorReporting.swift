import VirgaDomain
import VirgaSystem

extension VirgaError {
    /// The refusal that a client gets for any error. A fault of the server's is logged, and its details stay there.
    package init(reporting error: any Error, requestID: String? = nil) {
        switch error {
        case let error as VirgaError: self = error
        case is MustGoAlone: self.init(kind: .mustGoAlone, "The call would hold up its batch, and was not carried out")
        case let failure as ServerFailure: self.init(failure)
        case let error as ClientFacingError where error.forClient == .late: self.init(.late)
        default:
            Log.error("request failed", ["error": "\(error)", "request": requestID])
            self = (error as? ClientFacingError)?.forClient.map(VirgaError.init) ?? .serverFault
        }
    }

    init(_ failure: ServerFailure) {
        self =
            failure == .late
            ? ConnectError.callerGaveUp
            : VirgaError(failure.isTemporary ? .tryAgainLater : .internalError, failure.description)
    }
}
