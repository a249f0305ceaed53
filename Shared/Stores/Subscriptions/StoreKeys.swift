import VirgaDomain
import VirgaSQL

// This store has no table of tenants, so a tenant or a lane is stored as "container/environment".

extension Tenant {
    var storeKey: String { "\(container)/\(environment.rawValue)" }
}

extension Lane {
    /// Without the channel, which has a column of its own.
    var storeKey: String { Tenant(container: container, environment: environment).storeKey }
}

extension SQLRow {
    func tenant(_ column: Int32) throws(VirgaError) -> Tenant {
        let parts = string(column).split(separator: "/").map(String.init)
        guard parts.count == 2, let environment = Environment(rawValue: parts[1]) else { throw .serverFault }
        return Tenant(container: parts[0], environment: environment)
    }

    /// Reads a channel from this column, and the rest of the lane from the next.
    func lane(_ column: Int32) throws(VirgaError) -> Lane {
        let rest = try tenant(column + 1)
        return Lane(channel: string(column), container: rest.container, environment: rest.environment)
    }
}

extension SQLConnection {
    /// The text that SQLite reads with `json_each`, or that PostgreSQL casts to `BIGINT[]`.
    func list(_ numbers: Set<Int64>) -> String {
        let joined = numbers.map(String.init).joined(separator: ",")
        return dialect == .sqlite ? "[\(joined)]" : "{\(joined)}"
    }
}
