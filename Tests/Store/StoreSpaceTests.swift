import Testing
import VirgaSystem

@testable import VirgaSQL

struct StoreSpaceTests {
    @Test func aFileShrinksInSlicesOnceALargeDeletionHasEnded() throws {
        try withTemporaryFolder { folder throws in
            let path = folder + "/store.sqlite"
            let driver = try SQLiteDriver(path: path, isReadOnly: false)
            try driver.runScript(
                """
                PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
                CREATE TABLE jars (id INTEGER PRIMARY KEY, contents BLOB);
                WITH RECURSIVE n (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM n WHERE id < 35)
                INSERT INTO jars SELECT id, zeroblob(1100000) FROM n
                """)
            let space = try StoreSpace(
                of: driver, at: path, reserve: SpaceReserve(in: File(creating: folder + "/reserve")))

            for id in 1...35 {
                try driver.connection.run("DELETE FROM jars WHERE id = $1", id)
                #expect(try space.pagesToReturn() == 0)
            }
            let (free, size) = (try space.pagesToReturn(), try #require(FileSystem.sizeOfRegularFile(path)))
            var slices: [Int64] = []
            while case let count = try space.returnSlice(), count > 0 { slices.append(count) }

            #expect(free > 9000 && slices.reduce(0, +) == free && slices.allSatisfy { $0 <= 256 })
            #expect(try #require(FileSystem.sizeOfRegularFile(path)) <= size - 32 << 20)
            #expect(try space.cutFile() && #require(FileSystem.sizeOfRegularFile(path)) < 64 << 10)
        }
    }
}
