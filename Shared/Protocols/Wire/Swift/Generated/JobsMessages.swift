// Generated from virga/records/v1/jobs.proto by Shared/Protocols/Wire/generate. Do not edit.

import CMessages
import VirgaBasics
import VirgaDomain

package struct JobOrigin: Sendable {
    package var batch: Bytes
    package var device: Text?
    package var actor: Text?
    package var isQuiet: Bool
    package var writableShares: [Text]

    package init(
        batch: Bytes, device: Text? = nil, actor: Text? = nil, isQuiet: Bool = false, writableShares: [Text] = []
    ) {
        self.batch = batch
        self.device = device
        self.actor = actor
        self.isQuiet = isQuiet
        self.writableShares = writableShares
    }
}

extension JobOrigin: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__JobOrigin>) {
        virga__records__v1__job_origin__init(message)
    }

    package init(copying message: Virga__Records__V1__JobOrigin) throws(WireError) {
        try self.init(
            batch: Wire.read(message.batch) as Bytes,
            device: message.has_device == 0 ? nil : Wire.read(message.device) as Text,
            actor: message.has_actor == 0 ? nil : Wire.read(message.actor) as Text,
            isQuiet: Wire.read(message.is_quiet) as Bool,
            writableShares: Wire.read(message.writable_shares, count: message.n_writable_shares))
    }

    package func fill(_ message: inout Virga__Records__V1__JobOrigin, in arena: Arena) {
        message.batch = self.batch.member(in: arena)
        if let value = self.device {
            message.has_device = 1
            message.device = value.member(in: arena)
        }
        if let value = self.actor {
            message.has_actor = 1
            message.actor = value.member(in: arena)
        }
        if self.isQuiet != false {
            message.has_is_quiet = 1
            message.is_quiet = self.isQuiet.member(in: arena)
        }
        (message.writable_shares, message.n_writable_shares) = arena.members(self.writableShares)
    }
}
