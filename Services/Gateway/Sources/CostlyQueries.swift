import VirgaDomain
import VirgaHosting
import VirgaSystem
import VirgaWire

extension RPCClient {
    /// Calls a method that runs a costly query. One that needs an index is put off each time that it has waited a while.
    func callUntilIndexed<Request, Reply>(_ method: RPCMethod<Request, Reply>, _ request: Request, requestID: String)
        async throws -> Reply
    {
        let end = Clock.uptimeMilliseconds + 30 * Clock.minute
        while true {
            do { return try await call(method, request, requestID: requestID) } catch let error as VirgaError {
                guard error.kind == .awaitsIndex, Clock.uptimeMilliseconds < end else { throw error }
            }
        }
    }
}
