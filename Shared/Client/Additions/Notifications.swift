import Foundation
import VirgaJSON

extension CKContainer {
    /// The current user's notifications, from the moment this returns.
    ///
    /// As in CloudKit, a device is not told of the changes that it made itself.
    public func notifications() async throws -> VirgaNotifications { try await VirgaNotifications(connection()) }
}

/// Notifications in order. They wait at the server until they are asked for, so a slow reader or a restart of the
/// server loses none. It reconnects by itself, ends when its task is cancelled, and throws only what waiting cannot mend.
public struct VirgaNotifications: AsyncSequence, Sendable {
    public struct AsyncIterator: AsyncIteratorProtocol {
        fileprivate let source: VirgaNotifications

        public mutating func next() async throws -> CKNotification? { try await source.next() }
    }

    private let connection: Connection
    private let courier: Locked<URL>

    fileprivate init(_ connection: Connection) async throws {
        self.connection = connection
        courier = Locked(try await Self.newCourier(connection))
    }

    public func makeAsyncIterator() -> AsyncIterator { AsyncIterator(source: self) }

    private func next() async throws -> CKNotification? {
        var failures = 0
        while !Task.isCancelled {
            do {
                if let notification = try await poll() { return notification }
                failures = 0
            } catch let error as CKError {
                let mayPass = [.networkUnavailable, .networkFailure, .internalError, .operationCancelled].contains(
                    error.code)
                guard mayPass || error.retryAfterSeconds != nil else { throw error }
                try? await Connection.pause(after: error, failures: failures)
                failures += 1
            }
        }
        return nil
    }

    private func poll() async throws -> CKNotification? {
        let answer = try await HTTPExchange(courier.value).run()
        guard answer.status != 404 else {
            // The server has forgotten this device.
            try await Connection.pause(after: CKError(.unknownItem), failures: 0)
            courier.value = try await Self.newCourier(connection)
            return nil
        }
        return answer.status == 200 && answer.body.isEmpty ? nil : CKNotification.make(try answer.json())
    }

    private static func newCourier(_ connection: Connection) async throws -> URL {
        let reply = try await connection.call(
            "tokens/create", JSON(["clientId": connection.installation]), root: "device/1")
        guard let url = reply["webcourierURL"]?.string.flatMap({ URL(string: $0) }) else {
            throw CKError(.internalError, "The server gave no courier URL")
        }
        return url
    }
}
