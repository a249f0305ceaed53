import VirgaKit

let usage = """
    usage: notes [--public] setup | folders | add-folder NAME | delete-folder FOLDER | add FOLDER TEXT | list FOLDER
           notes sync DIRECTORY
    """

func fail(_ message: String, status: Int32) -> Never {
    FileHandle.standardError.write(Data((message + "\n").utf8))
    exit(status)
}

let isPublic = CommandLine.arguments.dropFirst().first == "--public"
let command = CommandLine.arguments.dropFirst(isPublic ? 2 : 1)
let words = Array(command.dropFirst())

// Only a custom zone has change tokens, and the public database has no custom zones.
let database = CKContainer.default().database(with: isPublic ? .public : .private)
let zone = isPublic ? CKRecordZone.default() : CKRecordZone(zoneName: "Notes")
let manager: any NotesManager = CloudNotesManager(database: database, zoneID: zone.zoneID)

do {
    if !isPublic { _ = try await database.save(zone) }  // Saving a zone that exists changes nothing.
    switch (command.first, words.count) {
    case ("setup", 0):
        let folder = try await manager.createDefaultFolder()
        print(folder.id, folder.name, separator: "\t")
    case ("folders", 0):
        for folder in try await manager.folders() { print(folder.id, folder.name, separator: "\t") }
    case ("add-folder", 1):
        print(try await manager.createFolder(named: words[0]).id)
    case ("delete-folder", 1):
        try await manager.deleteFolder(words[0])
    case ("add", 2):
        print(try await manager.createNote(words[1], in: words[0]).id)
    case ("list", 1):
        for note in try await manager.notes(in: words[0]) { print(note.id, note.text, separator: "\t") }
    case ("sync", 1) where !isPublic:
        let counts = try await Device(database: database, zoneID: zone.zoneID, directory: URL(filePath: words[0]))
            .sync()
        print("Sent \(counts.sent), received \(counts.received)")
    default:
        fail(usage, status: 2)
    }
} catch {
    fail("notes: \(error)", status: 1)
}
