#if os(Linux)
    import Foundation
    import VirgaJSON
    import VirgaKit

    /// A `virga serve` that cannot outlive this process, however that ends.
    package final class SuiteProcess: Sendable {
        package let dataFolder: URL
        private let run: Run

        /// Unchecked because `Process` is only signalled once it has started.
        private final class Run: @unchecked Sendable {
            let process = Process()
            let folder: URL
            let ended = DispatchGroup()

            init(folder: URL) { self.folder = folder }

            func stop() {
                if process.isRunning { kill(process.processIdentifier, SIGTERM) }
                ended.wait()
                try? FileManager.default.removeItem(at: folder)
            }
        }

        private static let running: Locked<[ObjectIdentifier: Run]> = {
            atexit { for run in SuiteProcess.running.value.values { run.stop() } }
            return Locked([:])
        }()

        /// `VIRGA_BIN`, or else the folder that the tests were built in, or else the first in `PATH` that has it.
        package static func executable(_ name: String = "virga") throws -> URL {
            let variables = ProcessInfo.processInfo.environment
            let own = URL(fileURLWithPath: "/proc/self/exe").resolvingSymlinksInPath().deletingLastPathComponent().path
            let folders =
                variables["VIRGA_BIN"].map { [$0] } ?? [own]
                + (variables["PATH"] ?? "").split(separator: ":").map(String.init)
            guard let path = folders.map({ "\($0)/\(name)" }).first(where: FileManager.default.isExecutableFile) else {
                throw TestingError("\(name) was not found. Set VIRGA_BIN to the folder of Virga's executables")
            }
            return URL(fileURLWithPath: path)
        }

        init(arguments: [String]) throws {
            let folder = FileManager.default.temporaryDirectory.appendingPathComponent(
                "virga-test-\(UUID().uuidString)")
            let run = Run(folder: folder)
            self.run = run
            dataFolder = folder.appendingPathComponent("data")
            let info = ProcessInfo.processInfo
            run.process.executableURL = try Self.executable()
            run.process.arguments =
                ["serve", "--data", dataFolder.path, "--port", "0", "--supervisor", "\(info.processIdentifier)"]
                + arguments
            // A developer's own settings are not the test's.
            run.process.environment = info.environment.filter { !$0.key.hasPrefix("VIRGA_") }
            run.process.standardOutput = FileHandle.nullDevice
            try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
            Self.running.withLock { $0[ObjectIdentifier(run)] = run }

            // The kernel ends the child when the thread that started it ends, so that thread stays with it.
            let (started, failure) = (DispatchSemaphore(value: 0), Locked<(any Error)?>(nil))
            run.ended.enter()
            run.process.terminationHandler = { [ended = run.ended] _ in ended.leave() }
            Thread.detachNewThread {
                do { try run.process.run() } catch {
                    failure.value = error
                    run.ended.leave()
                }
                started.signal()
                run.ended.wait()
            }
            started.wait()
            if let failure = failure.value { throw failure }
        }

        deinit { stop() }

        func stop() { Self.running.withLock { $0.removeValue(forKey: ObjectIdentifier(run)) }?.stop() }

        /// Returns the gateway's URL.
        func waitUntilReady() async throws -> URL {
            let deadline = ContinuousClock.now + .seconds(60)
            while run.process.isRunning, ContinuousClock.now < deadline {
                let description = try? JSON(
                    parsing: Array(Data(contentsOf: dataFolder.appendingPathComponent("server.json"))))
                if let url = description?["url"]?.string.flatMap({ URL(string: $0) }) { return url }
                try await Task.sleep(for: .milliseconds(3))
            }
            throw TestingError("virga serve did not start; it has written the cause to standard error")
        }

        func adminToken() throws -> String {
            try String(contentsOf: dataFolder.appendingPathComponent("secrets/admin.key"), encoding: .utf8).filter {
                !$0.isWhitespace
            }
        }
    }
#endif
