import Testing
import VirgaBasics
import VirgaCrypto
import VirgaDomain
import VirgaSystem
import VirgaWire

struct WireTests {
    static let record = Record(
        name: "a\0b", type: "Jar", changeTag: "1f",
        fields: [
            Field(name: "text", value: .string("\0e\u{301}")),
            Field(name: "place", value: .location(Location(latitude: -90, longitude: 180, altitude: 0))),
            Field(
                name: "owner",
                value: .reference(Reference(name: "x", zone: ZoneID(name: "z", owner: "_u"), action: .deleteSelf))),
            Field(name: "numbers", value: .list(ValueList(kind: .int64, elements: [.int64(.min), .int64(.max)]))),
            Field(name: "unknown", value: .list(ValueList(kind: nil, elements: []))),
            Field(name: "secret", value: .bytes([]), isEncrypted: true),
        ], created: Stamp(timestamp: 1, user: "_u"), modified: Stamp(timestamp: 2, user: "_v"), parent: "")

    @Test func aRecordSurvivesTheRoundTrip() throws { #expect(try Record(wire: Self.record.wire) == Self.record) }

    @Test func aViewReadsWhatProtobufCUnpacks() throws {
        var record = Self.record
        let numbers: [FieldValue] = [.int64(.min), .int64(.max), .int64(0), .double(-0.5), .timestamp(-1), .string("")]
        let point = FieldValue.location(Location(latitude: 1.5, longitude: -2))
        let links = ReferenceAction.allCases.map { FieldValue.reference(Reference(name: "é", action: $0)) }
        let lists: [FieldValue] = [
            .list(ValueList(kind: .reference, elements: links)), .list(ValueList(kind: .location, elements: [point])),
            .list(ValueList(kind: .bytes, elements: [.bytes([1])])), .list(ValueList(kind: .string, elements: [])),
        ]
        record.fields += (numbers + [point] + links + lists).map { Field(name: "more", value: $0) }
        record.created.timestamp = -5
        var run = RecordRun(zone: .publicDefault)
        for _ in 0..<2 { run.append(record.wire) }
        var values: [FieldValue] = []
        let rest = try run.scan { view in
            #expect(view.name.elementsEqual(record.name.utf8) && view.modified.user.elementsEqual("_v".utf8))
            #expect(view.created.timestamp == -5 && view.involvesSharing)
            try view.forEachField { values.append(try $0.value()) }
            return false
        }
        #expect(values == record.fields.map(\.value))
        #expect(rest == run.encodedRecords.count / 2)
        #expect(throws: WireError.self) { try RecordView.read(Bytes(record.wire.prefix(40))) { _ in } }
    }

    @Test func theBytesAreOrdinaryProtobuf() {
        #expect(Hex.encode(Field(name: "n", value: .int64(-2)).wire) == "0a016e12021003")
    }

    @Test func aMessageThatIsCutShortIsRefused() {
        #expect(throws: WireError.self) { try Record(wire: Bytes(Self.record.wire.prefix(40))) }
        #expect(throws: WireError.self) { try FieldValue(wire: []) }
    }

    @Test func aSignedValueServesOnlyItsPurposeAndContext() throws {
        try withTemporaryFolder { folder in
            try KeyFile.create(.signing, in: folder)
            let signer = try Signer(keysIn: folder)
            let token = signer.sign(Session(user: "_u", expiresAt: 7, id: [1], lifetime: 1), context: [1])
            #expect(signer.verify(Session.self, token, context: [1])?.user == "_u")
            #expect(signer.verify(Session.self, token, context: [2]) == nil)
            #expect(signer.verify(Marker.self, token, context: [1]) == nil)
            let bytes = try #require(Base64.decode(token))
            for index in bytes.indices {
                var forged = bytes
                forged[index] ^= 1
                #expect(signer.verify(Session.self, Base64.encodeForURL(forged), context: [1]) == nil)
            }
        }
    }

    @Test func aValueSealedWithAnOlderKeyOpensWhileThatKeyIsListed() throws {
        try withTemporaryFolder { folder in
            let (path, old, new) = (
                KeyPurpose.encryption.path(in: folder), String(repeating: "a", count: 32),
                String(repeating: "b", count: 32)
            )
            try FileSystem.replace(path, with: old.bytes)
            let sealed = try Cipher(keysIn: folder).seal("1234".bytes, context: [1])
            try FileSystem.replace(path, with: "\(new)\n\(old)\n".bytes)
            #expect(try Cipher(keysIn: folder).open(sealed, context: [1]) == "1234".bytes)
            #expect(throws: CryptoError.self) { try Cipher(keysIn: folder).open(sealed, context: [2]) }
            try FileSystem.replace(path, with: new.bytes)
            #expect(throws: CryptoError.self) { try Cipher(keysIn: folder).open(sealed, context: [1]) }
        }
    }
}
