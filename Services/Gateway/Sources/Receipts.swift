import VirgaBasics
import VirgaDomain
import VirgaHosting
import VirgaWire

extension Services {
    /// The records' fields, with an expired receipt in place of each whose upload the asset store has lost. Only the assets
    /// service can tell, and a record must not gain a file that is not there.
    func confirmingReceipts(in records: [[FieldWrite]], of tenant: Tenant, requestID: String) async throws
        -> [[FieldWrite]]
    {
        var sent: [Asset] = []
        for fields in records {
            for field in fields where field.holdsAssets {
                for case .asset(let asset) in field.value?.scalars ?? [] { sent.append(asset) }
            }
        }
        guard !sent.isEmpty else { return records }
        let list = AssetList(tenant: tenant, assets: sent)
        var confirmed = try await assets.call(AssetService.confirmReceipts, list, requestID: requestID).assets[...]
        return records.map { fields in
            fields.map { field in
                guard field.holdsAssets else { return field }
                var field = field
                field.value = field.value?.mapScalars { value in
                    guard case .asset = value, let asset = confirmed.popFirst() else { return value }
                    return .asset(asset)
                }
                return field
            }
        }
    }
}

extension FieldWrite {
    var holdsAssets: Bool { value?.kind == .asset }
}
