/// Where an installation keeps what. `docs/architecture.md` describes each file.
package struct DataFolder: Sendable {
    package static let defaultPath = "virga-data"

    package let path: String

    package init(_ path: String) { self.path = path }

    package var recordStore: String { "\(path)/records/records.sqlite" }
    package var subscriptionStore: String { "\(path)/subscriptions/subscriptions.sqlite" }
    package var assetStore: String { "\(path)/assets/assets.sqlite" }
    package var blobs: String { "\(path)/assets/blobs" }
    package var partialUploads: String { "\(path)/assets/uploads" }
    package var secrets: String { "\(path)/secrets" }
    /// Held by `virga serve`.
    package var lock: String { "\(path)/serve.lock" }
    /// The running suite's addresses and process IDs.
    package var runningServer: String { "\(path)/server.json" }

    package var holdsData: Bool { [recordStore, subscriptionStore, assetStore].contains(where: FileSystem.exists) }
}
