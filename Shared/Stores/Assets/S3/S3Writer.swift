import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaSystem

/// Sends a small object in one request, and a large one in parts. A part stays in memory until S3 has it, so that it
/// can be sent again, and meanwhile the next one fills.
@EventLoop
final class S3Writer: ObjectWriter {
    /// The least that S3 allows. Its 10,000 parts then hold nearly ten times the largest asset.
    private static let leastPartSize = 5 << 20
    private static let smallSize = 256 << 10
    /// With two parts each, this bounds their memory at 640 MiB.
    private static let largeUploadLimit = 64

    private(set) var isFinished = false
    private let key: ObjectKey
    private let partSize: Int
    private let storage: S3Storage
    private let noteMultipart: @EventLoop @Sendable (String) async throws -> Void
    private var buffer = Bytes()
    private var size: Int64 = 0
    private var isLarge = false
    private var multipart: String?
    private var partInFlight: Task<String, any Error>?
    private var partTags: [String] = []

    /// A file that is too large for 10,000 of the smallest parts must state its `size`.
    init(
        _ key: ObjectKey, in storage: S3Storage, size: Int64 = 0,
        noteMultipart: @escaping @EventLoop @Sendable (String) async throws -> Void
    ) {
        self.key = key
        partSize = max(Self.leastPartSize, Int(size / 10_000) + 1)
        self.storage = storage
        self.noteMultipart = noteMultipart
    }

    func append(_ bytes: Bytes) async throws {
        size += Int64(bytes.count)
        if size > Self.smallSize, !isLarge {
            guard storage.largeUploads < Self.largeUploadLimit else {
                throw VirgaError(.tryAgainLater, "The server is taking too many large uploads at once")
            }
            storage.largeUploads += 1
            isLarge = true
        }
        var rest = bytes[...]
        while !rest.isEmpty {
            if buffer.count == partSize { try await startPart() }
            if isLarge { buffer.reserveCapacity(partSize) }
            let piece = rest.prefix(partSize - buffer.count)
            buffer += piece
            rest = rest.dropFirst(piece.count)
        }
    }

    func finish() async throws {
        defer { release() }
        if let multipart {
            try await complete(multipart)
        } else {
            _ = try await storage.client.send(request("PUT", body: buffer))
        }
        isFinished = true
    }

    private func complete(_ multipart: String) async throws {
        try await startPart()
        try await awaitPart()
        let parts = partTags.enumerated().map {
            "<Part><PartNumber>\($0 + 1)</PartNumber><ETag>\(XML.escaped($1))</ETag></Part>"
        }
        let list = Bytes("<CompleteMultipartUpload>\(parts.joined())</CompleteMultipartUpload>".utf8)
        do {
            let reply = try await storage.client.send(request("POST", query: ["uploadId": multipart], body: list))
            if !XML.has("CompleteMultipartUploadResult", in: reply.body) {
                throw S3Error(unanswered: "completing an upload gave no result")
            }
        } catch let error as S3Error {
            // An attempt whose answer was lost may have succeeded, and then the next finds no such upload.
            guard let object = try? await storage.open(key, range: size - 1..<size, of: size) else {
                throw error
            }
            object.close()
        }
    }

    /// S3 may keep a part that is still arriving when its upload is aborted.
    func abandon() async {
        try? await awaitPart()
        release()
    }

    private func startPart() async throws {
        let id = if let multipart { multipart } else { try await beginMultipart() }
        try await awaitPart()
        let part = request(
            "PUT", query: ["partNumber": "\(partTags.count + 1)", "uploadId": id], body: exchange(&buffer, with: []))
        partInFlight = EventLoop.task { [client = storage.client] in
            guard let tag = try await client.send(part).header("etag") else {
                throw S3Error(unanswered: "a part's reply has no ETag")
            }
            return tag
        }
    }

    private func awaitPart() async throws {
        if let part = partInFlight.take() { partTags.append(try await part.value) }
    }

    private func beginMultipart() async throws -> String {
        let reply = try await storage.client.send(request("POST", query: ["uploads": ""], body: []))
        guard let id = XML.text(of: "UploadId", in: reply.body) else {
            throw S3Error(unanswered: "starting an upload gave no ID")
        }
        multipart = id
        try await noteMultipart(id)
        return id
    }

    private func request(_ method: String, query: [String: String] = [:], body: Bytes) -> S3Client.Request {
        S3Client.Request(method: method, path: key.path, query: query, body: body, timeoutMilliseconds: 30_000)
    }

    private func release() {
        buffer = []
        if exchange(&isLarge, with: false) { storage.largeUploads -= 1 }
    }
}
