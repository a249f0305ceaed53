import Testing
import VirgaBasics
import VirgaDomain
import VirgaWords

struct WordTests {
    private func finds(_ search: String, in text: String) -> Bool {
        let wanted = Words().terms(searchedFor: .string(Text(search)))
        let found = wanted.intersection(Words().terms(in: .string(Text(text))))
        #expect(Words().terms(among: wanted, in: .string(Text(text))) == found)
        return !wanted.isEmpty && found == wanted
    }

    @Test(arguments: [
        ("ピアノを弾く", "ピアノ 弾く 弾 ﾋﾟｱﾉ ヒ\u{309A}アノ ピアノを弾く", "ヒアノ ビアノ ピア"), ("Linuxで動く", "linux ＬＩＮＵＸ 動く", "lin"),
        ("東京都に住む", "東京 東京都 京", "京都"), ("東京タワー", "東京 タワー 東京タワー", "タワ"), ("ｶﾞｽ", "ガス", "カス"),
        ("かぎ", "かき\u{3099}", "かき"), ("我是大学生", "大学 学生 大学生 学", "生物"), ("自行车道2024年", "自行车 车道 2024", "202"),
        ("ฉันชอบกินข้าวผัด", "ข้าว กิน ชอบ", "ข่าว ขาว"), ("ดื่มน้ำเย็นกับเด็กๆiPhone", "น้ำ เย็น เด็ก iphone", "นำ"),
        ("서울에서는 책을 Linux로", "서울 책 linux 서울에서는 \u{110E}\u{1162}\u{11A8}", "서 채"),
        ("قَرَأَ أحمد الكـــتاب ١٢٣", "قرا احمد الكتاب كتاب کتاب 123", "كاتب"), ("שָׁלוֹם־עולם", "שלום עולם", "של"),
        ("हिन्दी किताब काम", "किताब हिन्दी काम", "कम कताब"), ("İSTANBUL'da ılık", "istanbul İstanbul ILIK", "stanbul"),
        ("Straße Ørsted Łódź ﬁn", "STRASSE STRAẞE orsted lodz fin", "strase"), ("ΟΔΌΣ ᾠδή", "οδός οδοσ ωδη", "οδο"),
        ("Ёлка Tiếng Vie\u{323}\u{302}t", "елка tieng việt", "vie"),
        ("co\u{AD}op one\u{200B}two", "coop one two", "co"),
        ("O’Brien's l'amour", "o'brien brien O'Brien’s amour", "it's obrien's"),
        ("a.b c_d e-f 3.14", "b d c_d e f 14", "ef"),
        ("Virga™ x²", "virga x ™", "virgatm"), ("The Who", "who the", "to"),
        ("🇪🇸🇩🇪", "🇪🇸 🇩🇪", "🇸🇪 🇸🇩 🇪"), ("🏳️‍🌈 🏴‍☠️ 🏴󠁧󠁢󠁳󠁣󠁴󠁿", "🏳️‍🌈 🏴‍☠️ 🏴󠁧󠁢󠁳󠁣󠁴󠁿", "🏳️ 🏴 🏴󠁧󠁢󠁷󠁬󠁳󠁿"),
        ("👍🏽❤️ok👩‍🚀🏃‍♀️", "👍 👍🏽 ❤ ok 👩‍🚀 🚀 🏃", "👍🏿 👨‍🚀"), ("👨‍👩‍👧 1️⃣2️⃣", "👨‍👩‍👧 1⃣ 2", "👨 👨‍👩‍👦 3️⃣"),
    ])
    func aTextIsFoundByItsWordsAlone(text: String, found: String, missed: String) {
        for search in found.unicodeScalars.split(separator: " ") {
            #expect(finds(String(search), in: text), "\(String(search))")
        }
        for search in missed.unicodeScalars.split(separator: " ") {
            #expect(!finds(String(search), in: text), "\(String(search))")
        }
        #expect(finds(text, in: text))
    }

    @Test(arguments: [
        ("The CAFÉ, and the cafe\u{301}!", ["cafe"]), ("To be or not to be", ["be", "not", "or", "to"]),
        ("thé vert", ["the", "vert"]), ("don’t", ["don't"]), ("東京 route-66", ["66", "route", "東京"]), ("… \u{301}'", []),
    ])
    func aSearchSkipsCommonWordsUnlessItHasNoOthers(search: String, terms: [String]) {
        #expect(Words().terms(searchedFor: .string(Text(search))).sorted().map(\.string) == terms)
    }

    @Test func lookingForSomeTermsFindsThoseThatTheIndexHas() {
        var random = SeededGenerator(state: 20)
        let parts = [
            " ", " ", " ", "\n", "\0", "a", "B", "ab", "1", "'", "’", "-", "#", "\u{301}", "\u{20E3}", "É", "K", "ß",
            "東京", "👍",
        ]
        func text() -> FieldValue {
            .string(Text((0..<12).map { _ in parts[Int.random(in: parts.indices, using: &random)] }.joined()))
        }
        for _ in 0..<2000 {
            let (value, wanted) = (text(), Words().terms(in: text()))
            #expect(
                Words().terms(among: wanted, in: value) == wanted.intersection(Words().terms(in: value)), "\(value)")
        }
    }

    /// Indexes keep their splitter's name. If this fails, raise the number in that name, so that they are rebuilt.
    @Test func theStoredTermsAreThoseOfTheSplittersName() {
        let terms = Words().terms(in: .string("The l'Été 東京都 책을 👍🏽")).sorted().map(\.string)
        #expect(terms == ["ete", "l", "l'ete", "the", "京", "東", "東京", "東京都", "都", "책", "책을", "👍", "👍🏽"])
        #expect(Words.name.hasPrefix("2, ICU "))
    }

    @Test(arguments: ["a'", "中", "\u{301}\u{323}", "ก", "\u{FDFA}", "👩\u{200D}", "\u{640}", "\u{3164}"])
    func aLongRepetitionHasFewTerms(piece: String) {
        #expect(Words().terms(in: .string(Text("a" + String(repeating: piece, count: 20_000)))).count < 20)
    }
}
