import VirgaBasics
import VirgaDomain
import VirgaJSON

/// Writes a record's values straight into a reply or a request, with no JSON tree between.
package struct ValueWriter {
    /// The zone of the record that holds them.
    package var zone: ZoneID
    package var writesNumbersAsStrings = false
    package var downloadURL: (Asset) -> String? = { _ in "" }

    package init(zone: ZoneID) { self.zone = zone }

    /// `{"value": …, "type": …}`.
    package func write(
        _ value: FieldValue, exactValue: FieldValue? = nil, isEncrypted: Bool = false, hasEncryptedTag: Bool = false,
        to json: inout JSONWriter
    ) {
        json.beginObject()
        json.key("value")
        write(bare: value, to: &json)
        json.key("type")
        if hasEncryptedTag {
            json.literal(value.isList ? #""ENCRYPTED_BYTES_LIST""# : #""ENCRYPTED_BYTES""#)
        } else {
            json.literal(Self.typeTag(of: value))
            if isEncrypted { json.literal(#""isEncrypted":true"#) }
        }
        if let exactValue {
            json.key("exactValue")
            write(bare: exactValue, to: &json)
        }
        json.endObject()
    }

    private func write(bare value: FieldValue, to json: inout JSONWriter) {
        switch value {
        case .string(let text): json.string(text.string)
        case .int64(let integer):
            if writesNumbersAsStrings { json.string(String(integer)) } else { json.integer(integer) }
        case .double(let double): if writesNumbersAsStrings { json.string(String(double)) } else { json.double(double) }
        case .timestamp(let milliseconds): json.integer(milliseconds)
        case .bytes(let bytes): json.string(Base64.encode(bytes))
        case .location(let location): location.write(to: &json)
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

extension Location {
    func write(to json: inout JSONWriter) {
        func write(_ key: StaticString, _ value: Double?) {
            guard let value else { return }
            json.key(key)
            json.double(value)
        }
        json.beginObject()
        write("latitude", latitude)
        write("longitude", longitude)
        write("horizontalAccuracy", horizontalAccuracy)
        write("verticalAccuracy", verticalAccuracy)
        write("altitude", altitude)
        write("speed", speed)
        write("course", course)
        if let timestamp {
            json.key("timestamp")
            json.integer(timestamp)
        }
        json.endObject()
    }
}

extension ZoneID {
    package func write(to json: inout JSONWriter) {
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
