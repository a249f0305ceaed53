import VirgaBasics
import VirgaDomain
import VirgaWords

/// The keys of index entries begin with the index and the zone, and go on as `IndexKeys` says.
extension StoredIndex {
    /// What the keys of all this index's entries start with.
    package var keyPrefix: Bytes { Self.keyPrefix(id: id) }

    package static func keyPrefix(id: Int64) -> Bytes {
        var key = Bytes()
        key.reserveCapacity(96)
        OrderedKey.append(id: id, to: &key)
        return key
    }

    package func keyPrefix(inZone zone: Int64) -> Bytes {
        var key = keyPrefix
        OrderedKey.append(id: zone, to: &key)
        return key
    }

    /// Replicas differ only while some have been upgraded, and an entry in another's words would never be removed.
    package func requireWritable() throws(VirgaError) {
        guard hasForeignWords else { return }
        throw VirgaError(
            .tryAgainLater, "A replica with another version of ICU has taken over the index (\(definition))")
    }

    /// Whether the change can make a difference to the index. It makes no key.
    package func isAffected(from old: Record?, to new: Record?) -> Bool {
        guard let old, let new, predecessors.isEmpty else { return true }
        return keyParts.contains { old[field: $0.field] != new[field: $0.field] }
    }

    package func changes(from old: Record?, to new: Record?, inZone zone: Int64) -> (removed: [Bytes], added: [Bytes]) {
        let after = new.map { keys(for: $0, inZone: zone) } ?? []
        let changes = IndexKeys.difference(from: old.map { keys(for: $0, inZone: zone) } ?? [], to: after)
        // A superseded index misses this write, so a search must find the record here by any of its words.
        return predecessors.isEmpty ? changes : (changes.removed, after)
    }

    package func keys(for record: Record, inZone zone: Int64) -> [Bytes] {
        IndexKeys.keys(for: record, keyParts: keyParts, prefix: keyPrefix(inZone: zone), words: Words())
    }
}
