import VirgaBasics
import VirgaDomain
import VirgaJSON

extension Notice {
    /// CloudKit cuts text that it takes from a record here.
    private static let textLimit = 100

    /// CloudKit's notification, as listeners and push services carry it. `uuid` stands for the notice's `id`.
    package func json(uuid: String, badge: Int64) -> JSON {
        let details = JSON([
            "sid": subscription.id, "rid": change?.record.name,
            "fo": change.flatMap { ChangeKind.allCases.firstIndex(of: $0.kind) }.map { $0 + 1 },
            "zid": write.zone.name, "zoid": write.zone.owner,
            "dbs": scope == .private ? 1 : scope == .public ? 2 : 3, "af": additionalFields,
        ])
        let detailsKey = subscription.query != nil ? "qry" : subscription.zone == nil ? "met" : "fet"
        let ck = JSON([
            "ce": tenant.environment == .development ? 2 : 1, "cid": tenant.container, "nid": uuid, "ckuserid": user,
            detailsKey: details,
        ])
        return JSON(["aps": subscription.notificationInfo.map { aps($0, badge: badge) }, "ck": ck])
    }

    private func aps(_ info: NotificationInfo, badge: Int64) -> JSON {
        JSON([
            "alert": alert(info), "sound": info.soundName, "category": info.category,
            "badge": info.shouldBadge ? badge : nil,
            "content-available": info.shouldSendContentAvailable ? 1 : nil,
            "mutable-content": info.shouldSendMutableContent ? 1 : nil,
        ])
    }

    /// A plain string when there is nothing but a body.
    private func alert(_ info: NotificationInfo) -> JSON? {
        func members(_ alert: AlertText, _ key: String, prefix: String) -> JSON {
            guard let localizationKey = alert.localizationKey else { return JSON([key: alert.text]) }
            let arguments = alert.localizationArgs.map { argument(value(of: $0)) }
            return JSON([prefix + "loc-key": localizationKey, prefix + "loc-args": arguments.isEmpty ? nil : arguments])
        }
        let alert = members(info.body, "body", prefix: "").merging(members(info.title, "title", prefix: "title-"))
            .merging(members(info.subtitle, "subtitle", prefix: "subtitle-"))
            .merging(JSON(["action-loc-key": info.actionLocalizationKey, "launch-image": info.launchImage]))
        return alert == .object([]) ? nil : alert == JSON(["body": info.body.text]) ? info.body.text?.json : alert
    }

    private var additionalFields: JSON? {
        guard change?.kind != .delete, let names = subscription.notificationInfo?.additionalFields else { return nil }
        let fields = names.compactMap { name in value(of: name).map { JSON.Member(name.string, $0) } }
        return fields.isEmpty ? nil : .object(fields)
    }

    private func argument(_ value: JSON?) -> String { value.map { $0.string ?? $0.text } ?? "" }

    /// Only a query subscription carries a record's values, and never lists, bytes, assets or encrypted ones.
    private func value(of field: Text) -> JSON? {
        switch change?.record[field: field.string] {
        case .string(let text): .string(String(text.string.unicodeScalars.prefix(Self.textLimit)))
        case .int64(let integer), .timestamp(let integer): .integer(integer)
        case .double(let double): .double(double)
        case .location(let location): .written(location.write)
        case .reference(let reference): reference.name.json
        case .bytes, .asset, .list, nil: nil
        }
    }
}
