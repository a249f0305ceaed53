import VirgaBasics
import VirgaDomain
import VirgaHTTP
import VirgaHosting
import VirgaJSON
import VirgaSystem
import VirgaWebProtocol
import VirgaWire

extension AccountAPI {
    /// JSON Lines, streamed: the account, its subscriptions, its records, their history, and a last line that says it is whole.
    func addExportEndpoint() {
        gateway.add("GET", Self.prefix + "/export") { call in
            let user = try call.account()
            let first = try await records(AccountService.exportRecords, UserExportRequest(user: user), for: call)
            let account = try await records(AccountService.describeAccount, user, for: call)
            let opening =
                [JSON(["account": account.json(currentSession: call.principal.session)])]
                + (try await subscriptions(for: call))
            let reader = PublicReader(user: user.user, isExporting: true)
            let (pipe, downloads) = (
                BytePipe(), call.links.downloads(for: call.request, in: user.tenant, reader: reader)
            )
            EventLoop.start {
                do {
                    try await pipe.send(Self.lines(opening))
                    var page = first
                    while true {
                        let lines = try await LargeWork.run { [page] in
                            try Self.lines(of: page, user: user.user, downloads: downloads)
                        }
                        try await pipe.send(lines)
                        guard let next = page.next else { break }
                        // So that a slow reader costs one page of memory, and not two.
                        try await pipe.waitForRoom()
                        page = try await records(
                            AccountService.exportRecords, UserExportRequest(user: user, place: next), for: call)
                    }
                    try await sendHistory(for: call, to: pipe)
                    try await pipe.send(Self.lines([JSON(["isComplete": true])]))
                    pipe.close(.finished)
                } catch {
                    pipe.close(.broken)
                }
            }
            let headers = [
                ("Content-Type", "application/jsonl"), ("Cache-Control", "no-store"),
                ("Content-Disposition", #"attachment; filename="account.jsonl""#),
            ]
            return HTTPResponse(headers: headers, body: .stream(pipe, length: nil))
        }
    }

    private func sendHistory(for call: Call, to pipe: BytePipe) async throws {
        for scope in [Scope.private, .public] {
            var request = HistoryRequest(caller: call.caller, zone: .callersDefault)
            request.caller.scope = scope
            repeat {
                try await pipe.waitForRoom()
                let page = try await call.send(HistoryService.exportVersions, request, to: gateway.services.records)
                let lines = try page.versions.map { JSON(["database": scope.rawValue, "history": try call.json($0)]) }
                if !lines.isEmpty { try await pipe.send(Self.lines(lines)) }
                request.after = page.next
            } while request.after != nil
        }
    }

    private func subscriptions(for call: Call) async throws -> [JSON] {
        var lines: [JSON] = []
        for scope in Scope.allCases {
            var caller = call.caller
            caller.scope = scope
            let reply = try await call.send(
                SubscriptionService.lookup, LookupSubscriptionsRequest(caller: caller, wantsAll: true),
                to: gateway.services.subscriptions)
            lines += reply.results.map { JSON(["database": scope.rawValue, "subscription": $0.subscription?.json]) }
        }
        return lines
    }

    private nonisolated static func lines(
        of page: UserExportPage, user: Text, downloads: @escaping RecordWriter.DownloadURL
    ) throws
        -> Bytes
    {
        var writer = RecordWriter(user: user, writesExactValues: true, downloadURL: downloads)
        writer.zone = page.zone
        let database = page.zone.ownersScope
        return lines(try page.records.map { JSON(["database": database.rawValue, "record": try writer.json($0)]) })
    }

    private nonisolated static func lines(_ values: [JSON]) -> Bytes { values.flatMap { $0.bytes + [0x0A] } }
}
