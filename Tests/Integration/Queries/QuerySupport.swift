import VirgaJSON

/// Pieces of query text.
enum QueryText {
    static func of(_ type: String, _ filters: String..., sortBy sorts: String...) -> String {
        #"{"recordType":"\#(type)","filterBy":[\#(filters.joined(separator: ","))],"sortBy":[\#(sorts.joined(separator: ","))]}"#
    }

    static func sort(_ field: String, ascending: Bool = true) -> String {
        #"{"fieldName":"\#(field)","ascending":\#(ascending)}"#
    }

    static func place(_ latitude: Double, _ longitude: Double) -> String {
        #"{"latitude":\#(latitude),"longitude":\#(longitude)}"#
    }

    static func near(_ place: String, metres: Double) -> String {
        #"{"fieldName":"place","comparator":"NEAR","fieldValue":{"value":\#(place)},"distance":\#(metres)}"#
    }

    static func distance(from place: String, ascending: Bool = true) -> String {
        #"{"fieldName":"place","ascending":\#(ascending),"relativeLocation":{"value":\#(place)}}"#
    }
}

extension Client {
    /// The reply to a query that may be refused.
    func attempt(query: String, _ options: String = "") async throws -> Reply {
        try await send("records/query", body(#""query":\#(query)"#, options))
    }

    func aggregate(_ query: String, _ options: String = "") async throws -> Reply {
        try await send("records/aggregate", body(#""query":\#(query)"#, options), under: "/virga/1/database")
    }
}
