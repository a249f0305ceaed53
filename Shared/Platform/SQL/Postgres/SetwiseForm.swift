/// Rewrites a statement about one row as one about many, whose values come as arrays.
enum SetwiseForm {
    /// What a statement does to a row. Writes to different rows of a table can always be made in this order, even where one
    /// takes a unique value that another gives up.
    enum Action: Comparable {
        case delete, update, insert

        init(of statement: String) {
            self = statement.hasPrefix("DELETE") ? .delete : statement.hasPrefix("UPDATE") ? .update : .insert
        }
    }

    /// The table that a statement changes, or `nil` if its first words do not say.
    static func target(of statement: String) -> String? {
        let words = statement.split(maxSplits: 3, whereSeparator: \.isWhitespace)
        guard words.count > 2, ["INSERT", "UPDATE", "DELETE"].contains(words[0]) else { return nil }
        return String(words[words[0] == "UPDATE" ? 1 : 2])
    }

    /// The number of the statement's last value.
    static func valueCount(of statement: String) -> Int {
        var count = 0
        _ = replacingValues(in: statement) { number in
            count = max(count, number)
            return ""
        }
        return count
    }

    /// The SELECT runs once for each place in the arrays, in their order, and that place ends each of its rows. The first
    /// `shared` values stay single, so that Citus can choose a shard.
    static func ofSelect(_ statement: String, sharing shared: Int) -> String {
        let (arrays, names) = lists((shared + 1)...valueCount(of: statement))
        let body = replacingValues(in: statement) { $0 <= shared ? "$\($0)" : "k.c\($0)" }
        // OFFSET keeps the planner from making a join of it, which it could begin at the table.
        return "SELECT r.*, k.place FROM unnest(\(arrays)) WITH ORDINALITY AS k (\(names), place) "
            + "CROSS JOIN LATERAL (SELECT * FROM (\(body)) AS found OFFSET 0) AS r"
    }

    static func ofWrite(_ statement: String) -> String {
        let (arrays, names) = lists(1...valueCount(of: statement))
        let source = "unnest(\(arrays)) AS k (\(names))"
        let text = replacingValues(in: statement) { "k.c\($0)" }
        let action = Action(of: text)
        guard action == .insert else {
            let (head, condition) = split(text, before: "WHERE")
            // With a plain equality, the planner may read all of a table that was small when it was last analyzed.
            let (left, right) = split(condition, before: "k.c1")
            return
                "\(head)\(action == .update ? "FROM" : "USING") \(source) \(left)ANY(ARRAY[k.c1])\(right.dropFirst(4))"
        }
        let parts = Insertion(text)
        guard let row = parts.row else {
            return
                "\(parts.head) SELECT r.* FROM \(source) CROSS JOIN LATERAL (\(parts.body) OFFSET 0) AS r \(parts.tail)"
        }
        return "\(parts.head) SELECT \(row) FROM \(source) \(parts.tail)"
    }

    /// For Citus, which routes a list of rows but no arrays. It is `nil` unless the statement inserts `VALUES`.
    static func listing(_ count: Int, rowsOf statement: String) -> String? {
        guard Action(of: statement) == .insert, case let parts = Insertion(statement), let row = parts.row else {
            return nil
        }
        let (width, pieces) = (valueCount(of: row), pieces(of: row))
        let rows = (0..<count).map { index in
            pieces.map { piece in piece.text + (piece.number.map { "$\($0 + index * width)" } ?? "") }.joined()
        }
        return "\(parts.head) VALUES (\(rows.joined(separator: "), ("))) \(parts.tail)"
    }

    /// An INSERT up to its list of columns, what it inserts, and any `ON CONFLICT`.
    private struct Insertion {
        let head: String
        let body: String
        let tail: String

        init(_ statement: String) {
            let (start, rest) = SetwiseForm.split(statement, before: ")")
            head = start + ")"
            (body, tail) = SetwiseForm.split(
                String(rest.dropFirst().drop(while: \.isWhitespace)), before: "ON CONFLICT")
        }

        /// What is between the parentheses after `VALUES`.
        var row: String? {
            guard body.hasPrefix("VALUES"), let start = body.firstIndex(of: "("), let end = body.lastIndex(of: ")")
            else { return nil }
            return String(body[start..<end].dropFirst())
        }
    }

    private static func lists(_ numbers: ClosedRange<Int>) -> (arrays: String, names: String) {
        (numbers.map { "$\($0)" }.joined(separator: ", "), numbers.map { "c\($0)" }.joined(separator: ", "))
    }

    private static func split(_ text: String, before words: String) -> (String, String) {
        let start = text.utf8.indices.first { text.utf8[$0...].starts(with: words.utf8) } ?? text.endIndex
        return (String(text[..<start]), String(text[start...]))
    }

    /// Each stretch of text, with the number of the value that follows it.
    private static func pieces(of statement: String) -> [(text: String, number: Int?)] {
        let parts = statement.split(separator: "$" as Character, omittingEmptySubsequences: false)
        let texts = parts.enumerated().map { String($0 == 0 ? $1 : $1.drop(while: \.isNumber)) }
        let numbers: [Int?] = parts.dropFirst().map { Int($0.prefix(while: \.isNumber)) } + [nil]
        return zip(texts, numbers).map { ($0, $1) }
    }

    private static func replacingValues(in statement: String, with replacement: (Int) -> String) -> String {
        pieces(of: statement).map { $0.text + ($0.number.map(replacement) ?? "") }.joined()
    }
}
