import VirgaBasics
import VirgaDomain
import VirgaJSON
import VirgaWebProtocol
import VirgaWire

extension RecordWriter {
    /// The record names its zone. One that is gone has only that and its name.
    mutating func write(_ live: LiveRecord, saysDeleted: Bool = true, to json: inout JSONWriter) throws {
        guard let record = live.record else {
            let deleted: Bool? = saysDeleted ? true : nil
            return json.value(JSON(["recordName": live.name, "zoneID": live.zone, "deleted": deleted]))
        }
        zone = live.zone
        try write(record, namingZone: true, to: &json)
    }

    mutating func json(of records: [LiveRecord], saysDeleted: Bool = true) throws -> JSON {
        try .written { json in
            json.beginArray()
            for record in records { try write(record, saysDeleted: saysDeleted, to: &json) }
            json.endArray()
        }
    }
}
