import Testing
import VirgaJSON

struct JSONTests {
    @Test func writesIntegersOfEveryLengthAndControlCharacters() {
        let powers = sequence(first: Int64(1)) { $0 < .max / 10 ? $0 * 10 : nil }
        for integer in powers.flatMap({ [$0 - 1, $0, $0 + 7, -$0] }) + [.min, .max] {
            #expect(JSON.integer(integer).text == String(integer))
        }
        #expect(JSON.string("\0\u{1F}\t").text == #""\u0000\u001f\u0009""#)
    }

    @Test func keepsIntegersDoublesAndBooleansApart() throws {
        let parsed = try JSON(parsing: "[1, 1.0, true, -9223372036854775808, 9223372036854775808, 1e2, null]".bytes)
        #expect(
            parsed
                == .array([
                    .integer(1), .double(1), .bool(true), .integer(.min), .double(9_223_372_036_854_775_808),
                    .double(100), .null,
                ]))
    }

    @Test func readsEscapesAndAByteOrderMark() throws {
        let parsed = try JSON(parsing: [0xEF, 0xBB, 0xBF] + #""\u0000\n\/\ud83c\udfb7e\u0301""#.bytes)
        #expect(parsed.string?.bytes == [0, 0x0A, 0x2F, 0xF0, 0x9F, 0x8E, 0xB7, 0x65, 0xCC, 0x81])
    }

    @Test func writesWhatItMustEscapeAndNoMore() {
        let json = JSON(["a\"b": "\u{0}\n\u{1F}\\é🎷", "n": Int64.min, "d": 0.1, "absent": nil, "list": [1, 2]])
        #expect(json.text == #"{"a\"b":"\u0000\n\u001f\\é🎷","n":-9223372036854775808,"d":0.1,"list":[1,2]}"#)
    }

    @Test(arguments: [
        ("", "unexpected end at line 1, column 1"),
        ("{\"a\":1,}", "expected a key in double quotes at line 1, column 8"),
        ("[1\n 2]", "expected ',' or ']' at line 2, column 2"),
        ("01", "a number with a leading zero at line 1, column 1"),
        ("1.", "expected a digit at line 1, column 3"),
        ("1e999", "a number too large for a double at line 1, column 1"),
        (#""\ud83c""#, "half of a surrogate pair at line 1, column 8"),
        ("\"a\tb\"", "unescaped control character in a string at line 1, column 3"),
        (String(repeating: "[", count: 100_000), "nesting deeper than 64 levels at line 1, column 66"),
    ])
    func namesTheFaultAndItsPlace(text: String, message: String) {
        #expect(#expect(throws: JSONSyntaxError.self) { try JSON(parsing: text.bytes) }?.description == message)
    }

    @Test func aCharacterIsEscapedWhereverItStandsInAString() throws {
        for special in ["\"", "\\", "\u{0}", "\u{1F}"] {
            for (before, after) in (0..<20).flatMap({ before in (0..<20).map { (before, $0) } }) {
                let text = JSON.string(
                    String(repeating: "a", count: before) + special + String(repeating: "é", count: after))
                #expect(try JSON(parsing: text.bytes) == text)
            }
        }
    }

    @Test func refusesBytesThatAreNotUTF8() {
        #expect(throws: JSONSyntaxError.self) { try JSON(parsing: [0x22, 0xC3, 0x28, 0x22]) }
    }

    @Test func everyDoubleSurvivesTheRoundTrip() throws {
        var random = SeededGenerator(state: 1)
        for double in (0..<2000).map({ _ in Double(bitPattern: random.next()) }) where double.isFinite {
            #expect(try JSON(parsing: JSON.double(double).bytes) == .double(double))
        }
    }
}
