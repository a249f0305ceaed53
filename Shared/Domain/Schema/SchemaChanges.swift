import VirgaBasics

/// How an administrator's import or deployment changes a schema. Production's is always a part of development's.
extension Schema {
    /// Development's schema once this file has replaced it.
    ///
    /// An `isEdit` came from the console's editor, which cannot say which fields were learnt.
    package func imported(over development: Schema, production: Schema, isEdit: Bool) -> Schema {
        var schema = self
        schema.subscriptionShapes = development.subscriptionShapes
        if isEdit { schema.keepLearntFields(of: development) }
        // The built-in types stay when a file leaves them out, less their grants to roles that it leaves out too.
        let knownRoles = roles + Grant.builtInRoles
        for name in [RecordType.users.name, Share.recordType] where schema[type: name] == nil {
            var kept = development[type: name]
            kept?.grants.removeAll { !knownRoles.contains($0.role) }
            schema[type: name] = kept
        }
        schema[type: RecordType.users.name] = schema[type: RecordType.users.name]?.withFields(of: .users)
        schema.keepShareType(of: production)
        return schema
    }

    /// Production's schema once this one, development's, has been deployed.
    package func deployed(over production: Schema) -> Schema {
        var schema = self
        // Production cannot ask for an index later, so it builds the indexes that development put off.
        for type in types.indices {
            for field in types[type].fields.indices { schema.types[type].fields[field].isLearnt = false }
        }
        schema.keepShareType(of: production)
        return schema
    }

    /// Refuses a schema that passes a limit, or has no place for values stored under `kept`. `action` names the change.
    package func check(keeps kept: Schema, isStrict: Bool, action: String) throws(VirgaError) {
        let losses = SchemaComparison(from: kept, to: self).losses
        guard losses.isEmpty else {
            throw VirgaError(
                .badRequest,
                "This \(action) could lose production data, so nothing changed: \(losses.joined(separator: "; "))")
        }
        guard types.count <= Limits.recordTypes else {
            throw VirgaError(
                kind: .limitExceeded, "The limit is \(Limits.recordTypes) record types, with the built-in ones")
        }
        let limit = Limits.of(strict: isStrict).fieldsPerType
        for type in types {
            if isStrict, type.fields.contains(where: \.isUnique) { throw .refusedWhenStrict("unique fields") }
            if isStrict, let rule = type.rules.first {
                throw .refusedWhenStrict("rules, such as \(type.name)'s \(rule)")
            }
            for rule in type.rules {
                guard let problem = problem(with: rule, of: type) else { continue }
                throw VirgaError(.badRequest, "This \(action) would break \(type.name)'s rule \(rule): \(problem)")
            }
            guard type.fields.count > limit else { continue }
            throw VirgaError(kind: .limitExceeded, "\(type.name) is past the limit of \(limit) fields")
        }
    }

    /// Production may have gained the type from a share of its own, which development never saw.
    private mutating func keepShareType(of production: Schema) {
        guard production[type: Share.recordType] != nil else { return }
        self[type: Share.recordType] = (self[type: Share.recordType] ?? .share).withFields(of: .share)
    }

    /// So that an edit to one field does not build the indexes that the others have put off.
    private mutating func keepLearntFields(of old: Schema) {
        for type in types.indices {
            for (index, var field) in types[type].fields.enumerated() {
                field.isLearnt = true
                if old[type: types[type].name]?.field(field.name) == field { types[type].fields[index] = field }
            }
        }
    }
}

extension RecordType {
    /// This type with those of the indexes that are valid, new and within the limit.
    package func adding(indexes wanted: [IndexDefinition]) -> RecordType {
        var type = self
        for index in wanted where type.problem(with: index) == nil && !type.indexes.contains(index) {
            if type.extraIndexes.count < Limits.extraIndexesPerType { type.extraIndexes.append(index) }
        }
        return type
    }
}
