import Foundation
import VirgaModel

/// A value that a record's field can hold.
public protocol CKRecordValueProtocol {}
public typealias CKRecordValue = CKRecordValueProtocol
/// The name that Xcode's fix-its write.
public typealias __CKRecordObjCValue = CKRecordValueProtocol

extension String: CKRecordValueProtocol {}
extension Date: CKRecordValueProtocol {}
extension Data: CKRecordValueProtocol {}
extension Bool: CKRecordValueProtocol {}
extension Double: CKRecordValueProtocol {}
extension Float: CKRecordValueProtocol {}
extension Int: CKRecordValueProtocol {}
extension Int8: CKRecordValueProtocol {}
extension Int16: CKRecordValueProtocol {}
extension Int32: CKRecordValueProtocol {}
extension Int64: CKRecordValueProtocol {}
extension UInt: CKRecordValueProtocol {}
extension UInt8: CKRecordValueProtocol {}
extension UInt16: CKRecordValueProtocol {}
extension UInt32: CKRecordValueProtocol {}
extension UInt64: CKRecordValueProtocol {}
/// Any array bridges to CloudKit's value type, so the elements are checked when the record is saved.
extension Array: CKRecordValueProtocol {}
extension NSString: CKRecordValueProtocol {}
extension NSNumber: CKRecordValueProtocol {}
extension NSDate: CKRecordValueProtocol {}
extension NSData: CKRecordValueProtocol {}
extension NSArray: CKRecordValueProtocol {}
extension CKAsset: CKRecordValueProtocol {}
extension CKReference: CKRecordValueProtocol {}
extension CLLocation: CKRecordValueProtocol {}

/// `CKRecord.Reference`. Unchecked only because `NSObject` is not sendable everywhere: nothing in it changes.
public final class CKReference: NSObject, NSSecureCoding, @unchecked Sendable {
    public typealias Action = CKReferenceAction

    public let recordID: CKRecordID
    public let action: CKReferenceAction

    public init(recordID: CKRecordID, action: CKReferenceAction) {
        self.recordID = recordID
        self.action = action
    }

    public convenience init(record: CKRecord, action: CKReferenceAction) {
        self.init(recordID: record.recordID, action: action)
    }

    public static var supportsSecureCoding: Bool { true }

    public convenience init?(coder: NSCoder) {
        guard let id = CKRecordID(coder: coder) else { return nil }
        self.init(recordID: id, action: coder.decodeBool(forKey: "deletesSelf") ? .deleteSelf : .none)
    }

    public func encode(with coder: NSCoder) {
        recordID.encode(with: coder)
        coder.encode(action == .deleteSelf, forKey: "deletesSelf")
    }

    public override func isEqual(_ object: Any?) -> Bool {
        (object as? CKReference).map { $0.recordID == recordID && $0.action == action } ?? false
    }
    public override var hash: Int { recordID.hash }
    public override var description: String { "CKReference(\(recordID), \(action))" }
}

public enum CKReferenceAction: UInt, Sendable {
    case none, deleteSelf
}

/// A file that is uploaded when its record is saved. In a fetched record it is in the cache, and stays there while
/// this object lives. Unchecked only because `NSObject` is not sendable everywhere.
public final class CKAsset: NSObject, @unchecked Sendable {
    public let fileURL: URL?
    /// Known once the server has the file.
    let checksum: Locked<Bytes?>
    private let pin: AssetCache.Pin?

    public convenience init(fileURL: URL) { self.init(fileURL: fileURL, checksum: nil, pin: nil) }

    init(fileURL: URL, checksum: Bytes?, pin: AssetCache.Pin?) {
        self.fileURL = fileURL
        self.checksum = Locked(checksum)
        self.pin = pin
    }

    public override var description: String { "CKAsset(\(fileURL?.path ?? ""))" }

    func size() throws -> Int64 {
        let path = fileURL?.resolvingSymlinksInPath().path ?? ""
        guard FileManager.default.isReadableFile(atPath: path),
            let attributes = try? FileManager.default.attributesOfItem(atPath: path),
            attributes[.type] as? FileAttributeType == .typeRegular, let size = attributes[.size] as? NSNumber
        else { throw CKError(.assetFileNotFound, "There is no readable file for \(self)") }
        return size.int64Value
    }
}
