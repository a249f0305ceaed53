import VirgaBasics
import VirgaDomain
import VirgaJSON

extension Text: JSONConvertible {
    package var json: JSON { .string(string) }
}

extension ZoneID: JSONConvertible {
    package var json: JSON { .written(write) }
}

extension FieldValue: JSONConvertible {
    /// With its type. A reference names a zone only if it has one of its own.
    package var json: JSON { .written { ValueWriter(zone: .callersDefault).write(self, to: &$0) } }
}

extension Asset {
    /// With its receipt, a value to save; with a URL, one that was read.
    ///
    /// Virga has no use for `wrappingKey` and `referenceChecksum`, but clients expect to be handed them.
    package func json(downloadURL: String? = nil) -> JSON {
        let checksum = Base64.encode(fileChecksum)
        return JSON([
            "fileChecksum": checksum, "size": size, "referenceChecksum": checksum,
            "wrappingKey": "AAAAAAAAAAAAAAAAAAAAAA==", "receipt": receipt, "downloadURL": downloadURL,
        ])
    }
}

extension VirgaError {
    /// The members that an error adds to its item, or to the reply as a whole.
    ///
    /// Clients written for Apple's servers decode strictly, so only a request that asks for details gets the rest.
    package func json(withDetails: Bool) -> JSON {
        let apples = JSON(["serverErrorCode": code.rawValue, "reason": reason, "retryAfter": retryAfter])
        return withDetails ? apples.merging(JSON(["errorKind": kindName, "problem": problem, "place": place])) : apples
    }
}

extension UserIdentity: JSONConvertible {
    package var json: JSON {
        let lookup = JSON([
            "emailAddress": email, "phoneNumber": phone, "userRecordName": email ?? phone == nil ? user : nil,
        ])
        let names = givenName ?? familyName == nil ? nil : JSON(["givenName": givenName, "familyName": familyName])
        return JSON(["userRecordName": user, "nameComponents": names, "lookupInfo": lookup])
    }
}

extension Participant: JSONConvertible {
    package var json: JSON {
        JSON([
            "participantId": id.isEmpty ? nil : id, "userIdentity": identity, "type": role.rawValue,
            "permission": permission.rawValue, "acceptanceStatus": status.rawValue,
        ])
    }
}

extension Record {
    /// The members that sharing adds to a record.
    package func sharingJSON(in zone: ZoneID, for user: Text?, withDetails: Bool) -> JSON {
        func pointer(to name: Text?) -> JSON? { name.map { JSON(["recordName": $0, "zoneID": zone]) } }
        let apples = JSON([
            "parent": pointer(to: parent), "share": pointer(to: sharing == nil ? share : name), "shortGUID": shortGUID,
            "forRecord": sharing?.root.map { JSON(["recordName": $0]) },
            "publicPermission": sharing?.publicPermission.rawValue,
            "participants": sharing?.participants(shownTo: user),
            "owner": sharing?.participants.first { $0.role == .owner },
            "currentUserParticipant": sharing?.participant(user),
        ])
        guard withDetails, let sharing else { return apples }
        return apples.merging(sharing.accessRequestsJSON(showingPeople: sharing.isManaged(by: user)))
            .merging(JSON(["offeredTo": sharing.offeredTo]))
    }
}

extension Query: JSONConvertible {
    package var json: JSON {
        let filters = condition.isConjunction ? condition.members : [condition.json]
        return JSON(["recordType": type, "filterBy": filters, "sortBy": sorts.isEmpty ? nil : sorts])
    }
}

extension Condition: JSONConvertible {
    fileprivate var members: [JSON] { filters.map(\.json) + groups.map(\.json) }

    package var json: JSON {
        let joined = isDisjunction ? JSON(["or": members]) : JSON(["and": members])
        return isNegated ? JSON(["not": isDisjunction ? [joined] : members]) : joined
    }
}

extension Filter: JSONConvertible {
    package var json: JSON {
        JSON([
            "fieldName": field == Self.allSearchableFields ? nil : field, "comparator": comparator.rawValue,
            "fieldValue": value,
            "distance": distance,
        ])
    }
}

extension SortKey: JSONConvertible {
    package var json: JSON {
        JSON(["fieldName": field, "ascending": !isDescending, "relativeLocation": origin.map(FieldValue.location)])
    }
}

extension Subscription: JSONConvertible {
    package var json: JSON {
        JSON([
            "subscriptionID": id, "subscriptionType": query == nil ? "zone" : "query", "query": query,
            "recordType": recordType,
            "firesOn": query.map { _ in firesOn.map(\.rawValue) }, "firesOnce": query.map { _ in firesOnce },
            "zoneID": zone,
            "zoneWide": zone == nil, "notificationInfo": notificationInfo,
        ])
    }
}

extension NotificationInfo: JSONConvertible {
    package var json: JSON {
        func some(_ texts: [Text]) -> [Text]? { texts.isEmpty ? nil : texts }
        return JSON([
            "alertBody": body.text, "alertLocalizationKey": body.localizationKey,
            "alertLocalizationArgs": some(body.localizationArgs),
            "title": title.text, "titleLocalizationKey": title.localizationKey,
            "titleLocalizationArgs": some(title.localizationArgs),
            "subtitle": subtitle.text, "subtitleLocalizationKey": subtitle.localizationKey,
            "subtitleLocalizationArgs": some(subtitle.localizationArgs),
            "alertActionLocalizationKey": actionLocalizationKey,
            "alertLaunchImage": launchImage, "soundName": soundName, "category": category,
            "collapseIDKey": collapseIDKey,
            "shouldBadge": shouldBadge, "shouldSendContentAvailable": shouldSendContentAvailable,
            "shouldSendMutableContent": shouldSendMutableContent ? true : nil,
            "additionalFields": some(additionalFields),
        ])
    }
}
