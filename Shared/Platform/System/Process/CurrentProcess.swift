import CLinux
import Glibc

/// This process's environment, limits, signals and exit.
package enum CurrentProcess {
    package static let version = "1.0.0"

    package static var id: Int32 { getpid() }

    package static func variable(_ name: String) -> String? { getenv(name).map { String(cString: $0) } }

    package static func executableFolder() throws -> String {
        FileSystem.folder(of: try FileSystem.absolutePath("/proc/self/exe"))
    }

    package static func exit(_ status: Int32) -> Never {
        fflush(nil)
        // `exit` would run libraries' clean-up while worker threads may still be inside them.
        _exit(status)
    }

    /// Call before starting any thread, since threads inherit the signal mask.
    package static func prepareToServe() {
        var signals = handledSignals
        sigprocmask(SIG_BLOCK, &signals, nil)
        signal(SIGPIPE, SIG_IGN)
        // Stores and keys are for this user alone.
        umask(0o077)
        // By default malloc hands a reply's buffers back to the kernel, and faults them in again for the next.
        mallopt(M_MMAP_THRESHOLD, 2 << 20)
        mallopt(M_TRIM_THRESHOLD, 4 << 20)
        var files = rlimit()
        if getrlimit(__rlimit_resource_t(RLIMIT_NOFILE.rawValue), &files) == 0 {
            files.rlim_cur = files.rlim_max
            setrlimit(__rlimit_resource_t(RLIMIT_NOFILE.rawValue), &files)
        }
    }

    /// For a bad setting that shows only after the start, once another server can be reached.
    package static func stop(because error: UsageError) -> Never {
        Log.error("stopping", ["error": error.description])
        _exit(2)
    }

    /// How many threads should share work that only computes. Each of a store's readers has a cache of its own, so
    /// past a few cores, replicas are the way to use more.
    package static let parallelism = min(max(Int(virga_usable_cores()), 2), 6)

    package static var openFileLimit: Int { sysconf(Int32(_SC_OPEN_MAX)) }

    /// With `--supervisor`, has the kernel end this process when that parent dies, however it dies.
    package static func follow(supervisorIn settings: Settings) throws(UsageError) {
        guard settings[.supervisor] != nil else { return }
        let parent = try settings.parse(.supervisor, expecting: "a process ID") { Int32($0) }
        _ = virga_signal_on_parent_death(SIGKILL)
        // The parent may have died before the kernel was asked.
        guard getppid() == parent else { throw UsageError("--supervisor \(parent) is not the parent process") }
    }

    /// Calls `stop` for SIGTERM, SIGINT and SIGHUP, and `childEnded` for SIGCHLD.
    @EventLoop package static func watchSignals(
        stop: @escaping @EventLoop () -> Void, childEnded: @escaping @EventLoop () -> Void = {}
    ) throws {
        var signals = handledSignals
        let descriptor = signalfd(-1, &signals, Int32(SFD_NONBLOCK | SFD_CLOEXEC))
        guard descriptor >= 0 else { throw SystemError("watch for signals") }
        EventLoop.watch(descriptor, for: .readable) { _ in
            var signal = signalfd_siginfo()
            while read(descriptor, &signal, MemoryLayout<signalfd_siginfo>.size) > 0 {
                if signal.ssi_signo == SIGCHLD { childEnded() } else { stop() }
            }
        }
    }

    private static var handledSignals: sigset_t {
        var signals = sigset_t()
        sigemptyset(&signals)
        for signal in [SIGTERM, SIGINT, SIGCHLD] { sigaddset(&signals, signal) }
        // Under nohup, a hang-up stays ignored.
        var hangUp = sigaction()
        sigaction(SIGHUP, nil, &hangUp)
        if hangUp.__sigaction_handler.sa_handler == nil { sigaddset(&signals, SIGHUP) }
        return signals
    }
}
