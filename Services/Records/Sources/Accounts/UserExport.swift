import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaRecordStore
import VirgaSystem
import VirgaWire

extension Accounts {
    /// An export reads every public record, so it is allowed only so often.
    static func exports(by user: Text) -> Attempts.Allowance { Attempts.Allowance(name: "export \(user)", limit: 5) }

    /// Goes through the zones, and then through the records that were created meanwhile. Without those, something that
    /// the app moved from one record to another during the export could be in neither.
    func export(_ request: UserExportRequest, cipher: Cipher) throws -> UserExportPage {
        let user = try self.user(request.user.user).name
        let zones = try [user, ZoneID.publicOwner].flatMap {
            try connection.zones.all(ownedBy: $0, tenant: catalog.id)
        }.sorted { $0.key.id < $1.key.id }
        for zone in zones { try zone.requireSettled() }
        let place =
            try request.place
            ?? UserExportPlace(
                zone: 0, afterName: "",
                newestRow: connection.records.newestID(inPublicAnd: Home(of: user, tenant: catalog.id)))
        let reader = Caller(tenant: catalog.tenant, scope: .public, user: user, device: nil, requestID: "")
        var draft = PageDraft(user: user, cipher: cipher, publicView: try DatabaseView(reader, in: connection))
        if place.afterRow == nil, let zone = zones.first(where: { $0.key.id >= place.zone }) {
            try fill(&draft, from: zone, at: place)
        } else {
            try fill(&draft, withNewRecordsIn: zones, at: place)
        }
        return draft.page
    }

    private func fill(_ draft: inout PageDraft, from zone: Zone, at place: UserExportPlace) throws {
        draft.page.zone = zone.id
        draft.page.next = UserExportPlace(zone: zone.key.id + 1, afterName: "", newestRow: place.newestRow)
        try connection.records.scan(
            zone.key, after: place.zone == zone.key.id ? place.afterName : "", upTo: place.newestRow
        ) { record in
            try draft.add(record, in: zone.id)
            guard draft.isFull else { return true }
            draft.page.next = UserExportPlace(zone: zone.key.id, afterName: record.name, newestRow: place.newestRow)
            return false
        }
    }

    private func fill(_ draft: inout PageDraft, withNewRecordsIn zones: [Zone], at place: UserExportPlace) throws {
        let zoneIDs = Dictionary(zones.map { ($0.key.id, $0.id) }) { first, _ in first }
        var next = place
        let home = Home(of: draft.user, tenant: catalog.id)
        try connection.records.scan(newerThan: place.afterRow ?? place.newestRow, inPublicAnd: home) {
            row, zone in
            let id = zoneIDs[zone]
            // A page has the records of one zone.
            guard !draft.isFull, draft.page.records.isEmpty || id ?? draft.page.zone == draft.page.zone else {
                draft.page.next = next
                return false
            }
            if let id { try draft.add(row.decoded(), in: id) } else { draft.rows += 1 }
            next.afterRow = row.id
            return true
        }
    }
}

/// A page of a user's export, as it is being filled.
private struct PageDraft {
    /// Finding a user's public records reads them all, so only that many are read at a time.
    private static let rowsPerPage = 5000

    let user: Text
    let cipher: Cipher
    let publicView: DatabaseView
    var page = UserExportPage(zone: .publicDefault)
    var rows = 0
    var bytes = 0

    var isFull: Bool { rows >= Self.rowsPerPage || bytes >= Limits.pageBytes }

    /// It counts the record, and keeps it if it is the user's, as far as the rules let them read it.
    mutating func add(_ record: Record, in zone: ZoneID) throws {
        rows += 1
        guard record.payer(in: zone) == user else { return }
        let sieve =
            try zone == .publicDefault ? publicView.access.sieve(for: publicView.catalog.type(named: record.type)) : nil
        guard let shown = sieve.map({ $0.sifted(record) }) ?? record else { return }
        let opened = try cipher.opened(shown).wire
        page.zone = zone
        page.records.append(opened)
        bytes += opened.count
    }
}
