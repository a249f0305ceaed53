import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaSystem
import VirgaWire

/// Decides who a request is from.
@EventLoop
final class CallerAuthenticator {
    /// How long an answer about credentials is reused, and so how long a revocation takes to reach another gateway.
    static let freshness: Int64 = 2000
    private static let capacity = 20_000

    /// The credentials by which an answer is remembered.
    private struct Key: Hashable {
        let tenant: Tenant
        let apiToken: Text?
        let webAuthToken: Text?
        let keyID: Text?
        var actingUser: Text?
        var wantsProfile = false
    }

    /// An answer from records, with a server key already parsed.
    private struct Answer: Sendable {
        let principal: Principal
        let publicKey: PublicKey?
    }

    /// An answer that is remembered, or on its way.
    @EventLoop private final class Entry {
        let expiresAt = Clock.uptimeMilliseconds + CallerAuthenticator.freshness
        /// Requests that arrive while it runs wait for the same answer.
        let pending: Task<Answer, any Error>
        var known: Answer?

        init(_ pending: Task<Answer, any Error>) { self.pending = pending }
    }

    let admins: AdminAuthenticator
    private let services: Services
    private let links: Links
    private var entries: [Key: Entry] = [:]

    init(services: Services, links: Links, admins: AdminAuthenticator) {
        self.admins = admins
        self.services = services
        self.links = links
    }

    func forgetEverything() { entries = [:] }

    /// Also forgets the answers that are on their way, which may be about this user.
    func forget(_ user: Text) {
        entries = entries.filter { $0.value.known.map { $0.principal.identity?.user != user } ?? false }
    }

    /// Throws if the API token or the key that the ticket was issued under has been revoked.
    func confirm(_ ticket: CourierTicket, for request: HTTPRequest) async throws {
        _ = try await recognize(
            Key(tenant: ticket.tenant, apiToken: ticket.apiToken, webAuthToken: nil, keyID: ticket.keyID), for: request)
    }

    func admit(_ request: HTTPRequest, to tenant: Tenant, wantsProfile: Bool) async throws -> (
        principal: Principal, keyID: Text?
    ) {
        let query = { (name: String) in request.target.query(name).map { Text($0) } }
        if let signed = try SignedRequest(request, pathPrefix: links.pathPrefix) {
            let known = try await recognize(
                Key(tenant: tenant, apiToken: nil, webAuthToken: nil, keyID: signed.keyID), for: request)
            guard let key = known.publicKey else { throw VirgaError.serverFault }
            try signed.verify(with: key, now: Clock.now)
            return (known.principal, signed.keyID)
        }
        guard let apiToken = query("ckAPIToken") else {
            if request.listener != .public, request.header("Authorization") != nil {
                let administrator = try await admins.authorize(request)
                let user = query("user") ?? Caller.administrator
                let key = Key(tenant: tenant, apiToken: nil, webAuthToken: nil, keyID: nil, actingUser: user)
                var principal = try await recognize(key, for: request).principal
                principal.administrator = administrator
                return (principal, nil)
            }
            throw VirgaError.badCredentials("the request has no ckAPIToken and no signature")
        }
        let webAuthToken = query("ckWebAuthToken") ?? query("ckSession")
        let principal = try await recognize(
            Key(tenant: tenant, apiToken: apiToken, webAuthToken: webAuthToken, keyID: nil, wantsProfile: wantsProfile),
            for: request
        ).principal
        // Only browsers send an Origin, and only they can be held to it.
        if let origin = request.origin, !principal.admits(origin: origin, ownOrigin: links.ownOrigin(for: request)) {
            throw VirgaError.badCredentials("the API token may not be used from \(origin.quoted)")
        }
        if webAuthToken != nil, principal.identity == nil { throw VirgaError.signInRequired }
        if let renewed = principal.renewedToken {
            request.responseHeaders.append(("X-Apple-CloudKit-Web-Auth-Token", renewed))
        }
        return (principal, nil)
    }

    private func recognize(_ key: Key, for request: HTTPRequest) async throws -> Answer {
        var entry = entries[key]
        if entry.map({ $0.expiresAt < Clock.uptimeMilliseconds }) ?? true {
            if entries.count >= Self.capacity { forgetEverything() }
            entry = Entry(EventLoop.task { try await self.askRecords(key, requestID: request.id) })
            entries[key] = entry
        }
        guard let entry else { throw VirgaError.serverFault }
        if let known = entry.known { return known }
        do {
            let known = try await entry.pending.value
            entry.known = known
            return known
        } catch {
            if entries[key] === entry { entries[key] = nil }
            throw error
        }
    }

    private func askRecords(_ key: Key, requestID: String) async throws -> Answer {
        let credentials = Credentials(
            tenant: key.tenant, apiToken: key.apiToken, webAuthToken: key.webAuthToken, keyID: key.keyID,
            actingUser: key.actingUser, wantsProfile: key.wantsProfile)
        let principal = try await services.recognizing(
            AuthenticationService.authenticate, credentials, requestID: requestID)
        return Answer(principal: principal, publicKey: try principal.publicKey.map(PublicKey.init(der:)))
    }
}
