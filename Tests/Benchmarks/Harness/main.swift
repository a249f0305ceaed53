// Prints how long tests wait for VirgaTesting. Run it on a quiet machine: swift run harness-benchmark
import VirgaTesting

/// What `work` returns is released after the clock has stopped.
func measure(_ name: String, runs: Int, _ work: () async throws -> Any) async rethrows {
    var times: [Double] = []
    for _ in 0..<runs {
        let start = ContinuousClock.now
        let made = try await work()
        withExtendedLifetime(made) { times.append((.now - start) / .milliseconds(1)) }
    }
    times.sort()
    print(name + String(format: ": median %.1f ms, slowest %.1f ms of %d", times[runs / 2], times[runs - 1], runs))
}

try await measure("A cold suite", runs: 21) { try await TestServer.start() }
try await measure("A cold suite, a container and a user", runs: 21) { try await TestCloud(on: .start()) }

let server = try await TestServer.start()
try await measure("A further container", runs: 201) { try await TestCloud(users: [], on: server).signedOutContainer() }
try await measure("A further container and a user", runs: 201) { try await TestCloud(on: server) }
