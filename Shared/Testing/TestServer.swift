import Foundation
import VirgaJSON
import VirgaKit

/// The harness could not do what a test asked of it.
public struct TestingError: Error, CustomStringConvertible {
    public let description: String

    package init(_ description: String) { self.description = description }
}

/// A running suite of Virga's services: one that the harness started, or one that was already there.
public final class TestServer: Sendable {
    public let url: URL
    package let adminToken: String
    #if os(Linux)
        package let process: SuiteProcess?
    #endif

    private static let sharedServer = Task {
        let variables = ProcessInfo.processInfo.environment
        guard let token = variables["VIRGA_ADMIN_TOKEN"], let url = variables["VIRGA_URL"].flatMap({ URL(string: $0) })
        else {
            return try await start()
        }
        return TestServer(url: url, adminToken: token)
    }

    /// The suite that tests share: the one at `VIRGA_URL` if `VIRGA_ADMIN_TOKEN` is set too, or else one that is started
    /// on first use and ends with this process.
    public static func shared() async throws -> TestServer { try await sharedServer.value }

    /// A suite that is already running. The containers that tests make stay on it.
    public init(url: URL, adminToken: String) {
        self.url = url
        self.adminToken = adminToken
        #if os(Linux)
            process = nil
        #endif
    }

    #if os(Linux)
        /// Starts a suite of its own, on a free port and in a temporary folder. `arguments` go to `virga serve`.
        public static func start(arguments: [String] = []) async throws -> TestServer {
            let process = try SuiteProcess(arguments: arguments)
            return try TestServer(process, url: try await process.waitUntilReady())
        }

        private init(_ process: SuiteProcess, url: URL) throws {
            self.process = process
            self.url = url
            adminToken = try process.adminToken()
        }

        /// Ends a suite that the harness started and removes its data. Dropping the last reference does the same.
        public func stop() { process?.stop() }
    #else
        public static func start(arguments: [String] = []) async throws -> TestServer {
            throw TestingError("Virga's services run on Linux. Set VIRGA_URL and VIRGA_ADMIN_TOKEN to a running suite")
        }

        public func stop() {}
    #endif

    @discardableResult
    func administer(_ method: String, _ path: String, body: Data) async throws -> JSON {
        var exchange = HTTPExchange(url.appendingPathComponent("virga/1/admin/" + path))
        exchange.method = method
        exchange.headers = ["Authorization": "Bearer \(adminToken)"]
        exchange.body = body
        do { return try await exchange.run().json() } catch { throw TestingError(error.localizedDescription) }
    }
}
