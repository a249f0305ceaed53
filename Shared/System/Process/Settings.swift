/// A mistake in how a program was started.
package struct UsageError: Error, CustomStringConvertible {
    package let description: String

    package init(_ description: String) { self.description = description }
}

package struct Flag: Sendable {
    package let name: String
    /// What the help calls its value; `nil` for a switch.
    package let valueName: String?
    package let help: String
    package let defaultValue: String?
    /// Whether `VIRGA_<NAME>` stands in for the flag.
    package let hasVariable: Bool

    package init(
        _ name: String, _ valueName: String? = nil, help: String, default: String? = nil, hasVariable: Bool = true
    ) {
        self.name = name
        self.valueName = valueName
        self.help = help
        self.defaultValue = `default`
        self.hasVariable = hasVariable
    }

    package var variable: String { "VIRGA_" + String(name.uppercased().map { $0 == "-" ? "_" : $0 }) }

    package static func helpTable(_ flags: [Flag]) -> String {
        flags.map { flag in
            let notes = [flag.defaultValue.map { "default \($0)" }, flag.hasVariable ? flag.variable : nil]
                .compactMap { $0 }.joined(separator: "; ")
            return "  --\(flag.name)\(flag.valueName.map { " \($0)" } ?? "")\n      \(flag.help)"
                + (notes.isEmpty ? "" : " (\(notes))")
        }.joined(separator: "\n")
    }
}

/// A program's flags, each taken from the command line, then from its variable, then from its default.
package struct Settings: Sendable {
    package private(set) var operands: [String] = []
    private var given: [String: [String]] = [:]

    package init(
        arguments: [String], flags: [Flag], variable: (String) -> String? = CurrentProcess.variable
    ) throws(UsageError) {
        var remaining = arguments[...]
        while let argument = remaining.popFirst() {
            guard argument.hasPrefix("--") else {
                operands.append(argument)
                continue
            }
            let parts = argument.dropFirst(2).split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false)
            guard let flag = flags.first(where: { $0.name == parts[0] }) else {
                throw UsageError("unknown flag --\(parts[0])")
            }
            guard let value = parts.count > 1 ? String(parts[1]) : flag.valueName == nil ? "true" : remaining.popFirst()
            else { throw UsageError("--\(flag.name) needs a value") }
            given[flag.name, default: []].append(value)
        }
        for flag in flags where flag.hasVariable && given[flag.name] == nil {
            if let value = variable(flag.variable), !value.isEmpty { given[flag.name] = [value] }
        }
    }

    package subscript(flag: Flag) -> String? { given[flag.name]?.last ?? flag.defaultValue }

    /// Every value of a flag that may be repeated.
    package func all(_ flag: Flag) -> [String] { given[flag.name] ?? [] }

    package func isOn(_ flag: Flag) -> Bool { self[flag] == "true" || self[flag] == "1" }

    package func string(_ flag: Flag) throws(UsageError) -> String {
        guard let value = self[flag], !value.isEmpty else { throw UsageError("--\(flag.name) is required") }
        return value
    }

    package func integer(_ flag: Flag, in range: ClosedRange<Int>) throws(UsageError) -> Int {
        try parse(flag, expecting: "a whole number from \(range.lowerBound) to \(range.upperBound)") {
            Int($0).flatMap { range.contains($0) ? $0 : nil }
        }
    }

    /// An http or https URL, without its final slash.
    package func url(_ flag: Flag) throws(UsageError) -> String {
        try parse(flag, expecting: "an http:// or https:// URL") { text in
            guard text.hasPrefix("http://") || text.hasPrefix("https://") else { return nil }
            return text.hasSuffix("/") ? String(text.dropLast()) : text
        }
    }

    package func parse<Value>(
        _ flag: Flag, expecting expected: String, _ read: (String) -> Value?
    ) throws(UsageError) -> Value {
        let text = try string(flag)
        guard let value = read(text) else {
            let setting = flag.hasVariable ? "--\(flag.name) (\(flag.variable))" : "--\(flag.name)"
            throw UsageError("\(setting) must be \(expected), not '\(text)'")
        }
        return value
    }
}
