import VirgaSystem

/// A store's tables as they are today, and how the stores of each released version come to have them.
package struct StoreFormat: Sendable {
    package typealias Work = @Sendable (SQLConnection) throws -> Void

    private static let rowsErasedAtOnce = 500
    private static let bytesErasedLikeARow = 4096

    /// The service that writes the store, after which its file or its PostgreSQL schema is named.
    package let owner: ServiceName
    package let tables: [TableDefinition]
    let isLarge: Bool
    /// On Citus, the tables whose key begins with this column are spread by it. A store without one is not distributed.
    let shardColumn: String?
    /// The first is from version 1, the second from version 2, and so on.
    let upgrades: [StoreUpgrade]
    let fillNewStore: Work

    /// Each SQLite connection to a large store caches up to 32 MiB of it, and to any other 2 MiB.
    package init(
        of owner: ServiceName, isLarge: Bool = false, shardColumn: String? = nil, tables: [TableDefinition],
        upgrades: [StoreUpgrade], fillNewStore: @escaping Work = { _ in }
    ) {
        self.owner = owner
        self.isLarge = isLarge
        self.shardColumn = shardColumn
        self.tables = tables
        self.upgrades = upgrades
        self.fillNewStore = fillNewStore
    }

    var version: Int { upgrades.count + 1 }
    var schemaName: String { "virga_\(owner)" }
    var notReady: ServerFailure { ServerFailure.temporary("The \(owner) store is not ready yet") }

    package func path(in folder: DataFolder) -> String { folder.store(of: owner) }

    /// The version after this one, which has these tables instead.
    package func followed(by upgrade: StoreUpgrade, tables: [TableDefinition]) -> StoreFormat {
        StoreFormat(
            of: owner, isLarge: isLarge, shardColumn: shardColumn, tables: tables, upgrades: upgrades + [upgrade],
            fillNewStore: fillNewStore)
    }

    /// Deletes a few hundred rows, or fewer large ones, from the tables whose key begins with one of these columns, with a
    /// value in its range. It goes through the tables in their order, and returns whether such rows may be left.
    package func eraseSlice(
        of ranges: [String: (first: any SQLBindable, last: any SQLBindable)], in connection: SQLConnection
    ) throws -> Bool {
        var allowance = Self.rowsErasedAtOnce
        for table in tables where allowance > 0 {
            guard let range = table.key.first.flatMap({ ranges[$0] }) else { continue }
            let sizes = try connection.all(
                table.sizesBeforeErasure(for: connection.dialect), range.first, range.last, allowance
            ) { Int($0.integer(0)) }
            var count = 0
            for size in sizes where allowance > 0 {
                count += 1
                allowance -= 1 + size / Self.bytesErasedLikeARow
            }
            guard count > 0 else { continue }
            _ = try connection.change(table.erasure(for: connection.dialect), range.first, range.last, count)
        }
        return allowance <= 0
    }
}
