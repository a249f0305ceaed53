import VirgaBasics
import VirgaDomain
import VirgaRecordStore
import VirgaSQL
import VirgaWire

/// Writes the index entries of the oldest changes in one line of the backlog.
///
/// It makes their keys away from the writer and sorts them, so that each transaction touches few pages. The changes leave
/// the backlog only after the last of those, so a pass that is cut short is simply made again.
struct BacklogPass: Sendable {
    private struct Edit: Sendable {
        let key: Bytes
        /// `nil` removes the entry.
        let record: Int64?
    }

    private static let mostChanges = 1000
    private static let mostBytes = 4 << 20
    private static let mostEdits = 400_000
    private static let editsInSlice = 500

    private let line: IndexBacklogTable.Line
    private let indexes: [StoredIndex]
    private var changes: [IndexBacklogTable.Change] = []
    private var edits: [Edit] = []

    init(reading line: IndexBacklogTable.Line, in connection: SQLConnection) throws {
        self.line = line
        indexes = try Self.indexes(of: line, in: connection)
        var bytes = 0
        let heads = try connection.indexBacklog.heads(of: line, limit: Self.mostChanges).prefix { head in
            defer { bytes += head.size }
            return bytes < Self.mostBytes
        }
        if let last = heads.last { changes = try connection.indexBacklog.changes(of: line, through: last.id) }
    }

    /// The same pass, with its keys made.
    func prepared() throws -> BacklogPass {
        var pass = self
        pass.changes = []
        for change in changes where pass.edits.count < Self.mostEdits {
            let (old, new) = (try change.old.map(Record.init(wire:)), try change.new.map(Record.init(wire:)))
            for index in indexes where change.onlyIndex ?? index.id == index.id && index.isAffected(from: old, to: new)
            {
                let (removed, added) = index.changes(from: old, to: new, inZone: line.zone.id)
                for key in removed { pass.edits.append(Edit(key: key, record: nil)) }
                for key in added { pass.edits.append(Edit(key: key, record: change.record)) }
            }
            pass.changes.append(change)
        }
        // The sort is stable, so the edits of one key stay in order.
        pass.edits.sort { $0.key.precedes($1.key) }
        return pass
    }

    var sliceCount: Int { changes.isEmpty ? 0 : edits.count / Self.editsInSlice + 1 }

    /// Returns false, and writes nothing, if the type's indexes have changed or another replica has been faster.
    func write(slice: Int, in connection: SQLConnection) throws -> Bool {
        let (backlog, home) = (connection.indexBacklog, line.zone.home)
        try connection.lock(.job("index backlog"), .exclusive)
        guard try Self.indexes(of: line, in: connection).map(\.id) == indexes.map(\.id) else { return false }
        if connection.needsLocks {
            let queued = Set(try backlog.heads(of: line, limit: changes.count).map(\.id))
            guard changes.allSatisfy({ queued.contains($0.id) }) else { return false }
        }
        for edit in edits.dropFirst(slice * Self.editsInSlice).prefix(Self.editsInSlice) {
            if let record = edit.record {
                try connection.indexEntries.add(edit.key, record: record, in: home)
            } else {
                try connection.indexEntries.remove(edit.key, in: home)
            }
        }
        if slice == sliceCount - 1 { for change in changes { try backlog.remove(change.id, in: home) } }
        return true
    }

    private static func indexes(of line: IndexBacklogTable.Line, in connection: SQLConnection) throws -> [StoredIndex] {
        let indexes = try Catalog.load(id: line.zone.home.tenant, in: connection).indexes(of: line.type).filter(
            \.mayLag)
        for index in indexes { try index.requireWritable() }
        return indexes
    }
}
