import VirgaJSON
import VirgaModel

/// Writes records and their values straight into a reply, with no JSON tree between: this is the gateway's hot path.
package struct RecordWriter {
    /// The zone that the records are in.
    package var zone: ZoneID
    /// `nil` for every field.
    package var desiredKeys: [String]?
    package var writesNumbersAsStrings = false
    /// For a share's `currentUserParticipant`.
    package var user: Text?
    package var downloadURL: (Asset) -> String

    package init(zone: ZoneID, user: Text? = nil, downloadURL: @escaping (Asset) -> String = { _ in "" }) {
        self.zone = zone
        self.user = user
        self.downloadURL = downloadURL
    }

    package func write(_ record: Record, namingZone: Bool, to json: inout JSONWriter) {
        json.beginObject()
        json.key("recordName")
        json.string(record.name.string)
        json.key("recordType")
        json.string(record.type)
        json.key("recordChangeTag")
        json.string(record.changeTag)
        json.key("fields")
        json.beginObject()
        for field in record.fields where desiredKeys?.contains(field.name) ?? true {
            json.key(escaping: field.name)
            write(field.value, isEncrypted: field.isEncrypted, to: &json)
        }
        json.endObject()
        json.literal(#""pluginFields":{}"#)
        json.key("created")
        write(record.created, to: &json)
        json.key("modified")
        write(record.modified, to: &json)
        json.literal(#""deleted":false"#)
        if namingZone {
            json.key("zoneID")
            zone.write(to: &json)
        }
        if record.parent != nil || record.shortGUID != nil { json.members(of: record.sharingJSON(in: zone, for: user)) }
        json.endObject()
    }

    /// `{"value": …, "type": …}`.
    package func write(_ value: FieldValue, isEncrypted: Bool = false, to json: inout JSONWriter) {
        json.beginObject()
        json.key("value")
        write(bare: value, to: &json)
        json.key("type")
        json.literal(Self.typeTag(of: value))
        if isEncrypted { json.literal(#""isEncrypted":true"#) }
        json.endObject()
    }

    package func write(bare value: FieldValue, to json: inout JSONWriter) {
        switch value {
        case .string(let text): json.string(text.string)
        case .int64(let integer):
            if writesNumbersAsStrings { json.string(String(integer)) } else { json.integer(integer) }
        case .double(let double): if writesNumbersAsStrings { json.string(String(double)) } else { json.double(double) }
        case .timestamp(let milliseconds): json.integer(milliseconds)
        case .bytes(let bytes): json.string(Base64.encode(bytes))
        case .location(let location): json.value(location.json)
        case .asset(let asset): json.value(asset.json(downloadURL: asset.receipt == nil ? downloadURL(asset) : nil))
        case .reference(let reference):
            json.beginObject()
            json.key("recordName")
            json.string(reference.name.string)
            json.key("action")
            json.string(reference.action.rawValue)
            if reference.zone != nil || zone != .callersDefault {
                json.key("zoneID")
                (reference.zone ?? zone).write(to: &json)
            }
            json.endObject()
        case .list(let list):
            json.beginArray()
            for element in list.elements { write(bare: element, to: &json) }
            json.endArray()
        }
    }

    /// Virga does not tell one user which of another's devices wrote a record, but decoders need the key.
    private func write(_ stamp: Stamp, to json: inout JSONWriter) {
        json.beginObject()
        json.key("timestamp")
        json.integer(stamp.timestamp)
        json.key("userRecordName")
        json.string(stamp.user.string)
        json.literal(#""deviceID":"2""#)
        json.endObject()
    }

    private static func typeTag(of value: FieldValue) -> StaticString {
        let isList = value.isList
        return switch value.kind {
        case .string: isList ? #""STRING_LIST""# : #""STRING""#
        case .int64: isList ? #""INT64_LIST""# : #""INT64""#
        case .double, .number: isList ? #""DOUBLE_LIST""# : #""DOUBLE""#
        case .timestamp: isList ? #""TIMESTAMP_LIST""# : #""TIMESTAMP""#
        case .bytes: isList ? #""BYTES_LIST""# : #""BYTES""#
        case .location: isList ? #""LOCATION_LIST""# : #""LOCATION""#
        case .reference: isList ? #""REFERENCE_LIST""# : #""REFERENCE""#
        case .asset: isList ? #""ASSETID_LIST""# : #""ASSETID""#
        case nil: #""UNKNOWN_LIST""#
        }
    }
}

extension ZoneID {
    func write(to json: inout JSONWriter) {
        json.beginObject()
        json.key("zoneName")
        json.string(name.string)
        if !owner.isEmpty {
            json.key("ownerRecordName")
            json.string(owner.string)
        }
        json.literal(isDefault ? #""zoneType":"DEFAULT_ZONE""# : #""zoneType":"REGULAR_CUSTOM_ZONE""#)
        json.endObject()
    }
}
