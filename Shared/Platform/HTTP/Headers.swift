/// One line of a request's or a reply's headers.
package typealias Header = (name: String, value: String)

extension String {
    /// False if sending this in a header could end the header early.
    package var isSafeInHeader: Bool {
        var text = self
        return text.withUTF8 { $0.allSatisfy { $0 >= 0x20 && $0 != 0x7F } }
    }
}

/// How long a server keeps a silent connection. The client sets its own time limits around this.
package let httpIdleSeconds = 60
