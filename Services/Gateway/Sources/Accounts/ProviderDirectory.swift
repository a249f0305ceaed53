import VirgaCrypto
import VirgaDomain
import VirgaHTTP
import VirgaJSON
import VirgaSystem

/// What OpenID Connect providers publish about themselves: their endpoints and their signing keys.
@EventLoop
final class ProviderDirectory {
    /// What a provider publishes about itself: its endpoints and its keys.
    struct Listing: Sendable {
        let authorizationEndpoint: String
        let tokenEndpoint: String
        let revocationEndpoint: String?
        /// Whether the client's secret goes in the form, rather than in an Authorization header.
        let takesSecretInForm: Bool
        let keys: [WebKey]
    }

    /// A listing that has been asked for, which callers share until it is too old.
    private struct Fetch {
        let startedAt = Clock.uptimeMilliseconds
        let task: Task<Listing, any Error>
    }

    /// A withdrawn key is trusted for no longer than this.
    private static let lifetime = 10 * Clock.minute
    /// However many tokens name unknown keys, and whatever fails, a provider is asked no more often than this.
    private static let shortestInterval: Int64 = 2000

    private var fetches: [String: Fetch] = [:]

    private nonisolated static func isTrustworthy(_ url: String) -> Bool {
        url.allSatisfy(\.isASCII) && ParsedURL(url)?.isTrustworthy == true
    }

    func listing(of issuer: String) async throws -> Listing {
        do { return try await fetch(issuer, noOlderThan: Self.lifetime).value } catch {
            return try await fetch(issuer, noOlderThan: Self.shortestInterval).value
        }
    }

    /// The claims of a token that the issuer has signed, with a key that may be newer than our listing.
    func claims(of text: String, issuer: String) async throws -> JSON {
        guard let token = WebToken(text) else { throw VirgaError.badIdentityToken("is not a JSON Web Token") }
        let keyID = token.header["kid"]?.string
        let named = { (listing: Listing) in listing.keys.filter { keyID == nil || $0.id == keyID } }
        var keys = named(try await listing(of: issuer))
        // A provider with one key need not name it, and may still replace it.
        if keys.isEmpty || (keyID == nil && keys.allSatisfy { token.claims(signedBy: $0) == nil }) {
            let seen = fetches[issuer]?.startedAt ?? 0
            await EventLoop.sleep(milliseconds: Int(max(0, seen + Self.shortestInterval - Clock.uptimeMilliseconds)))
            keys = named(try await fetch(issuer, noOlderThan: Clock.uptimeMilliseconds - seen).value)
        }
        guard let claims = keys.lazy.compactMap(token.claims).first else {
            throw VirgaError.badIdentityToken("is not signed by one of the provider's keys")
        }
        return claims
    }

    /// Throws TRY_AGAIN_LATER unless the provider answers with JSON and a status below 429.
    static func ask(_ request: OutgoingRequest) async throws -> (status: Int, body: JSON) {
        var request = request
        request.isToOutsider = true
        let reply: HTTPReply
        do { reply = try await HTTPClient.shared.send(request) } catch { throw unavailable(request.url, "\(error)") }
        guard reply.status < 429, let body = try? JSON(parsing: reply.body) else {
            throw unavailable(request.url, "its reply has status \(reply.status), or is not JSON")
        }
        return (reply.status, body)
    }

    private func fetch(_ issuer: String, noOlderThan age: Int64) -> Task<Listing, any Error> {
        if let known = fetches[issuer], Clock.uptimeMilliseconds - known.startedAt < age { return known.task }
        let fetch = Fetch(task: EventLoop.task { try await Self.discover(issuer) })
        fetches[issuer] = fetch
        return fetch.task
    }

    private static func discover(_ issuer: String) async throws -> Listing {
        let url = (issuer.hasSuffix("/") ? issuer : issuer + "/") + ".well-known/openid-configuration"
        let document = try await ask(OutgoingRequest("GET", url, timeoutMilliseconds: 10_000)).body
        guard document["issuer"] == .string(issuer) else { throw unavailable(url, "it does not name this issuer") }
        func endpoint(_ name: String) throws -> String {
            guard let endpoint = document[name]?.string, isTrustworthy(endpoint) else {
                throw unavailable(url, "its \(name) is not an https URL")
            }
            return endpoint
        }
        let keysURL = try endpoint("jwks_uri")
        guard let keys = try await ask(OutgoingRequest("GET", keysURL, timeoutMilliseconds: 10_000)).body["keys"] else {
            throw unavailable(keysURL, "it lists no keys")
        }
        // A client that was registered without naming a method has Basic, and a provider may hold it to that.
        let methods = document["token_endpoint_auth_methods_supported"]?.elements.compactMap(\.string) ?? []
        return Listing(
            authorizationEndpoint: try endpoint("authorization_endpoint"),
            tokenEndpoint: try endpoint("token_endpoint"),
            revocationEndpoint: document["revocation_endpoint"]?.string.flatMap { isTrustworthy($0) ? $0 : nil },
            takesSecretInForm: methods.contains("client_secret_post") && !methods.contains("client_secret_basic"),
            keys: keys.elements.compactMap(WebKey.init))
    }

    private static func unavailable(_ url: String, _ cause: String) -> VirgaError {
        Log.error("an identity provider failed", ["url": url, "error": cause])
        return VirgaError(.tryAgainLater, "The identity provider cannot be reached")
    }
}
