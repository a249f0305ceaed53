import VirgaBasics
import VirgaDomain
import VirgaFCM
import VirgaHTTP
import VirgaSystem

/// Firebase Cloud Messaging. A device's address is its registration token, and a key is a service account's file.
@EventLoop
struct FCMChannel: DeliveryChannel {
    nonisolated static let name = FCMMessage.channel
    nonisolated static let title = "FCM"
    nonisolated static let flags: [Flag] = [.fcmURL, .fcmRetryDelay]
    // A token may be long, and one that is made up spends the project's quota like any other.
    nonisolated static let devicesPerUser: Int? = 50

    let retryDelay: Int64
    private let url: String
    private let http: EndpointClient

    init(_ settings: Settings) throws {
        retryDelay = try settings.duration(.fcmRetryDelay)
        url = try settings.url(.fcmURL)
        http = try EndpointClient(settings)
        if let problem = http.rules.problem(with: url) { throw UsageError("\(Flag.fcmURL.label) \(problem)") }
    }

    func secret(inKeyFile file: Bytes) throws -> ChannelSecret {
        let account = try ServiceAccount(file: file)
        try http.rules.check(account.tokenURI, called: "The service account's token_uri")
        return ChannelSecret(issuer: account.projectID, keyID: account.keyID, secret: file)
    }

    func connect(with key: ChannelKey) -> any ChannelConnection {
        FCMConnection(key: key, url: url + FCMMessage.path(project: key.issuer), http: http)
    }
}

/// Keeps one access token for all of a lane's pushes.
@EventLoop
private final class FCMConnection: ChannelConnection {
    private static let timeout = 20_000
    /// A failure is kept too, or each push in a long queue would ask again.
    private static let failureLife: Int64 = 1000

    private let key: ChannelKey
    private let url: String
    private let http: EndpointClient
    private var kept: (reply: TokenReply, until: Int64)?
    private var asking: Task<TokenReply, Never>?

    init(key: ChannelKey, url: String, http: EndpointClient) {
        self.key = key
        self.url = url
        self.http = http
    }

    func send(_ push: Push) async -> DeliveryResult? { await send(push, mayRenewToken: true) }

    func close() {}

    private func send(_ push: Push, mayRenewToken: Bool) async -> DeliveryResult {
        let granted = await accessToken()
        switch granted {
        case .failed(let result): return result
        case .granted(let token, _):
            do {
                let askedAt = Clock.now
                let reply = try await http.post(
                    url, headers: [("Authorization", "Bearer " + token), ("Content-Type", "application/json")],
                    body: FCMMessage(push, now: askedAt).body, timeoutMilliseconds: Self.timeout)
                let response = FCMResponse(status: reply.status, body: reply.body)
                if response.saysAccessTokenIsBad, mayRenewToken {
                    if kept?.reply == granted { kept = nil }
                    return await send(push, mayRenewToken: false)
                }
                return response.result(
                    askedAt: askedAt, retryAfter: reply.retryAfter(now: Clock.now), jitter: .random(in: 0..<5000))
            } catch {
                return .retry(.short, reason: Text("\(error)"))
            }
        }
    }

    private func accessToken() async -> TokenReply {
        if let kept, Clock.uptimeMilliseconds < kept.until { return kept.reply }
        let task =
            asking
            ?? EventLoop.task { [self] in
                let reply = await askForToken()
                let life = if case .granted(_, let life) = reply { life } else { Self.failureLife }
                (kept, asking) = ((reply, Clock.uptimeMilliseconds + life), nil)
                return reply
            }
        asking = task
        return await task.value
    }

    private func askForToken() async -> TokenReply {
        do {
            let account = try ServiceAccount(file: key.openSecret())
            let reply = try await http.post(
                account.tokenURI, headers: [("Content-Type", "application/x-www-form-urlencoded")],
                body: account.tokenRequest(now: Clock.now), timeoutMilliseconds: Self.timeout)
            return TokenReply(status: reply.status, body: reply.body)
        } catch {
            return .failed(.retry(.short, reason: Text("No access token: \(error)")))
        }
    }
}
