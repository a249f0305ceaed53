import VirgaKit

/// What the app needs from its storage.
protocol NotesManager: Sendable {
    /// Every device may call this at launch. All of them get the one folder that was made first.
    func createDefaultFolder() async throws -> Folder
    func createFolder(named name: String) async throws -> Folder
    /// By name.
    func folders() async throws -> [Folder]
    /// Its notes go too.
    func deleteFolder(_ folder: String) async throws
    func createNote(_ text: String, in folder: String) async throws -> Note
    /// Oldest first.
    func notes(in folder: String) async throws -> [Note]
}

/// A value that is read from records of one type.
protocol Stored: Sendable {
    static var recordType: String { get }
    init(_ record: CKRecord)
}

struct Folder: Stored {
    static let recordType = "Folder"
    let id: String
    let name: String

    init(_ record: CKRecord) {
        id = record.recordID.recordName
        name = record["name"] as? String ?? ""
    }
}

struct Note: Stored {
    static let recordType = "Note"
    let id: String
    let text: String

    init(_ record: CKRecord) {
        id = record.recordID.recordName
        text = record["text"] as? String ?? ""
    }
}

/// Keeps notes in any zone of any database.
struct CloudNotesManager: NotesManager {
    let database: CKDatabase
    let zoneID: CKRecordZone.ID

    func createDefaultFolder() async throws -> Folder {
        do {
            return try await createFolder(named: "Notes", id: "default")
        } catch let error as CKError where error.code == .serverRecordChanged {
            guard let existing = error.serverRecord else { throw error }
            return Folder(existing)
        }
    }

    func createFolder(named name: String) async throws -> Folder {
        try await createFolder(named: name, id: UUID().uuidString)
    }

    func folders() async throws -> [Folder] { try await query(NSPredicate(value: true), sortedBy: "name") }

    func deleteFolder(_ folder: String) async throws { _ = try await database.deleteRecord(withID: recordID(folder)) }

    func createNote(_ text: String, in folder: String) async throws -> Note {
        let record = CKRecord(recordType: Note.recordType, recordID: recordID(UUID().uuidString))
        record["text"] = text
        record["folder"] = reference(to: folder)
        return Note(try await database.save(record))
    }

    func notes(in folder: String) async throws -> [Note] {
        try await query(NSPredicate(format: "folder == %@", reference(to: folder)), sortedBy: "creationDate")
    }

    private func createFolder(named name: String, id: String) async throws -> Folder {
        let record = CKRecord(recordType: Folder.recordType, recordID: recordID(id))
        record["name"] = name
        return Folder(try await database.save(record))
    }

    private func query<Item: Stored>(_ predicate: NSPredicate, sortedBy key: String) async throws -> [Item] {
        let query = CKQuery(recordType: Item.recordType, predicate: predicate)
        query.sortDescriptors = [NSSortDescriptor(key: key, ascending: true)]
        do {
            return try await database.perform(query, inZoneWith: zoneID).map(Item.init)
        } catch CKError.unknownItem {
            return []  // A record type exists only once a record of it has been saved.
        }
    }

    private func recordID(_ name: String) -> CKRecord.ID { CKRecord.ID(recordName: name, zoneID: zoneID) }

    private func reference(to folder: String) -> CKRecord.Reference {
        CKRecord.Reference(recordID: recordID(folder), action: .deleteSelf)
    }
}
