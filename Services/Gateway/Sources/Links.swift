import VirgaCrypto
import VirgaHTTP
import VirgaModel
import VirgaSystem
import VirgaWire

/// The URLs that the gateway hands out. Each is its own credential, and none holds a `%`, since some clients encode
/// them again.
@EventLoop
struct Links {
    private static let uploadLifetime = 15 * Clock.minute

    private let publicURL: String?
    private let downloadLifetime: Int64
    private let signer: Signer

    init(_ settings: Settings) throws {
        publicURL = settings[.publicURL] == nil ? nil : try settings.url(.publicURL)
        downloadLifetime = try settings.duration(.downloadLifetime)
        signer = try Signer(keysIn: settings.secretsFolder)
    }

    func signIn(for request: HTTPRequest) -> String { base(request) + "/virga/1/signin" }

    func courier(for request: HTTPRequest, token: Bytes) -> String {
        base(request) + "/virga/1/courier?tok=" + Base64.encodeForURL(token)
    }

    func upload(for call: Call) -> String {
        let ticket = UploadTicket(
            tenant: call.caller.tenant, maximumBytes: call.limits.assetBytes, expiresAt: Clock.now + Self.uploadLifetime
        )
        return base(call.request) + "/virga/1/uploads/" + signer.sign(ticket)
    }

    func downloads(for request: HTTPRequest, container: String) -> (Asset) -> String {
        { [signer, downloadLifetime, base = base(request)] asset in
            let ticket = DownloadTicket(
                container: container, digest: asset.digest, expiresAt: Clock.now + downloadLifetime)
            return base + "/virga/1/downloads/" + signer.sign(ticket) + "/${f}"
        }
    }

    func uploadTicket(_ text: String) throws -> UploadTicket { try ticket(text, expiry: \.expiresAt) }
    func downloadTicket(_ text: String) throws -> DownloadTicket { try ticket(text, expiry: \.expiresAt) }

    private func ticket<Ticket: SignedMessage>(_ text: String, expiry: (Ticket) -> Int64) throws -> Ticket {
        guard let ticket = signer.verify(Ticket.self, text) else {
            throw VirgaError(.accessDenied, "This URL was not issued by this server")
        }
        guard expiry(ticket) > Clock.now else {
            throw VirgaError(.accessDenied, "This URL has expired; ask for a new one")
        }
        return ticket
    }

    private func base(_ request: HTTPRequest) -> String {
        publicURL ?? "http://" + (request.header("Host") ?? "localhost")
    }
}
