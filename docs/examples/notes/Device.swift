import VirgaKit

/// One device's copy of the notes in a custom zone: a directory of text files, which can be edited offline.
struct Device {
    let database: CKDatabase
    let zoneID: CKRecordZone.ID
    let directory: URL

    /// The server's records as this device last saw them. Their change tags are how the server spots a conflict.
    private var synced: URL { directory.appendingPathComponent(".synced") }
    private var tokenFile: URL { directory.appendingPathComponent(".token") }
    private func file(for id: CKRecord.ID) -> URL { directory.appendingPathComponent(id.recordName + ".txt") }

    /// Sends this device's edits, then fetches everyone's. Returns how many of each there were.
    func sync() async throws -> (sent: Int, received: Int) {
        try FileManager.default.createDirectory(at: synced, withIntermediateDirectories: true)
        let sent = try await send()
        do {
            return (sent, try await receive(since: load(CKServerChangeToken.self, from: tokenFile)))
        } catch CKError.changeTokenExpired {
            for record in try syncedRecords() { forget(record.recordID) }
            return (sent, try await receive(since: nil))
        }
    }

    private func send() async throws -> Int {
        var count = 0
        for record in try syncedRecords() {
            guard FileManager.default.fileExists(atPath: file(for: record.recordID).path) else {
                _ = try await database.deleteRecord(withID: record.recordID)
                forget(record.recordID)
                count += 1
                continue
            }
            let text = try String(contentsOf: file(for: record.recordID), encoding: .utf8)
                .trimmingCharacters(in: .newlines)
            guard text != Note(record).text else { continue }
            try await save(text, over: record)
            count += 1
        }
        return count
    }

    private func save(_ text: String, over record: CKRecord) async throws {
        let base = Note(record).text
        record["text"] = text
        do {
            try keep(try await database.save(record))
        } catch let error as CKError where error.code == .serverRecordChanged {
            // Another device got there first. Merge into its version, which has the current change tag.
            guard let theirs = error.serverRecord else { throw error }
            try await save(merge(mine: text, theirs: Note(theirs).text, base: base), over: theirs)
        } catch CKError.unknownItem {
            forget(record.recordID)  // Another device deleted it, and that wins.
        }
    }

    /// Their lines, without those that this device removed, followed by those that it added.
    private func merge(mine: String, theirs: String, base: String) -> String {
        let lines = { (text: String) in text.components(separatedBy: "\n") }
        let kept = lines(theirs).filter { lines(mine).contains($0) || !lines(base).contains($0) }
        let added = lines(mine).filter { !lines(base).contains($0) && !kept.contains($0) }
        return (kept + added).joined(separator: "\n")
    }

    private func receive(since token: CKServerChangeToken?) async throws -> Int {
        let changes = try await database.recordZoneChanges(inZoneWith: zoneID, since: token)
        let changed = try changes.modificationResultsByID.values.map { try $0.get().record }
            .filter { $0.recordType == Note.recordType }
        let deleted = changes.deletions.filter { $0.recordType == Note.recordType }
        for record in changed { try keep(record) }
        for deletion in deleted { forget(deletion.recordID) }
        // The token is stored last, so an interrupted sync fetches these changes again.
        try store(changes.changeToken, in: tokenFile)
        return changed.count + deleted.count + (changes.moreComing ? try await receive(since: changes.changeToken) : 0)
    }

    private func keep(_ record: CKRecord) throws {
        try Data((Note(record).text + "\n").utf8).write(to: file(for: record.recordID), options: .atomic)
        try store(record, in: synced.appendingPathComponent(record.recordID.recordName))
    }

    private func forget(_ id: CKRecord.ID) {
        try? FileManager.default.removeItem(at: synced.appendingPathComponent(id.recordName))
        try? FileManager.default.removeItem(at: file(for: id))
    }

    private func syncedRecords() throws -> [CKRecord] {
        try FileManager.default.contentsOfDirectory(at: synced, includingPropertiesForKeys: nil)
            .compactMap { try load(CKRecord.self, from: $0) }
    }

    private func store(_ object: NSObject, in file: URL) throws {
        try NSKeyedArchiver.archivedData(withRootObject: object, requiringSecureCoding: true)
            .write(to: file, options: .atomic)
    }

    private func load<Object: NSObject & NSCoding>(_ type: Object.Type, from file: URL) throws -> Object? {
        guard FileManager.default.fileExists(atPath: file.path) else { return nil }
        return try NSKeyedUnarchiver.unarchivedObject(ofClass: type, from: Data(contentsOf: file))
    }
}
