import CMicroHTTPD
import Glibc
import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaSystem

/// A libmicrohttpd connection, which carries one request at a time.
@EventLoop
final class ServerConnection {
    private let handle: OpaquePointer
    private let server: HTTPServer
    private var isSuspended = false
    /// From the end of a request's headers to the end of its reply.
    private var isInRequest = false
    private var timeout = ClientTimeout()
    private var responseStream: BytePipe?
    private var responseBytes: PinnedBytes?

    init(_ handle: OpaquePointer, server: HTTPServer) {
        self.handle = handle
        self.server = server
    }

    func header(_ name: StaticString) -> String? {
        let key = UnsafeRawPointer(name.utf8Start).assumingMemoryBound(to: CChar.self)
        return MHD_lookup_connection_value(handle, virga_mhd_header, key).map { String(cString: $0) }
    }

    /// The entries of a comma-separated header, from all its lines.
    func list(_ name: String) -> [String] {
        var search = HeaderSearch(name: name)
        withUnsafeMutablePointer(to: &search) {
            _ = MHD_get_connection_values(handle, virga_mhd_header, collectHeader, $0)
        }
        return search.values.flatMap { $0.split(separator: ",") }.map { $0.filter { !$0.isWhitespace } }
    }

    var framing: Framing {
        var framing = Framing()
        withUnsafeMutablePointer(to: &framing) {
            _ = MHD_get_connection_values(handle, virga_mhd_header, noteFraming, $0)
        }
        return framing
    }

    var peer: IPAddress? { virga_mhd_peer(handle).flatMap { IPAddress($0) } }

    /// Whether the client has closed its side.
    var isAtEnd: Bool {
        var byte: UInt8 = 0
        return recv(socket, &byte, 1, Int32(MSG_PEEK | MSG_DONTWAIT)) == 0
    }

    /// Only from one of libmicrohttpd's callbacks. Pieces of a body that it has already read may still follow.
    func suspend() {
        guard !isSuspended else { return }
        isSuspended = true
        // The client is not the one that is being waited for.
        timeout = ClientTimeout()
        MHD_suspend_connection(handle)
    }

    func resume() {
        guard isSuspended else { return }
        isSuspended = false
        MHD_resume_connection(handle)
        server.runSoon()
    }

    var socket: Int32 { virga_mhd_socket(handle) }

    func beginRequest() { (isInRequest, timeout) = (true, ClientTimeout()) }

    /// The handle may not be valid after this.
    func endRequest() {
        (isInRequest, timeout, responseBytes) = (false, ClientTimeout(), nil)
        guard let pipe = responseStream.take() else { return }
        pipe.whenReadable = nil
        pipe.close(.broken)
    }

    /// libmicrohttpd then finds the socket shut, and closes the connection.
    func dropIfSlow(headerRounds: Int, stepRounds: Int) {
        guard !isSuspended else { return }
        if isInRequest {
            guard timeout.runsOut(after: stepRounds, bytesMoved: virga_tcp_bytes_moved(socket)) else { return }
            discardUnsentBytes(of: socket)
        } else {
            guard timeout.runsOut(after: headerRounds) else { return }
        }
        shutdown(socket, Int32(SHUT_RDWR))
    }

    func send(_ response: HTTPResponse) -> Bool {
        guard let message = makeMessage(response.body) else { return false }
        defer { MHD_destroy_response(message) }
        for (name, value) in response.headers where value.isSafeInHeader {
            // Passing a short string as it is would copy it to the heap.
            _ = name.withCString { name in value.withCString { MHD_add_response_header(message, name, $0) } }
        }
        return MHD_queue_response(handle, UInt32(clamping: response.status), message) == virga_mhd_yes
    }

    private func makeMessage(_ body: HTTPResponse.Body) -> OpaquePointer? {
        switch body {
        case .bytes(let bytes):
            responseBytes = PinnedBytes(bytes)
            return MHD_create_response_from_buffer(bytes.count, responseBytes?.start, virga_mhd_borrow)
        case .stream(let pipe, let length):
            responseStream = pipe
            // It reads only while the connection is open, and so while the server holds this object.
            return MHD_create_response_from_callback(
                length.map(UInt64.init(clamping:)) ?? .max, pipe.capacity / 4, readResponseStream,
                Unmanaged.passUnretained(self).toOpaque(), nil)
        case .live:
            return nil
        }
    }

    fileprivate func readStream(into buffer: UnsafeMutableRawBufferPointer) -> Int {
        let (endOfStream, endWithError) = (-1, -2)
        guard let pipe = responseStream else { return endWithError }
        let count = pipe.read(into: buffer)
        if count > 0 { return count }
        // libmicrohttpd 0.9.75 leaves the socket open if a body fails just after a pause, and the client would wait.
        if pipe.end == .broken { shutdown(socket, Int32(SHUT_RDWR)) }
        if let end = pipe.end { return end == .finished ? endOfStream : endWithError }
        suspend()
        pipe.whenReadable = { [self] in resume() }
        return 0
    }
}

/// Closing the socket will then reset it. Otherwise the kernel would keep megabytes for a client that is not reading.
func discardUnsentBytes(of socket: Int32) {
    var option = linger(l_onoff: 1, l_linger: 0)
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &option, socklen_t(MemoryLayout<linger>.size))
}

/// Collects one header's values while libmicrohttpd walks them all.
private struct HeaderSearch {
    let name: String
    var values: [String] = []
}

private func collectHeader(
    context: UnsafeMutableRawPointer?, _: MHD_ValueKind, name: UnsafePointer<CChar>?, value: UnsafePointer<CChar>?
) -> MHD_Result {
    guard let search = context?.assumingMemoryBound(to: HeaderSearch.self), let name, let value else {
        return virga_mhd_yes
    }
    if strcasecmp(name, search.pointee.name) == 0 { search.pointee.values.append(String(cString: value)) }
    return virga_mhd_yes
}

private func noteFraming(
    context: UnsafeMutableRawPointer?, _: MHD_ValueKind, name: UnsafePointer<CChar>?, value: UnsafePointer<CChar>?
) -> MHD_Result {
    if let name, let value { context?.assumingMemoryBound(to: Framing.self).pointee.note(name: name, value: value) }
    return virga_mhd_yes
}

private func readResponseStream(
    context: UnsafeMutableRawPointer?, position: UInt64, buffer: UnsafeMutablePointer<CChar>?, size: Int
) -> Int {
    nonisolated(unsafe) let buffer = UnsafeMutableRawBufferPointer(start: buffer, count: size)
    let connection = context.map { Unmanaged<ServerConnection>.fromOpaque($0).takeUnretainedValue() }
    return EventLoop.enter { connection?.readStream(into: buffer) ?? -2 }
}
