import VirgaJSON

/// A push token and its courier URL.
///
/// A queue is in commit order. So to show that a change notified nobody, make one that does, and expect that first.
struct Device: Sendable {
    let server: Server
    let courierURL: String

    /// Waits for one notification.
    func next() async throws -> JSON {
        try await eventually("a notification arrives") {
            let reply = try await server.send("GET", courierURL)
            return reply.status == 200 && reply.body.isEmpty ? nil : try reply.success()
        }
    }

    /// The record names in the next `count` query notifications.
    func nextRecords(_ count: Int = 1) async throws -> [String] {
        var names: [String] = []
        while names.count < count { names.append(try await next().string(at: "ck/qry/rid")) }
        return names
    }
}

extension Client {
    func newDevice(clientID: String? = nil) async throws -> Device {
        let body = JSON(["apnsEnvironment": container.environment, "clientId": clientID]).text
        let reply = try await send(path: "/device/1/\(container.id)/\(container.environment)/tokens/create", body)
        return Device(server: server, courierURL: try reply.success().string(at: "webcourierURL"))
    }

    /// One operation of `subscriptions/modify`. Returns its result, which may be an error.
    @discardableResult func modifySubscription(_ kind: String, _ subscription: String) async throws -> JSON {
        try await call(
            "subscriptions/modify", #"{"operations":[{"operationType":"\#(kind)","subscription":\#(subscription)}]}"#
        )
        .at("subscriptions/0")
    }

    /// Creates a query subscription, which must succeed. `options` are further members of it.
    func subscribe(_ id: String, to query: String, _ options: String = #""firesOn":["create"]"#) async throws {
        let result = try await modifySubscription(
            "create", #"{"subscriptionID":"\#(id)","subscriptionType":"query","query":\#(query),\#(options)}"#)
        guard result["serverErrorCode"] == nil else { throw Failure("Refused: \(result)") }
    }

    func subscriptionIDs() async throws -> [String] {
        try await call("subscriptions/list").at("subscriptions").elements.map { try $0.string(at: "subscriptionID") }
            .sorted()
    }
}
