import VirgaBasics
import VirgaDomain
import VirgaJSON
import VirgaWebProtocol
import VirgaWire

/// Writes records straight from their stored bytes into a reply. This is the gateway's hot path.
struct RecordWriter {
    typealias DownloadURL = @Sendable (Asset, _ record: Text, ZoneID) -> String

    /// `nil` for every field.
    var desiredKeys: [String]?
    /// For a read-only administrator, who could otherwise join a share by its link, and write.
    var hidesShareLinks = false
    private(set) var values: ValueWriter
    /// For a share's `currentUserParticipant`.
    private let user: Text?
    /// Whether a share has its access requests, which Apple's replies lack.
    private let showsAccessRequests: Bool
    private let writesExactValues: Bool
    /// Spelt once for all the records.
    private var zoneJSON = Bytes()
    private let downloadURL: DownloadURL

    /// Set `zone` before writing.
    init(
        user: Text?, showsAccessRequests: Bool = false, writesExactValues: Bool = false,
        downloadURL: @escaping DownloadURL
    ) {
        self.showsAccessRequests = showsAccessRequests
        self.user = user
        self.writesExactValues = writesExactValues
        self.downloadURL = downloadURL
        values = ValueWriter(zone: .callersDefault)
    }

    /// The zone that the records are in.
    var zone: ZoneID {
        get { values.zone }
        set {
            guard newValue != values.zone || zoneJSON.isEmpty else { return }
            (values.zone, zoneJSON) = (newValue, JSONWriter.bytes(of: newValue.write))
        }
    }

    /// This writer, with whichever options `json` sets.
    func following(_ json: JSON) throws -> RecordWriter {
        var writer = self
        writer.desiredKeys = try json.optional("desiredKeys", Read.desiredKeys) ?? desiredKeys
        // `changes/zone` spells it without the s.
        let asStrings = try json.optional("numbersAsStrings", Read.bool) ?? json.optional("numberAsStrings", Read.bool)
        writer.values.writesNumbersAsStrings = asStrings ?? values.writesNumbersAsStrings
        return writer
    }

    func write(_ result: RecordResult, withDetails: Bool, namingZone: Bool = false, to json: inout JSONWriter) throws {
        if let record = result.record, result.error == nil {
            return try write(record, namingZone: namingZone, to: &json)
        }
        var item = JSON(["recordName": result.name]).merging(
            result.error?.json(withDetails: withDetails) ?? JSON(["deleted": true]))
        if withDetails {
            var whole = self
            whole.desiredKeys = nil
            item = item.merging(
                JSON(["recordType": result.deletedType, "serverRecord": try result.record.map(whole.json)]))
        }
        json.value(item)
    }

    /// For a record that goes inside a larger value.
    func json(_ record: Bytes) throws -> JSON { try .written { try write(record, namingZone: true, to: &$0) } }

    func write(_ bytes: Bytes, namingZone: Bool, to json: inout JSONWriter) throws {
        try RecordView.read(bytes) { try write($0, namingZone: namingZone, to: &json) }
    }

    func write(_ record: RecordView, namingZone: Bool, to json: inout JSONWriter) throws {
        json.beginObject()
        json.key("recordName")
        json.string(utf8: record.name)
        json.key("recordType")
        json.string(utf8: record.type)
        json.key("recordChangeTag")
        json.string(utf8: record.changeTag)
        json.key("fields")
        json.beginObject()
        try record.forEachField { try write($0, of: record, to: &json) }
        json.endObject()
        json.literal(#""pluginFields":{}"#)
        json.key("created")
        write(record.created, to: &json)
        json.key("modified")
        write(record.modified, to: &json)
        json.literal(#""deleted":false"#)
        if namingZone {
            json.key("zoneID")
            json.encoded(zoneJSON)
        }
        if record.involvesSharing {
            var shown = try record.copied()
            if hidesShareLinks { shown.shortGUID = nil }
            json.members(of: shown.sharingJSON(in: zone, for: user, withDetails: showsAccessRequests))
        }
        json.endObject()
    }

    private func write(_ field: RecordView.FieldView, of record: RecordView, to json: inout JSONWriter) throws {
        let name = field.name
        guard desiredKeys?.contains(where: { $0.utf8.elementsEqual(name) }) ?? true else { return }
        json.key(utf8: name)
        guard let string = field.string, !field.isEncrypted else {
            let (value, exactValue) = (try field.value(), writesExactValues ? try field.exactValue() : nil)
            return (value.kind == .asset ? valuesWithDownloads(of: record) : values).write(
                value, exactValue: exactValue, isEncrypted: field.isEncrypted, hasEncryptedTag: field.hasEncryptedTag,
                to: &json)
        }
        json.beginObject()
        json.key("value")
        json.string(utf8: string)
        json.literal(#""type":"STRING""#)
        json.endObject()
    }

    private func valuesWithDownloads(of record: RecordView) -> ValueWriter {
        var values = values
        let name = Text(String(decoding: record.name, as: UTF8.self))
        values.downloadURL = { [downloadURL, zone] in downloadURL($0, name, zone) }
        return values
    }

    /// Virga does not tell one user which of another's devices wrote a record, but decoders need the key.
    private func write(_ stamp: (timestamp: Int64, user: RecordView.UTF8), to json: inout JSONWriter) {
        json.beginObject()
        json.key("timestamp")
        json.integer(stamp.timestamp)
        json.key("userRecordName")
        json.string(utf8: stamp.user)
        json.literal(#""deviceID":"2""#)
        json.endObject()
    }
}

extension Read {
    static func desiredKeys(_ json: JSON) throws -> [String] { try json.list(limit: Limits.lenient.batchSize, string) }
}
