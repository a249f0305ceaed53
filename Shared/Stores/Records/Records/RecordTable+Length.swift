import VirgaBasics
import VirgaSQL

extension RecordTable {
    /// The stored size of a record, which neither database needs to read it for, or 0.
    package func length(of name: Text, in zone: ZoneKey) throws -> Int {
        let select: SQL = "SELECT length(record) FROM records WHERE home = $1 AND zone = $2 AND name = $3"
        return Int(try connection.integer(select, zone.home, zone.id, name))
    }
}
