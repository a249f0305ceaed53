/// One tenant's record types and roles.
package struct Schema: Sendable, Equatable {
    package var types: [RecordType]
    /// Custom roles.
    package var roles: [String]
    /// The query subscriptions that development has seen, which a strict production container asks for.
    package var subscriptionShapes: [String]

    package init(types: [RecordType], roles: [String] = [], subscriptionShapes: [String] = []) {
        self.types = types
        self.roles = roles
        self.subscriptionShapes = subscriptionShapes
    }

    /// The schema of a new container.
    package static let initial = Schema(types: [.users])

    package subscript(type name: String) -> RecordType? {
        get { types.first { $0.name == name } }
        set {
            types.removeAll { $0.name == name }
            if let newValue { types.append(newValue) }
        }
    }
}

/// The fields, grants, indexes and rules of one type of record.
package struct RecordType: Sendable, Equatable {
    package var name: String
    /// A system field is listed only if it has an index option.
    package var fields: [FieldDefinition]
    package var grants: [Grant]
    /// Indexes beyond those that the fields' options ask for.
    package var extraIndexes: [IndexDefinition]
    package var rules: [Rule]

    package init(
        name: String, fields: [FieldDefinition], grants: [Grant], extraIndexes: [IndexDefinition] = [],
        rules: [Rule] = []
    ) {
        self.name = name
        self.fields = fields
        self.grants = grants
        self.extraIndexes = extraIndexes
        self.rules = rules
    }

    /// Unlike CloudKit's, it hides its fields from those who are not signed in.
    package static let users = RecordType(
        name: "Users", fields: [FieldDefinition(name: "roles", kind: .int64, isList: true)],
        grants: [Grant(role: Grant.creator, canWrite: true), Grant(role: Grant.signedIn, canRead: true)])

    /// It joins an environment's schema with the first share.
    package static let share = RecordType(
        name: Share.recordType,
        fields: [
            FieldDefinition(name: "cloudkit.thumbnailImageData", kind: .bytes),
            FieldDefinition(name: "cloudkit.title", kind: .string),
            FieldDefinition(name: "cloudkit.type", kind: .string),
        ], grants: Grant.standard)

    /// A type as development first learns it.
    package static func learnt(_ name: String) -> RecordType {
        RecordType(name: name, fields: [], grants: Grant.standard)
    }

    /// This type, with those of a built-in type's fields that it lacks.
    package func withFields(of builtIn: RecordType) -> RecordType {
        var type = self
        type.fields += builtIn.fields.filter { field($0.name) == nil }
        return type
    }

    /// A declared field, or a system field, which every type has.
    package func field(_ name: String) -> FieldDefinition? {
        fields.first { $0.name == name }
            ?? SystemField(rawValue: name).map { FieldDefinition(name: name, kind: $0.kind) }
    }
}

/// A field as the schema declares it.
package struct FieldDefinition: Sendable, Equatable {
    package var name: String
    package var kind: ValueKind
    package var isList: Bool
    package var isEncrypted: Bool
    package var isQueryable: Bool
    package var isSortable: Bool
    package var isSearchable: Bool
    package var isUnique: Bool
    /// Learnt from a write. Its indexes then wait for the first query that needs them.
    package var isLearnt: Bool

    package init(
        name: String, kind: ValueKind, isList: Bool = false, isEncrypted: Bool = false, isQueryable: Bool = false,
        isSortable: Bool = false, isSearchable: Bool = false, isUnique: Bool = false, isLearnt: Bool = false
    ) {
        self.name = name
        self.kind = kind
        self.isList = isList
        self.isEncrypted = isEncrypted
        self.isQueryable = isQueryable
        self.isSortable = isSortable
        self.isSearchable = isSearchable
        self.isUnique = isUnique
        self.isLearnt = isLearnt
    }

    package var isIndexable: Bool { !isEncrypted && kind != .asset }
    package var hasIndexOption: Bool { isQueryable || isSortable || isSearchable }

    /// The type as errors name it, such as `ENCRYPTED_STRING` or `INT64_LIST`.
    package var typeName: String { (isEncrypted ? "ENCRYPTED_" : "") + kind.rawValue + (isList ? "_LIST" : "") }
}

/// One role's rights over a record type in the public database.
package struct Grant: Sendable, Equatable {
    package var role: String
    package var canRead: Bool
    package var canCreate: Bool
    package var canWrite: Bool

    package init(role: String, canRead: Bool = false, canCreate: Bool = false, canWrite: Bool = false) {
        self.role = role
        self.canRead = canRead
        self.canCreate = canCreate
        self.canWrite = canWrite
    }

    package static let world = "_world"
    package static let signedIn = "_icloud"
    package static let creator = "_creator"
    package static let builtInRoles = [world, signedIn, creator]

    package static let standard = [
        Grant(role: creator, canWrite: true), Grant(role: signedIn, canCreate: true), Grant(role: world, canRead: true),
    ]
}
