import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol

/// What every reply of the gateway has in common.
@EventLoop
struct WebReply {
    let links: Links
    let monitor: Monitor

    func refusal(_ error: VirgaError, for request: HTTPRequest) -> HTTPResponse {
        monitor.note(error, in: request)
        let redirect = error.code == .authenticationRequired ? links.signIn(for: request) : nil
        let body = JSON(["uuid": request.uuid]).merging(error.json(withDetails: request.wantsDetails)).merging(
            JSON(["redirectURL": redirect]))
        var response = HTTPResponse(status: error.code.httpStatus, body)
        if let seconds = error.retryAfter { response.headers.append(("Retry-After", String(seconds))) }
        return response
    }

    /// Credentials travel in the URL or in headers, never in cookies, so any origin may be named. An API token's own
    /// list of origins is enforced by refusing the request, in a reply that the browser can read.
    func addStandardHeaders(to response: inout HTTPResponse, for request: HTTPRequest) {
        response.headers += [
            ("X-Apple-CloudKit-Version", "1.0"), ("X-Apple-Request-UUID", request.uuid), ("X-Request-ID", request.id),
        ]
        // On the admin listener the metrics need no token, so no web page may read them.
        guard let origin = request.origin, request.target.segments != ["metrics"] else { return }
        response.headers += [
            ("Access-Control-Allow-Origin", origin), ("Access-Control-Allow-Credentials", "true"), ("Vary", "Origin"),
            (
                "Access-Control-Expose-Headers",
                "X-Apple-Request-UUID,X-Request-ID,X-Apple-CloudKit-Web-Auth-Token,X-Virga-User,X-Responding-Instance,Via,Content-Range,Content-Disposition"
            ),
        ]
        guard request.method == "OPTIONS" else { return }
        response.headers += [
            ("Access-Control-Allow-Methods", "GET, POST, PUT, DELETE"), ("Access-Control-Max-Age", "86400"),
            ("Access-Control-Allow-Headers", request.header("Access-Control-Request-Headers") ?? "Content-Type"),
        ]
    }
}
