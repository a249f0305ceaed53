import VirgaBasics

/// Drops the parts of a text that cannot have any of a few terms, which costs far less than splitting them into words.
///
/// No word spans a space, and each term of a stretch of ASCII is a part of it in lower case.
struct WordSieve {
    private static let mostTerms = 16

    private let terms: [Bytes]

    /// `nil` if looking for each term would cost more than it saves.
    init?(for terms: Set<Text>) {
        guard terms.count <= Self.mostTerms else { return nil }
        self.terms = terms.map { Bytes($0.utf8) }
    }

    func sift(_ text: Text) -> String {
        let (bytes, space) = (Bytes(text.utf8), UInt8(ascii: " "))
        var (kept, start, isWanted) = (Bytes(), 0, false)
        for place in 0...bytes.count {
            guard place == bytes.count || bytes[place] == space else {
                isWanted = isWanted || bytes[place] >= 0x80 || termBegins(at: place, in: bytes)
                continue
            }
            if isWanted { kept += bytes[start..<min(place + 1, bytes.count)] }
            (start, isWanted) = (place + 1, false)
        }
        return String(decoding: kept, as: UTF8.self)
    }

    /// Digits and the apostrophe already have the bit that makes a letter lower case.
    private func termBegins(at place: Int, in bytes: Bytes) -> Bool {
        terms.contains { term in
            place + term.count <= bytes.count && term.indices.allSatisfy { term[$0] == bytes[place + $0] | 0x20 }
        }
    }
}
