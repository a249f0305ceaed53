import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Reads a tenant a page at a time, in an order that depends only on names.
struct Exporter {
    private static let (entriesPerPage, bytesPerPage) = (500, 4 << 20)

    let connection: SQLConnection
    let catalog: Catalog
    let cipher: Cipher

    func page(at place: ExportPlace?) throws -> ExportReply {
        if let place, let zone = place.zone { return try records(from: zone, after: place.afterName) }
        let users = try users(after: place?.afterName ?? "")
        let last = users.count == Self.entriesPerPage ? users.last : nil
        return ExportReply(
            schema: place == nil ? catalog.schema : nil, users: users,
            next: ExportPlace(zone: last == nil ? ZoneID(name: "", owner: "") : nil, afterName: last?.name ?? ""))
    }

    private func users(after name: Text) throws -> [ArchivedUser] {
        try connection.users.page(after: name, limit: Self.entriesPerPage, tenant: catalog.id).map {
            try ArchivedUser($0, tenant: catalog.id, in: connection)
        }
    }

    private func records(from start: ZoneID, after name: Text) throws -> ExportReply {
        let zones = try connection.zones.page(from: start, limit: Self.entriesPerPage + 1, tenant: catalog.id)
        var (page, bytes) = (ExportReply(), 0)
        for (index, zone) in zones.enumerated() where page.next == nil {
            guard index < Self.entriesPerPage else {
                page.next = ExportPlace(zone: zone.id, afterName: "")
                break
            }
            try zone.requireSettled()
            let after: Text = zone.id == start ? name : ""
            if after.isEmpty, !zone.id.isDefault { page.entries.append(ZoneEntry(zone: zone.id)) }
            try connection.records.scan(zone.key, after: after) { stored in
                let record = try cipher.opened(stored)
                let wire = record.wire
                page.entries.append(ZoneEntry(zone: zone.id, record: wire, ignoresSchema: !fitsSchema(record)))
                bytes += wire.count
                guard page.entries.count >= Self.entriesPerPage || bytes >= Self.bytesPerPage else { return true }
                page.next = ExportPlace(zone: zone.id, afterName: record.name)
                return false
            }
        }
        return page
    }

    private func fitsSchema(_ record: Record) -> Bool {
        guard let type = catalog.type(named: record.type) else { return false }
        return record.fields.allSatisfy { field in
            let write = FieldWrite(name: field.name, value: field.value, isEncrypted: field.isEncrypted)
            return (try? type.field(field.name)?.accept(field.value, from: write)) == field.value
        }
    }
}

extension ArchivedUser {
    static func find(_ name: Text, tenant: Int64, in connection: SQLConnection) throws -> ArchivedUser? {
        try connection.users.find(name, tenant: tenant).map { try ArchivedUser($0, tenant: tenant, in: connection) }
    }

    fileprivate init(_ user: UserRow, tenant: Int64, in connection: SQLConnection) throws {
        self.init(
            name: user.name, alias: user.alias, email: user.email, givenName: user.givenName,
            familyName: user.familyName,
            passwordHash: user.passwordHash, isDiscoverable: user.isDiscoverable)
        roles = try connection.roles.held(by: user.name, tenant: tenant)
        subjects = try connection.identities.all(of: user.name, tenant: tenant)
        ban = try connection.bans.find(user.name, tenant: tenant)
    }
}
