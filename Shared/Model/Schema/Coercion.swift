extension FieldValue {
    /// The scalar read as `kind`, or `nil` if that would change its meaning.
    ///
    /// JSON cannot tell a timestamp from a number or bytes from a string, so for an untagged value the schema decides.
    package func converted(to kind: ValueKind, isTagged: Bool) -> FieldValue? {
        switch (self, kind) {
        case (.list, _): nil
        case (.int64, .number), (.double, .number): self
        case (.int64(let integer), .double): .double(Double(integer))
        case (.double(let double), .int64): Self.safeInteger(double).map(FieldValue.int64)
        case (.int64(let integer), .timestamp) where !isTagged: .timestamp(integer)
        case (.double(let double), .timestamp) where !isTagged: Self.safeInteger(double).map(FieldValue.timestamp)
        case (.string(let text), .bytes) where !isTagged: Base64.decode(text.string).map(FieldValue.bytes)
        default: self.kind == kind ? self : nil
        }
    }

    /// The whole number that a double stands for. Past 2⁵³ it may be a rounded one, so it is refused.
    package static func safeInteger(_ double: Double) -> Int64? {
        abs(double) < 9_007_199_254_740_992 ? Int64(exactly: double) : nil
    }
}

extension FieldDefinition {
    /// The field that development adds for a first write, with every index that suits it.
    /// An untagged empty list teaches nothing.
    package init?(learning write: FieldWrite) {
        guard let value = write.value, let kind = value.kind else { return nil }
        self.init(
            name: write.name, kind: kind.isNumeric && !write.isTagged ? .number : kind, isList: value.isList,
            isEncrypted: write.isEncrypted, isLearnt: true)
        guard isIndexable else { return }
        isQueryable = true
        isSortable = !isList && kind != .reference
        isSearchable = kind == .string
    }

    /// The value to store in this field.
    package func accept(_ value: FieldValue, from write: FieldWrite) throws(VirgaError) -> FieldValue {
        var mismatch: VirgaError {
            VirgaError(.badRequest, "Invalid value, expected type \(typeName). (in field '\(name)')")
        }
        guard value.isList == isList, write.isEncrypted == isEncrypted else { throw mismatch }
        guard case .list(let list) = value else {
            guard let converted = value.converted(to: kind, isTagged: write.isTagged) else { throw mismatch }
            return converted
        }
        let elementKind = kind == .number ? (list.kind == .double ? .double : .int64) : kind
        let elements = list.elements.compactMap { $0.converted(to: elementKind, isTagged: write.isTagged) }
        guard elements.count == list.elements.count else { throw mismatch }
        return .list(ValueList(kind: elementKind, elements: elements))
    }
}
