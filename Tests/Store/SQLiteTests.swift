import CSQLite
import Foundation
import Synchronization
import Testing

@testable import VirgaSQL

@Suite(.serialized) struct SQLiteTests {
    /// Called by SQLite just after a checkpoint has read the log's header. The tests here take turns with it.
    nonisolated(unsafe) private static var whenCheckpointBegins: () -> Void = {}

    private func newWriter(at path: String) throws -> SQLiteDriver {
        let writer = try SQLiteDriver(path: path, isReadOnly: false)
        try writer.runScript(
            """
            PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE jars (contents BLOB); CREATE TABLE lids (contents BLOB)
            """)
        writer.countLogPages()
        return writer
    }

    @Test func nothingIsWrittenOnceSQLiteHasRolledTheTransactionBack() throws {
        try withTemporaryFolder { folder throws in
            let writer = try newWriter(at: folder + "/store.sqlite")
            try writer.runScript("PRAGMA max_page_count = 10")
            try writer.begin()
            try writer.connection.run("INSERT INTO jars VALUES (1)")
            let full = #expect(throws: SQLError.self) {
                try writer.connection.run("INSERT INTO jars VALUES (zeroblob(100000))")
            }
            try #require(full?.kind == .diskFull && !writer.isInTransaction)

            #expect(throws: SQLError.self) { try writer.connection.run("INSERT INTO jars VALUES (2)") }
            #expect(throws: SQLError.self) { try writer.commit() }
            #expect(try writer.connection.integer("SELECT count(*) FROM jars") == 0)
        }
    }

    @Test func aStatementIsCompiledOnceWhateverItsValues() throws {
        try withTemporaryFolder { folder throws in
            let writer = try newWriter(at: folder + "/store.sqlite")
            try writer.runScript("CREATE INDEX empty_jars ON jars (contents) WHERE contents = 0")

            for contents in 0..<3 { try writer.connection.run("DELETE FROM jars WHERE contents = $1", contents) }

            let statement = try #require(sqlite3_next_stmt(writer.handle, nil))
            #expect(sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_RUN, 0) == 3)
            #expect(sqlite3_stmt_status(statement, SQLITE_STMTSTATUS_REPREPARE, 0) == 0)
        }
    }

    @Test(arguments: [[2], [1, 2]]) func aCommitAsACheckpointBeginsIsNotLost(overtakenPasses: [Int]) throws {
        try withTemporaryFolder { folder throws in
            let path = folder + "/store.sqlite"
            let (writer, copier) = (try newWriter(at: path), try SQLiteDriver(path: path, isReadOnly: false))
            let checkpointer = try Checkpointer(on: copier, fullLog: 40)
            try Self.watchCheckpoints(of: copier)
            var (passes, lids) = (0, 0)
            Self.whenCheckpointBegins = {
                passes += 1
                guard overtakenPasses.contains(passes) else { return }
                if (try? writer.connection.run("INSERT INTO lids VALUES (randomblob(20000))")) != nil { lids += 1 }
                checkpointer.didCommit(on: writer)
            }

            try writer.connection.run("INSERT INTO jars VALUES (randomblob(200000))")
            checkpointer.didCommit(on: writer)
            while checkpointer.isCopying { usleep(1000) }
            try writer.runScript("INSERT INTO jars VALUES (randomblob(400000)); PRAGMA wal_checkpoint(TRUNCATE)")

            let reader = try SQLiteDriver(path: path, isReadOnly: true).connection
            #expect(try reader.all("PRAGMA integrity_check") { $0.string(0) } == ["ok"])
            #expect(try reader.integer("SELECT count(*) FROM lids") == lids)
            #expect(passes == overtakenPasses.count)
        }
    }

    @Test func readsThatAlwaysOverlapDoNotKeepTheLogGrowing() throws {
        try withTemporaryFolder { folder throws in
            let path = folder + "/store.sqlite"
            let writer = try newWriter(at: path)
            let checkpointer = try Checkpointer(on: SQLiteDriver(path: path, isReadOnly: false), fullLog: 20)
            let readers = try OverlappingReaders(of: path)
            defer { readers.stop() }
            // The log's header counts the times that it has started over.
            func restarts() throws -> Data? {
                try FileHandle(forReadingFrom: URL(filePath: path + "-wal")).read(upToCount: 16)?.suffix(4)
            }

            let before = try restarts()
            for _ in 0..<5000 where try restarts() == before {
                try writer.connection.run("INSERT INTO jars VALUES (1)")
                checkpointer.didCommit(on: writer)
                while checkpointer.isCopying { usleep(100) }
            }
            #expect(try restarts() != before)
        }
    }

    @Test func theWriterDoesNotCopyWhatALongReadHeldBack() throws {
        try withTemporaryFolder { folder throws in
            let path = folder + "/store.sqlite"
            let writer = try newWriter(at: path)
            let copier = try SQLiteDriver(path: path, isReadOnly: false)
            let checkpointer = try Checkpointer(on: copier, fullLog: 20, mostLeftToWriter: 50)
            func add(bytes: Int) throws -> Int {
                try writer.connection.run("INSERT INTO jars VALUES (randomblob($1))", bytes)
                checkpointer.didCommit(on: writer)
                while checkpointer.isCopying { usleep(100) }
                return try Data(contentsOf: URL(filePath: path)).count
            }
            let reader = try SQLiteDriver(path: path, isReadOnly: true).connection
            try reader.runScript("BEGIN; SELECT count(*) FROM jars")
            #expect(try add(bytes: 1_000_000) < 100_000)
            try reader.runScript("COMMIT")

            #expect(try add(bytes: 1) < 100_000)
            #expect(try add(bytes: 1) > 1_000_000)
        }
    }

    /// SQLite drops its memory map of the file at that point, by a method that a test can replace.
    private static func watchCheckpoints(of driver: SQLiteDriver) throws {
        var found: UnsafeMutablePointer<sqlite3_file>?
        sqlite3_file_control(driver.handle, "main", SQLITE_FCNTL_FILE_POINTER, &found)
        let file = try #require(found)
        let methods = UnsafeMutablePointer<sqlite3_io_methods>.allocate(capacity: 1)
        methods.initialize(to: file.pointee.pMethods.pointee)
        methods.pointee.xUnfetch = { _, _, _ in
            SQLiteTests.whenCheckpointBegins()
            return SQLITE_OK
        }
        file.pointee.pMethods = UnsafePointer(methods)
    }
}

/// Each read ends only after the next has begun. Unchecked because one thread at a time uses the connections.
private final class OverlappingReaders: @unchecked Sendable {
    private let connections: [SQLConnection]
    private let isStopped = Atomic(false)

    init(of path: String) throws {
        connections = try (0..<2).map { _ in try SQLiteDriver(path: path, isReadOnly: true).connection }
        try connections[0].runScript("BEGIN; SELECT count(*) FROM jars")
        Thread.detachNewThread { [self] in
            var current = 0
            while !isStopped.load(ordering: .relaxed) {
                usleep(5000)
                try? connections[1 - current].runScript("BEGIN; SELECT count(*) FROM jars")
                try? connections[current].runScript("COMMIT")
                current = 1 - current
            }
        }
    }

    func stop() { isStopped.store(true, ordering: .relaxed) }
}
