import VirgaHTTP
import VirgaModel
import VirgaSystem

/// What every service executable has in common: flags, the listener, health, metrics and stopping.
@EventLoop
package final class ServiceHost {
    package let settings: Settings
    package let router = Router { error, _ in ConnectError.response(for: error) }
    /// Throws the reason why the service cannot take requests.
    package var checkReadiness: @EventLoop () async throws -> Void = {}
    /// Throws if the request may not see the metrics.
    package var guardMetrics: @EventLoop (HTTPRequest) throws -> Void = { _ in }
    /// Called before draining, to end long polls.
    package var willStop: @EventLoop () -> Void = {}
    package var connectionMemory = 64 << 10
    private var isStopping = false

    private init(settings: Settings) { self.settings = settings }

    /// Parses the command line, lets `configure` add the routes, and serves until a signal.
    package nonisolated static func run(
        _ service: ServiceName, summary: String, flags ownFlags: [Flag],
        configure: @escaping @EventLoop @Sendable (ServiceHost) async throws -> Void
    ) -> Never {
        let listen = Flag.listen(defaultPort: service.defaultPort)
        let flags = [listen, .data, .secrets] + ownFlags + [.supervisor]
        let arguments = Array(CommandLine.arguments.dropFirst())
        CurrentProcess.prepareToServe()
        Log.setService(service.executable)
        EventLoop.run {
            if arguments.contains("--help") || arguments.contains("-h") {
                Console.print("\(summary)\n\nUsage: \(service.executable) [flags]\n\n\(Flag.helpTable(flags))")
            } else if arguments.contains("--version") {
                Console.print("\(service.executable) \(CurrentProcess.version)")
            } else {
                do {
                    let host = ServiceHost(settings: try Settings(arguments: arguments, flags: flags))
                    try await host.serve(on: listen, configure: configure)
                } catch {
                    Console.printError("\(service.executable): \(error)")
                    return error is UsageError ? 2 : 1
                }
            }
            return 0
        }
    }

    /// Runs background work for as long as the service does. `step` returns how many milliseconds to rest, which
    /// `bell` can cut short. A failure is logged and the work is tried again.
    package func keepDoing(
        _ name: String, wokenBy bell: Bell = Bell(), _ step: @escaping @EventLoop @Sendable () async throws -> Int
    ) {
        EventLoop.start { [self] in
            var failures = 0
            while !isStopping {
                let rings = bell.rings
                do {
                    let rest = try await step()
                    failures = 0
                    await bell.wait(after: rings, milliseconds: rest)
                } catch {
                    // A peer's absence is logged by its client.
                    if failures == 0, (error as? VirgaError)?.code != .tryAgainLater {
                        Log.error("background work failed", ["work": name, "error": "\(error)"])
                    }
                    failures += 1
                    await EventLoop.sleep(milliseconds: min(failures * 10, 1000))
                }
            }
        }
    }

    private func serve(on listen: Flag, configure: @EventLoop (ServiceHost) async throws -> Void) async throws {
        if let operand = settings.operands.first { throw UsageError("unexpected argument '\(operand)'") }
        try CurrentProcess.follow(supervisorIn: settings)
        let address = try settings.parse(listen, expecting: "HOST:PORT", SocketAddress.init)
        try await configure(self)
        addOperationalRoutes()
        let server = try HTTPServer(listeningOn: address, router: router, connectionMemory: connectionMemory)
        if settings[.supervisor] == nil { Log.info("listening", ["address": server.address.description]) }

        let stop = Bell()
        try CurrentProcess.watchSignals { stop.ring() }
        while stop.rings == 0 { await stop.wait(after: 0, milliseconds: Int(Clock.day)) }
        isStopping = true
        willStop()
        await server.drain(milliseconds: 10_000)
    }

    private func addOperationalRoutes() {
        router.add("GET", "/healthz") { _ in HTTPResponse(text: "ok\n") }
        router.add("GET", "/readyz") { [self] _ in
            do { try await checkReadiness() } catch {
                return HTTPResponse(status: 503, text: "\(VirgaError(reporting: error).reason)\n")
            }
            return HTTPResponse(text: "ready\n")
        }
        router.add("GET", "/metrics") { [self] request in
            try guardMetrics(request)
            return HTTPResponse(text: router.metricsText)
        }
    }
}
