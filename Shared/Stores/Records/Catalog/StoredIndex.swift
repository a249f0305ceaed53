import VirgaDomain
import VirgaWords

/// Where an index is in its life. The numbers are stored.
package enum IndexState: Int64, Sendable {
    /// It takes writes, and does not serve reads yet.
    case building = 0
    case ready = 1
    /// Its entries are being removed.
    case dropped = 2
    /// A word index that is being rebuilt as another. It takes no writes, and is dropped when that one is ready.
    case superseded = 3
}

/// An index that a tenant has, under the ID that begins the keys of its entries.
package struct StoredIndex: Sendable {
    package let id: Int64
    package let definition: IndexDefinition
    package let keyParts: [IndexPart]
    package let state: IndexState
    /// For a word index, the name of the splitter that made its words.
    package let splitter: String?
    /// The superseded indexes that this one is to replace.
    package var predecessors: [StoredIndex] = []
    /// Whether a record's entries may be waiting in `IndexBacklogTable`.
    package internal(set) var mayLag = false
    /// Whether saves must say if they repeat a value, because a `UNIQUE` is being proved on it.
    package internal(set) var isOnTrial = false

    init(id: Int64, definition: IndexDefinition, state: IndexState, splitter: String?) {
        self.id = id
        self.definition = definition
        self.keyParts = definition.keyParts
        self.state = state
        self.splitter = splitter
    }

    package var isReady: Bool { state == .ready }

    /// Whether its words were split by other rules than this process has.
    package var hasForeignWords: Bool { splitter.map { $0 != Words.name } ?? false }

    /// Whether it holds exactly the keys that this process would give each record.
    package var canServe: Bool { isReady && !hasForeignWords }

    /// Whether it and its predecessors hold every record between them, by one splitter's words or another's.
    package var canServeInterim: Bool { isReady || !predecessors.isEmpty }
}
