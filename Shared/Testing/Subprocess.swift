#if os(Linux)
    import Foundation
    import VirgaKit

    /// A child in a process group of its own, with lines going in and coming out.
    ///
    /// Foundation's `Process` misses a child's end when another thread's child inherits its descriptors.
    package final class Subprocess: Sendable {
        /// It finishes when the child closes its standard output.
        package let output: AsyncStream<String>
        private let id: pid_t
        private let input: Int32
        private let status = Locked<Int32?>(nil)
        private let ended = DispatchGroup()

        /// The child gets `variables`, and none of this process's `VIRGA_` ones: those are the developer's own.
        package init(_ command: [String], variables: [String: String] = [:], capturingErrors: Bool = false) throws {
            let inherited = ProcessInfo.processInfo.environment.filter { !$0.key.hasPrefix("VIRGA_") }
            let (input, childInput) = try Self.channel()
            defer { close(childInput) }
            var pipe: (ours: Int32, childs: Int32) = (-1, -1)
            defer { close(pipe.childs) }
            do {
                pipe = try Self.channel()
                id = try Self.spawn(
                    command, variables: inherited.merging(variables) { $1 },
                    descriptors: [childInput, pipe.childs, capturingErrors ? pipe.childs : STDERR_FILENO])
            } catch {
                for descriptor in [input, pipe.ours] { close(descriptor) }
                throw error
            }
            self.input = input
            let (output, sink) = AsyncStream.makeStream(of: String.self)
            self.output = output
            ended.enter()
            Thread.detachNewThread { [id, status, ended, source = pipe.ours] in
                Self.readLines(from: source, into: sink)
                Self.reap(id, into: status)
                ended.leave()
            }
        }

        deinit { close(input) }

        /// The child then sees the end of its input, as it does when this process dies.
        package func closeInput(after line: String? = nil) {
            if let text = line.map({ $0 + "\n" }) { _ = send(input, text, text.utf8.count, Int32(MSG_NOSIGNAL)) }
            shutdown(input, Int32(SHUT_WR))
        }

        package func kill() { status.withLock { if $0 == nil { _ = Glibc.kill(-id, SIGKILL) } } }

        package func blockUntilEnded() { ended.wait() }

        /// The exit status, or 128 plus the signal.
        @discardableResult package func ending() async -> Int32? {
            await withCheckedContinuation { continuation in ended.notify(queue: .global()) { continuation.resume() } }
            return status.value
        }

        /// A child that kept a test's long poll open would hide its hanging up, and swallow its next notification.
        package static func closeOtherDescriptors(in actions: inout posix_spawn_file_actions_t) {
            // Swift's Glibc module leaves this GNU extension out.
            typealias AddCloseFrom = @convention(c) (UnsafeMutablePointer<posix_spawn_file_actions_t>, Int32) -> Int32
            guard let symbol = dlsym(nil, "posix_spawn_file_actions_addclosefrom_np") else { return }
            _ = unsafeBitCast(symbol, to: AddCloseFrom.self)(&actions, STDERR_FILENO + 1)
        }

        /// Sockets, because a write to a pipe that nobody reads would raise SIGPIPE.
        private static func channel() throws -> (Int32, Int32) {
            var pair: [Int32] = [-1, -1]
            guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &pair) == 0 else {
                throw TestingError("Cannot make a socket: \(String(cString: strerror(errno)))")
            }
            return (pair[0], pair[1])
        }

        private static func spawn(_ command: [String], variables: [String: String], descriptors: [Int32]) throws
            -> pid_t
        {
            var actions = posix_spawn_file_actions_t()
            posix_spawn_file_actions_init(&actions)
            defer { posix_spawn_file_actions_destroy(&actions) }
            for (target, source) in descriptors.enumerated() {
                posix_spawn_file_actions_adddup2(&actions, source, Int32(target))
            }
            closeOtherDescriptors(in: &actions)

            var attributes = posix_spawnattr_t()
            posix_spawnattr_init(&attributes)
            defer { posix_spawnattr_destroy(&attributes) }
            posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK))

            let arguments = command.map { strdup($0) }
            let environment = variables.map { strdup("\($0)=\($1)") }
            defer { for string in arguments + environment { free(string) } }
            var id: pid_t = 0
            let result = posix_spawn(&id, command[0], &actions, &attributes, arguments + [nil], environment + [nil])
            guard result == 0 else {
                throw TestingError("Cannot start \(command[0]): \(String(cString: strerror(result)))")
            }
            return id
        }

        private static func readLines(from source: Int32, into sink: AsyncStream<String>.Continuation) {
            var buffer = [UInt8](repeating: 0, count: 4096)
            var line: [UInt8] = []
            while case let count = read(source, &buffer, 4096), count > 0 || (count < 0 && errno == EINTR) {
                for byte in buffer.prefix(max(0, count)) {
                    if byte == UInt8(ascii: "\n") {
                        sink.yield(String(decoding: line, as: UTF8.self))
                        line = []
                    } else {
                        line.append(byte)
                    }
                }
            }
            if !line.isEmpty { sink.yield(String(decoding: line, as: UTF8.self)) }
            sink.finish()
            close(source)
        }

        /// The ID is given up under the lock, so `kill` never signals a stranger.
        private static func reap(_ id: pid_t, into status: Locked<Int32?>) {
            var info = siginfo_t()
            while waitid(P_PID, id_t(id), &info, WEXITED | WNOWAIT) < 0, errno == EINTR {}
            status.withLock {
                var raw: Int32 = 0
                waitpid(id, &raw, 0)
                $0 = raw & 0x7F == 0 ? raw >> 8 & 0xFF : 128 + raw & 0x7F
            }
        }
    }
#endif
