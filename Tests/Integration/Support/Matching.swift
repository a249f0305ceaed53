import Testing
import VirgaJSON

/// Expects the same JSON as `expected`, in which the string `"*"` stands for any value.
///
/// Members may be in any order. Strings are compared by their UTF-8, and `1` is not `1.0`.
func expect(_ actual: JSON, is expected: String, sourceLocation: SourceLocation = #_sourceLocation) {
    compare(actual, with: expected, allowsMore: false, sourceLocation)
}

/// As `expect(_:is:)`, but objects may have further members. An expected `null` means that the member is absent.
func expect(_ actual: JSON, includes expected: String, sourceLocation: SourceLocation = #_sourceLocation) {
    compare(actual, with: expected, allowsMore: true, sourceLocation)
}

/// Expects a whole request to have failed in Apple's shape, with each of `saying` in its reason.
func expect(
    _ reply: Reply, failsWith code: String, saying parts: String..., sourceLocation: SourceLocation = #_sourceLocation
) {
    let statuses = [
        "BAD_REQUEST": 400, "AUTHENTICATION_FAILED": 401, "ACCESS_DENIED": 403, "NOT_FOUND": 404,
        "ZONE_NOT_FOUND": 404, "AUTHENTICATION_REQUIRED": 421, "TRY_AGAIN_LATER": 503,
    ]
    let extras = ["AUTHENTICATION_REQUIRED": #","redirectURL":"*""#, "TRY_AGAIN_LATER": #","retryAfter":"*""#]
    let shape = #"{"uuid":"*","serverErrorCode":"\#(code)","reason":"*"\#(extras[code] ?? "")}"#
    expect(reply.json, is: shape, sourceLocation: sourceLocation)
    #expect(reply.status == statuses[code] ?? max(400, reply.status), sourceLocation: sourceLocation)
    let reason = reply.json["reason"]?.string ?? ""
    for part in parts { #expect(reason.contains(part), sourceLocation: sourceLocation) }
}

private func compare(_ actual: JSON, with expected: String, allowsMore: Bool, _ location: SourceLocation) {
    do {
        guard let difference = actual.difference(from: try JSON(text: expected), allowsMore: allowsMore) else { return }
        Issue.record("\(difference)\nin \(actual.text.prefix(2000))", sourceLocation: location)
    } catch {
        Issue.record("The expected text is not JSON: \(error)", sourceLocation: location)
    }
}

extension JSON {
    init(text: String) throws { try self.init(parsing: Array(text.utf8)) }

    /// The value at a path such as `records/0/fields/genre/value`, or `null`.
    func at(_ path: String) -> JSON {
        path.split(separator: "/").reduce(self) { json, step in
            if let index = Int(step), json.elements.indices.contains(index) { return json.elements[index] }
            return json[String(step)] ?? .null
        }
    }

    func string(at path: String) throws -> String {
        guard let string = at(path).string else { throw Failure("No string at \(path) in \(text.prefix(2000))") }
        return string
    }

    func integer(at path: String) throws -> Int64 {
        guard case .integer(let value) = at(path) else {
            throw Failure("No integer at \(path) in \(text.prefix(2000))")
        }
        return value
    }

    /// The names in a reply's `records`.
    var recordNames: [String] { at("records").elements.compactMap { $0["recordName"]?.string } }

    /// For each of a reply's `records`, its error code or "OK".
    var outcomes: [String] { at("records").elements.map { $0["serverErrorCode"]?.string ?? "OK" } }

    fileprivate func difference(from expected: JSON, allowsMore: Bool, at place: String = "") -> String? {
        switch (self, expected) {
        case (_, .string("*")) where self != .null: return nil
        case (.string(let text), .string(let other)) where text.utf8.elementsEqual(other.utf8): return nil
        case (.string, .string): break
        case (.array(let elements), .array(let others)) where elements.count == others.count:
            return elements.indices.lazy.compactMap {
                elements[$0].difference(from: others[$0], allowsMore: allowsMore, at: "\(place)/\($0)")
            }.first
        case (.object(let members), .object(let others)):
            if !allowsMore, let extra = members.first(where: { member in !others.contains { $0.key == member.key } }) {
                return "At \(place)/\(extra.key): expected nothing, found \(extra.value)"
            }
            return others.lazy.compactMap {
                (self[$0.key] ?? .null).difference(from: $0.value, allowsMore: allowsMore, at: "\(place)/\($0.key)")
            }.first
        default: if self == expected { return nil }
        }
        return "At \(place.isEmpty ? "/" : place): expected \(expected.text.prefix(500)), found \(text.prefix(500))"
    }
}

/// Lets a test put part of a reply into its next request by interpolation.
extension JSON: CustomStringConvertible {
    package var description: String { text }
}
