/// Splits text into the words that a search compares, ignoring case and accents.
///
/// Word indexes store the result, so a change here needs a migration that rebuilds them.
package enum Words {
    /// CloudKit's documented list.
    private static let ignored = Set(
        """
        a an and are as at be but by for if in into is it no not of on or such that the their then there these they \
        this to was will with
        """.split(separator: " ").map { Text(String($0)) })

    /// The words of a string, or of a list of strings.
    package static func of(_ value: FieldValue?) -> Set<Text> {
        var words = Set<Text>()
        for case .string(let text) in value?.scalars ?? [] { collect(from: text.string, into: &words) }
        return words
    }

    private static func collect(from text: String, into words: inout Set<Text>) {
        var word = ""
        func endWord() {
            if !word.isEmpty, !ignored.contains(Text(word)) { words.insert(Text(word)) }
            word = ""
        }
        for scalar in text.unicodeScalars {
            if scalar.isASCII {
                let byte = UInt8(scalar.value)
                // Digits already have the bit that makes a letter lower case.
                if Names.isLetterOrDigit(byte) {
                    word.unicodeScalars.append(Unicode.Scalar(byte | 0x20))
                } else {
                    endWord()
                }
            } else if scalar.properties.isIdeographic || scalar.properties.isEmoji {
                // These are written without spaces, so each stands alone.
                endWord()
                words.insert(Text(String(scalar)))
            } else if isAccent(scalar) {
                continue
            } else if scalar.properties.isAlphabetic || scalar.properties.isXIDContinue {
                for lower in scalar.properties.lowercaseMapping.unicodeScalars where !isAccent(lower) {
                    word += PlainLetters.table[lower] ?? String(lower)
                }
            } else {
                endWord()
            }
        }
        endWord()
    }

    /// Combining accents, Hebrew and Arabic vowel points, the soft hyphen, joiners and variation selectors.
    private static func isAccent(_ scalar: Unicode.Scalar) -> Bool {
        switch scalar.value {
        case 0xAD, 0x300...0x36F, 0x5B0...0x5BD, 0x64B...0x652, 0x1AB0...0x1AFF, 0x1DC0...0x1DFF: true
        case 0x200C...0x200D, 0xFE00...0xFE0F: true
        default: false
        }
    }
}
