import CPostgres

/// What one command gave back.
final class PostgresResult {
    /// The functions of Citus that report a broken connection to a worker as an internal error.
    private static let reportersOfLostWorkers = [
        "ReportResultError", "FinishRemoteTransactionPrepare", "MarkRemoteTransactionFailed",
        "CheckRemoteTransactionsHealth",
    ]

    private let handle: OpaquePointer

    init(_ handle: OpaquePointer) { self.handle = handle }
    deinit { PQclear(handle) }

    var isSuccess: Bool { [PGRES_COMMAND_OK, PGRES_TUPLES_OK].contains(PQresultStatus(handle)) }
    var rowCount: Int { Int(PQntuples(handle)) }
    var columnCount: Int32 { PQnfields(handle) }
    var changedRows: Int64 { Int64(String(cString: PQcmdTuples(handle))) ?? 0 }
    var bytes: Int { PQresultMemorySize(handle) }

    /// Whether it comes from an INSERT, UPDATE or DELETE that found a row.
    var showsChange: Bool {
        guard let tag = PQcmdStatus(handle), "IUD".utf8.contains(UInt8(truncatingIfNeeded: tag.pointee)) else {
            return false
        }
        return changedRows > 0
    }

    /// The first row of a script's result, which comes as text. NULL is empty.
    var texts: [String] {
        rowCount == 0 ? [] : (0..<PQnfields(handle)).map { String(cString: PQgetvalue(handle, 0, $0)) }
    }

    /// Returns false if `visit` did.
    func visitRows(_ visit: (SQLRow) throws -> Bool) throws -> Bool {
        defer { withExtendedLifetime(self) {} }
        for row in 0..<PQntuples(handle) where try !visit(SQLRow(source: .postgres(result: handle, row: row))) {
            return false
        }
        return true
    }

    /// The error's detail is left out, since it quotes values. One without a code comes from libpq itself.
    func error(in sql: String) -> SQLError {
        let code = field("C")
        let message = field("M") ?? String(cString: PQresultErrorMessage(handle))
        let hasLostWorker = code == "XX000" && field("R").map(Self.reportersOfLostWorkers.contains) == true
        return SQLError(
            kind: hasLostWorker ? .disconnected : code.map(Self.kind) ?? .disconnected,
            description: "PostgreSQL error \(code ?? "without a code"), \(message), in \(sql.quoted)")
    }

    private func field(_ code: Unicode.Scalar) -> String? {
        PQresultErrorField(handle, Int32(code.value)).map { String(cString: $0) }
    }

    private static func kind(of code: String) -> SQLError.Kind {
        switch (code, code.prefix(2)) {
        // Virga looks before it inserts, so a duplicate key means that another transaction inserted meanwhile.
        case ("40001", _), ("40P01", _), ("23505", _): .lostRace
        case ("53100", _): .diskFull
        case ("55P03", _), ("57014", _), (_, "53"): .busy
        // A server that has become a standby refuses writes, and a new connection may find the primary.
        case (_, "08"), (_, "57"), ("25P03", _), ("25006", _): .disconnected
        // The statement was prepared in another session, so a pooler has left session mode. A new connection finds out.
        case ("26000", _): .disconnected
        case (_, "58"): .inaccessible
        case ("XX001", _), ("XX002", _): .damaged
        default: .fault
        }
    }
}
