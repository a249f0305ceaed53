import VirgaBasics
import VirgaSQL

/// Lists records a page at a time without reading them, for work that must know what each will cost.
extension RecordTable {
    package struct Outline {
        package let id: Int64
        package let name: Text
        package let type: String
        package let share: Text?
        /// Of its encoding.
        package let size: Int

        fileprivate init(_ row: SQLRow) {
            (id, name, type, share) = (row.integer(0), row.text(1), row.string(2), row.optionalText(3))
            size = Int(row.integer(4))
        }
    }

    /// Oldest first.
    package func outlines(under share: Text, after id: Int64, limit: Int, in zone: ZoneKey) throws -> [Outline] {
        try connection.all(
            """
            SELECT id, name, type, share, CAST(length(record) AS BIGINT) FROM records
            WHERE home = $1 AND zone = $2 AND share = $3 AND id > $4 ORDER BY id LIMIT $5
            """, zone.home, zone.id, share, id, limit, read: Outline.init)
    }

    /// By name.
    package func outlines(in zone: ZoneKey, after name: Text, limit: Int) throws -> [Outline] {
        try connection.all(
            """
            SELECT id, name, type, share, CAST(length(record) AS BIGINT) FROM records
            WHERE home = $1 AND zone = $2 AND name > $3 ORDER BY name LIMIT $4
            """, zone.home, zone.id, name, limit, read: Outline.init)
    }
}
