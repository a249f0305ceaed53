// Generated from virga/records/v1/records.proto by Shared/Protocols/Wire/generate. Do not edit.

import CMessages
import VirgaBasics
import VirgaDomain

package enum RecordService {
    package static let lookup = RPCMethod<LookupBatch, LookupOutcomes>(
        path: "/virga.records.v1.RecordService/Lookup", isRepeatable: true)
    package static let modify = RPCMethod<ModifyBatch, ModifyOutcomes>(
        path: "/virga.records.v1.RecordService/Modify", isRepeatable: false)
    package static let lookupZones = RPCMethod<LookupZonesRequest, ZonesReply>(
        path: "/virga.records.v1.RecordService/LookupZones", isRepeatable: true)
    package static let modifyZones = RPCMethod<ModifyZonesRequest, ZonesReply>(
        path: "/virga.records.v1.RecordService/ModifyZones", isRepeatable: false)
    package static let fetchDatabaseChanges = RPCMethod<DatabaseChangesRequest, DatabaseChangesReply>(
        path: "/virga.records.v1.RecordService/FetchDatabaseChanges", isRepeatable: true)
    package static let fetchZoneChanges = RPCMethod<ZoneChangesRequest, ZoneChangesReply>(
        path: "/virga.records.v1.RecordService/FetchZoneChanges", isRepeatable: true)
    package static let resolveShares = RPCMethod<ResolveSharesRequest, ResolveSharesReply>(
        path: "/virga.records.v1.RecordService/ResolveShares", isRepeatable: false)
    package static let requestShareAccess = RPCMethod<ShareAccessRequest, ShareAccessReply>(
        path: "/virga.records.v1.RecordService/RequestShareAccess", isRepeatable: true)
    package static let discoverUsers = RPCMethod<DiscoverUsersRequest, DiscoverUsersReply>(
        path: "/virga.records.v1.RecordService/DiscoverUsers", isRepeatable: true)
    package static let checkSubscriptions = RPCMethod<CheckSubscriptionsRequest, CheckSubscriptionsReply>(
        path: "/virga.records.v1.RecordService/CheckSubscriptions", isRepeatable: true)
    package static let findUnreferenced = RPCMethod<BlobSet, UnreferencedBlobs>(
        path: "/virga.records.v1.RecordService/FindUnreferenced", isRepeatable: true)
}

package struct RecordResult: Sendable {
    package var name: Text
    package var record: Bytes?
    package var error: VirgaError?
    package var deletedType: String?

    package init(name: Text, record: Bytes? = nil, error: VirgaError? = nil, deletedType: String? = nil) {
        self.name = name
        self.record = record
        self.error = error
        self.deletedType = deletedType
    }
}

extension RecordResult: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__RecordResult>) {
        virga__records__v1__record_result__init(message)
    }

    package init(copying message: Virga__Records__V1__RecordResult) throws(WireError) {
        try self.init(
            name: Wire.read(message.name) as Text,
            record: message.has_record == 0 ? nil : Wire.read(message.record) as Bytes,
            error: message.error == nil ? nil : Wire.read(message.error) as VirgaError,
            deletedType: message.deleted_type == nil ? nil : Wire.read(message.deleted_type) as String)
    }

    package func fill(_ message: inout Virga__Records__V1__RecordResult, in arena: Arena) {
        message.name = self.name.member(in: arena)
        if let value = self.record {
            message.has_record = 1
            message.record = value.member(in: arena)
        }
        if let value = self.error {
            message.error = value.member(in: arena)
        }
        if let value = self.deletedType {
            message.deleted_type = value.member(in: arena)
        }
    }
}

package struct RecordsReply: Sendable {
    package var zone: ZoneID
    package var results: [RecordResult]
    package var syncToken: String?
    package var isUnfinished: Bool

    package init(zone: ZoneID, results: [RecordResult] = [], syncToken: String? = nil, isUnfinished: Bool = false) {
        self.zone = zone
        self.results = results
        self.syncToken = syncToken
        self.isUnfinished = isUnfinished
    }
}

extension RecordsReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__RecordsReply>) {
        virga__records__v1__records_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__RecordsReply) throws(WireError) {
        try self.init(
            zone: Wire.read(message.zone) as ZoneID, results: Wire.read(message.results, count: message.n_results),
            syncToken: message.sync_token == nil ? nil : Wire.read(message.sync_token) as String,
            isUnfinished: Wire.read(message.is_unfinished) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__RecordsReply, in arena: Arena) {
        message.zone = self.zone.member(in: arena)
        (message.results, message.n_results) = arena.members(self.results)
        if let value = self.syncToken {
            message.sync_token = value.member(in: arena)
        }
        if self.isUnfinished != false {
            message.has_is_unfinished = 1
            message.is_unfinished = self.isUnfinished.member(in: arena)
        }
    }
}

package struct RecordsOutcome: Sendable {
    package var reply: RecordsReply?
    package var error: VirgaError?

    package init(reply: RecordsReply? = nil, error: VirgaError? = nil) {
        self.reply = reply
        self.error = error
    }
}

extension RecordsOutcome: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__RecordsOutcome>) {
        virga__records__v1__records_outcome__init(message)
    }

    package init(copying message: Virga__Records__V1__RecordsOutcome) throws(WireError) {
        try self.init(
            reply: message.reply == nil ? nil : Wire.read(message.reply) as RecordsReply,
            error: message.error == nil ? nil : Wire.read(message.error) as VirgaError)
    }

    package func fill(_ message: inout Virga__Records__V1__RecordsOutcome, in arena: Arena) {
        if let value = self.reply {
            message.reply = value.member(in: arena)
        }
        if let value = self.error {
            message.error = value.member(in: arena)
        }
    }
}

package struct LookupRequest: Sendable {
    package var caller: Caller
    package var zone: ZoneID
    package var names: [Text]
    package var isContinuation: Bool

    package init(caller: Caller, zone: ZoneID, names: [Text] = [], isContinuation: Bool = false) {
        self.caller = caller
        self.zone = zone
        self.names = names
        self.isContinuation = isContinuation
    }
}

extension LookupRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__LookupRequest>) {
        virga__records__v1__lookup_request__init(message)
    }

    package init(copying message: Virga__Records__V1__LookupRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller, zone: Wire.read(message.zone) as ZoneID,
            names: Wire.read(message.names, count: message.n_names),
            isContinuation: Wire.read(message.is_continuation) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__LookupRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        message.zone = self.zone.member(in: arena)
        (message.names, message.n_names) = arena.members(self.names)
        if self.isContinuation != false {
            message.has_is_continuation = 1
            message.is_continuation = self.isContinuation.member(in: arena)
        }
    }
}

package struct LookupBatch: Sendable {
    package var calls: [LookupRequest]

    package init(calls: [LookupRequest] = []) {
        self.calls = calls
    }
}

extension LookupBatch: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__LookupBatch>) {
        virga__records__v1__lookup_batch__init(message)
    }

    package init(copying message: Virga__Records__V1__LookupBatch) throws(WireError) {
        try self.init(calls: Wire.read(message.calls, count: message.n_calls))
    }

    package func fill(_ message: inout Virga__Records__V1__LookupBatch, in arena: Arena) {
        (message.calls, message.n_calls) = arena.members(self.calls)
    }
}

package struct LookupOutcomes: Sendable {
    package var outcomes: [RecordsOutcome]

    package init(outcomes: [RecordsOutcome] = []) {
        self.outcomes = outcomes
    }
}

extension LookupOutcomes: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__LookupOutcomes>) {
        virga__records__v1__lookup_outcomes__init(message)
    }

    package init(copying message: Virga__Records__V1__LookupOutcomes) throws(WireError) {
        try self.init(outcomes: Wire.read(message.outcomes, count: message.n_outcomes))
    }

    package func fill(_ message: inout Virga__Records__V1__LookupOutcomes, in arena: Arena) {
        (message.outcomes, message.n_outcomes) = arena.members(self.outcomes)
    }
}

package struct ModifyRequest: Sendable {
    package var caller: Caller
    package var zone: ZoneID
    package var operations: [RecordOperation]
    package var isAtomic: Bool?
    package var idempotency: Idempotency?
    package var isNative: Bool

    package init(
        caller: Caller, zone: ZoneID, operations: [RecordOperation] = [], isAtomic: Bool? = nil,
        idempotency: Idempotency? = nil, isNative: Bool = false
    ) {
        self.caller = caller
        self.zone = zone
        self.operations = operations
        self.isAtomic = isAtomic
        self.idempotency = idempotency
        self.isNative = isNative
    }
}

extension ModifyRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ModifyRequest>) {
        virga__records__v1__modify_request__init(message)
    }

    package init(copying message: Virga__Records__V1__ModifyRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller, zone: Wire.read(message.zone) as ZoneID,
            operations: Wire.read(message.operations, count: message.n_operations),
            isAtomic: message.has_is_atomic == 0 ? nil : Wire.read(message.is_atomic) as Bool,
            idempotency: message.idempotency == nil ? nil : Wire.read(message.idempotency) as Idempotency,
            isNative: Wire.read(message.is_native) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__ModifyRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        message.zone = self.zone.member(in: arena)
        (message.operations, message.n_operations) = arena.members(self.operations)
        if let value = self.isAtomic {
            message.has_is_atomic = 1
            message.is_atomic = value.member(in: arena)
        }
        if let value = self.idempotency {
            message.idempotency = value.member(in: arena)
        }
        if self.isNative != false {
            message.has_is_native = 1
            message.is_native = self.isNative.member(in: arena)
        }
    }
}

package struct Idempotency: Sendable {
    package var key: Text
    package var requestDigest: Bytes
    package var queue: Text?

    package init(key: Text, requestDigest: Bytes, queue: Text? = nil) {
        self.key = key
        self.requestDigest = requestDigest
        self.queue = queue
    }
}

extension Idempotency: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__Idempotency>) {
        virga__records__v1__idempotency__init(message)
    }

    package init(copying message: Virga__Records__V1__Idempotency) throws(WireError) {
        try self.init(
            key: Wire.read(message.key) as Text, requestDigest: Wire.read(message.request_digest) as Bytes,
            queue: message.has_queue == 0 ? nil : Wire.read(message.queue) as Text)
    }

    package func fill(_ message: inout Virga__Records__V1__Idempotency, in arena: Arena) {
        message.key = self.key.member(in: arena)
        message.request_digest = self.requestDigest.member(in: arena)
        if let value = self.queue {
            message.has_queue = 1
            message.queue = value.member(in: arena)
        }
    }
}

package struct ModifyBatch: Sendable {
    package var calls: [ModifyRequest]

    package init(calls: [ModifyRequest] = []) {
        self.calls = calls
    }
}

extension ModifyBatch: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ModifyBatch>) {
        virga__records__v1__modify_batch__init(message)
    }

    package init(copying message: Virga__Records__V1__ModifyBatch) throws(WireError) {
        try self.init(calls: Wire.read(message.calls, count: message.n_calls))
    }

    package func fill(_ message: inout Virga__Records__V1__ModifyBatch, in arena: Arena) {
        (message.calls, message.n_calls) = arena.members(self.calls)
    }
}

package struct ModifyOutcomes: Sendable {
    package var outcomes: [RecordsOutcome]
    package var mayWaitForLocks: Bool

    package init(outcomes: [RecordsOutcome] = [], mayWaitForLocks: Bool = false) {
        self.outcomes = outcomes
        self.mayWaitForLocks = mayWaitForLocks
    }
}

extension ModifyOutcomes: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ModifyOutcomes>) {
        virga__records__v1__modify_outcomes__init(message)
    }

    package init(copying message: Virga__Records__V1__ModifyOutcomes) throws(WireError) {
        try self.init(
            outcomes: Wire.read(message.outcomes, count: message.n_outcomes),
            mayWaitForLocks: Wire.read(message.may_wait_for_locks) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__ModifyOutcomes, in arena: Arena) {
        (message.outcomes, message.n_outcomes) = arena.members(self.outcomes)
        if self.mayWaitForLocks != false {
            message.has_may_wait_for_locks = 1
            message.may_wait_for_locks = self.mayWaitForLocks.member(in: arena)
        }
    }
}

package struct ZoneResult: Sendable {
    package var zone: ZoneID
    package var syncToken: String?
    package var isDeleted: Bool
    package var error: VirgaError?

    package init(zone: ZoneID, syncToken: String? = nil, isDeleted: Bool = false, error: VirgaError? = nil) {
        self.zone = zone
        self.syncToken = syncToken
        self.isDeleted = isDeleted
        self.error = error
    }
}

extension ZoneResult: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ZoneResult>) {
        virga__records__v1__zone_result__init(message)
    }

    package init(copying message: Virga__Records__V1__ZoneResult) throws(WireError) {
        try self.init(
            zone: Wire.read(message.zone) as ZoneID,
            syncToken: message.sync_token == nil ? nil : Wire.read(message.sync_token) as String,
            isDeleted: Wire.read(message.is_deleted) as Bool,
            error: message.error == nil ? nil : Wire.read(message.error) as VirgaError)
    }

    package func fill(_ message: inout Virga__Records__V1__ZoneResult, in arena: Arena) {
        message.zone = self.zone.member(in: arena)
        if let value = self.syncToken {
            message.sync_token = value.member(in: arena)
        }
        if self.isDeleted != false {
            message.has_is_deleted = 1
            message.is_deleted = self.isDeleted.member(in: arena)
        }
        if let value = self.error {
            message.error = value.member(in: arena)
        }
    }
}

package struct ZonesReply: Sendable {
    package var results: [ZoneResult]

    package init(results: [ZoneResult] = []) {
        self.results = results
    }
}

extension ZonesReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ZonesReply>) {
        virga__records__v1__zones_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__ZonesReply) throws(WireError) {
        try self.init(results: Wire.read(message.results, count: message.n_results))
    }

    package func fill(_ message: inout Virga__Records__V1__ZonesReply, in arena: Arena) {
        (message.results, message.n_results) = arena.members(self.results)
    }
}

package struct LookupZonesRequest: Sendable {
    package var caller: Caller
    package var zones: [ZoneID]
    package var wantsAll: Bool

    package init(caller: Caller, zones: [ZoneID] = [], wantsAll: Bool = false) {
        self.caller = caller
        self.zones = zones
        self.wantsAll = wantsAll
    }
}

extension LookupZonesRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__LookupZonesRequest>) {
        virga__records__v1__lookup_zones_request__init(message)
    }

    package init(copying message: Virga__Records__V1__LookupZonesRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller, zones: Wire.read(message.zones, count: message.n_zones),
            wantsAll: Wire.read(message.wants_all) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__LookupZonesRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        (message.zones, message.n_zones) = arena.members(self.zones)
        if self.wantsAll != false {
            message.has_wants_all = 1
            message.wants_all = self.wantsAll.member(in: arena)
        }
    }
}

package struct ZoneOperation: Sendable {
    package var zone: ZoneID
    package var isDeletion: Bool

    package init(zone: ZoneID, isDeletion: Bool = false) {
        self.zone = zone
        self.isDeletion = isDeletion
    }
}

extension ZoneOperation: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ZoneOperation>) {
        virga__records__v1__zone_operation__init(message)
    }

    package init(copying message: Virga__Records__V1__ZoneOperation) throws(WireError) {
        try self.init(zone: Wire.read(message.zone) as ZoneID, isDeletion: Wire.read(message.is_deletion) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__ZoneOperation, in arena: Arena) {
        message.zone = self.zone.member(in: arena)
        if self.isDeletion != false {
            message.has_is_deletion = 1
            message.is_deletion = self.isDeletion.member(in: arena)
        }
    }
}

package struct ModifyZonesRequest: Sendable {
    package var caller: Caller
    package var operations: [ZoneOperation]

    package init(caller: Caller, operations: [ZoneOperation] = []) {
        self.caller = caller
        self.operations = operations
    }
}

extension ModifyZonesRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ModifyZonesRequest>) {
        virga__records__v1__modify_zones_request__init(message)
    }

    package init(copying message: Virga__Records__V1__ModifyZonesRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller,
            operations: Wire.read(message.operations, count: message.n_operations))
    }

    package func fill(_ message: inout Virga__Records__V1__ModifyZonesRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        (message.operations, message.n_operations) = arena.members(self.operations)
    }
}

package struct DatabaseChangesRequest: Sendable {
    package var caller: Caller
    package var syncToken: Text?
    package var limit: Int?

    package init(caller: Caller, syncToken: Text? = nil, limit: Int? = nil) {
        self.caller = caller
        self.syncToken = syncToken
        self.limit = limit
    }
}

extension DatabaseChangesRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__DatabaseChangesRequest>) {
        virga__records__v1__database_changes_request__init(message)
    }

    package init(copying message: Virga__Records__V1__DatabaseChangesRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller,
            syncToken: message.has_sync_token == 0 ? nil : Wire.read(message.sync_token) as Text,
            limit: message.has_limit == 0 ? nil : Wire.read(message.limit) as Int)
    }

    package func fill(_ message: inout Virga__Records__V1__DatabaseChangesRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        if let value = self.syncToken {
            message.has_sync_token = 1
            message.sync_token = value.member(in: arena)
        }
        if let value = self.limit {
            message.has_limit = 1
            message.limit = value.member(in: arena)
        }
    }
}

package struct DatabaseChangesReply: Sendable {
    package var results: [ZoneResult]
    package var syncToken: String
    package var moreComing: Bool

    package init(results: [ZoneResult] = [], syncToken: String, moreComing: Bool) {
        self.results = results
        self.syncToken = syncToken
        self.moreComing = moreComing
    }
}

extension DatabaseChangesReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__DatabaseChangesReply>) {
        virga__records__v1__database_changes_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__DatabaseChangesReply) throws(WireError) {
        try self.init(
            results: Wire.read(message.results, count: message.n_results),
            syncToken: Wire.read(message.sync_token) as String, moreComing: Wire.read(message.more_coming) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__DatabaseChangesReply, in arena: Arena) {
        (message.results, message.n_results) = arena.members(self.results)
        message.sync_token = self.syncToken.member(in: arena)
        message.more_coming = self.moreComing.member(in: arena)
    }
}

package struct ZoneChangesRequest: Sendable {
    package var caller: Caller
    package var zone: ZoneID
    package var syncToken: Text?
    package var limit: Int?
    package var recordTypes: [String]
    package var wantsDetails: Bool

    package init(
        caller: Caller, zone: ZoneID, syncToken: Text? = nil, limit: Int? = nil, recordTypes: [String] = [],
        wantsDetails: Bool = false
    ) {
        self.caller = caller
        self.zone = zone
        self.syncToken = syncToken
        self.limit = limit
        self.recordTypes = recordTypes
        self.wantsDetails = wantsDetails
    }
}

extension ZoneChangesRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ZoneChangesRequest>) {
        virga__records__v1__zone_changes_request__init(message)
    }

    package init(copying message: Virga__Records__V1__ZoneChangesRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller, zone: Wire.read(message.zone) as ZoneID,
            syncToken: message.has_sync_token == 0 ? nil : Wire.read(message.sync_token) as Text,
            limit: message.has_limit == 0 ? nil : Wire.read(message.limit) as Int,
            recordTypes: Wire.read(message.record_types, count: message.n_record_types),
            wantsDetails: Wire.read(message.wants_details) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__ZoneChangesRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        message.zone = self.zone.member(in: arena)
        if let value = self.syncToken {
            message.has_sync_token = 1
            message.sync_token = value.member(in: arena)
        }
        if let value = self.limit {
            message.has_limit = 1
            message.limit = value.member(in: arena)
        }
        (message.record_types, message.n_record_types) = arena.members(self.recordTypes)
        if self.wantsDetails != false {
            message.has_wants_details = 1
            message.wants_details = self.wantsDetails.member(in: arena)
        }
    }
}

package struct ZoneChangesReply: Sendable {
    package var zone: ZoneID
    package var results: [RecordResult]
    package var syncToken: String
    package var moreComing: Bool

    package init(zone: ZoneID, results: [RecordResult] = [], syncToken: String, moreComing: Bool) {
        self.zone = zone
        self.results = results
        self.syncToken = syncToken
        self.moreComing = moreComing
    }
}

extension ZoneChangesReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ZoneChangesReply>) {
        virga__records__v1__zone_changes_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__ZoneChangesReply) throws(WireError) {
        try self.init(
            zone: Wire.read(message.zone) as ZoneID, results: Wire.read(message.results, count: message.n_results),
            syncToken: Wire.read(message.sync_token) as String, moreComing: Wire.read(message.more_coming) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__ZoneChangesReply, in arena: Arena) {
        message.zone = self.zone.member(in: arena)
        (message.results, message.n_results) = arena.members(self.results)
        message.sync_token = self.syncToken.member(in: arena)
        message.more_coming = self.moreComing.member(in: arena)
    }
}

package struct ResolveSharesRequest: Sendable {
    package var caller: Caller
    package var shortGUIDs: [Text]
    package var accepts: Bool

    package init(caller: Caller, shortGUIDs: [Text] = [], accepts: Bool = false) {
        self.caller = caller
        self.shortGUIDs = shortGUIDs
        self.accepts = accepts
    }
}

extension ResolveSharesRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ResolveSharesRequest>) {
        virga__records__v1__resolve_shares_request__init(message)
    }

    package init(copying message: Virga__Records__V1__ResolveSharesRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller,
            shortGUIDs: Wire.read(message.short_guids, count: message.n_short_guids),
            accepts: Wire.read(message.accepts) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__ResolveSharesRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        (message.short_guids, message.n_short_guids) = arena.members(self.shortGUIDs)
        if self.accepts != false {
            message.has_accepts = 1
            message.accepts = self.accepts.member(in: arena)
        }
    }
}

package struct ResolvedShare: Sendable {
    package var zone: ZoneID
    package var share: Record
    package var root: Record?
    package var participant: Participant

    package init(zone: ZoneID, share: Record, root: Record? = nil, participant: Participant) {
        self.zone = zone
        self.share = share
        self.root = root
        self.participant = participant
    }
}

extension ResolvedShare: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ResolvedShare>) {
        virga__records__v1__resolved_share__init(message)
    }

    package init(copying message: Virga__Records__V1__ResolvedShare) throws(WireError) {
        try self.init(
            zone: Wire.read(message.zone) as ZoneID, share: Wire.read(message.share) as Record,
            root: message.root == nil ? nil : Wire.read(message.root) as Record,
            participant: Wire.read(message.participant) as Participant)
    }

    package func fill(_ message: inout Virga__Records__V1__ResolvedShare, in arena: Arena) {
        message.zone = self.zone.member(in: arena)
        message.share = self.share.member(in: arena)
        if let value = self.root {
            message.root = value.member(in: arena)
        }
        message.participant = self.participant.member(in: arena)
    }
}

package struct ResolveSharesReply: Sendable {
    package var shares: [ResolvedShare]

    package init(shares: [ResolvedShare] = []) {
        self.shares = shares
    }
}

extension ResolveSharesReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ResolveSharesReply>) {
        virga__records__v1__resolve_shares_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__ResolveSharesReply) throws(WireError) {
        try self.init(shares: Wire.read(message.shares, count: message.n_shares))
    }

    package func fill(_ message: inout Virga__Records__V1__ResolveSharesReply, in arena: Arena) {
        (message.shares, message.n_shares) = arena.members(self.shares)
    }
}

package struct ShareAccessRequest: Sendable {
    package var caller: Caller
    package var shortGUID: Text

    package init(caller: Caller, shortGUID: Text) {
        self.caller = caller
        self.shortGUID = shortGUID
    }
}

extension ShareAccessRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ShareAccessRequest>) {
        virga__records__v1__share_access_request__init(message)
    }

    package init(copying message: Virga__Records__V1__ShareAccessRequest) throws(WireError) {
        try self.init(caller: Wire.read(message.caller) as Caller, shortGUID: Wire.read(message.short_guid) as Text)
    }

    package func fill(_ message: inout Virga__Records__V1__ShareAccessRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        message.short_guid = self.shortGUID.member(in: arena)
    }
}

package struct ShareAccessReply: Sendable {

    package init() {

    }
}

extension ShareAccessReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ShareAccessReply>) {
        virga__records__v1__share_access_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__ShareAccessReply) throws(WireError) {
        self.init()
    }

    package func fill(_ message: inout Virga__Records__V1__ShareAccessReply, in arena: Arena) {

    }
}

package struct DiscoverUsersRequest: Sendable {
    package var caller: Caller
    package var lookups: [UserIdentity]

    package init(caller: Caller, lookups: [UserIdentity] = []) {
        self.caller = caller
        self.lookups = lookups
    }
}

extension DiscoverUsersRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__DiscoverUsersRequest>) {
        virga__records__v1__discover_users_request__init(message)
    }

    package init(copying message: Virga__Records__V1__DiscoverUsersRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller, lookups: Wire.read(message.lookups, count: message.n_lookups))
    }

    package func fill(_ message: inout Virga__Records__V1__DiscoverUsersRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        (message.lookups, message.n_lookups) = arena.members(self.lookups)
    }
}

package struct DiscoverUsersReply: Sendable {
    package var users: [UserIdentity]

    package init(users: [UserIdentity] = []) {
        self.users = users
    }
}

extension DiscoverUsersReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__DiscoverUsersReply>) {
        virga__records__v1__discover_users_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__DiscoverUsersReply) throws(WireError) {
        try self.init(users: Wire.read(message.users, count: message.n_users))
    }

    package func fill(_ message: inout Virga__Records__V1__DiscoverUsersReply, in arena: Arena) {
        (message.users, message.n_users) = arena.members(self.users)
    }
}

package struct CheckSubscriptionsRequest: Sendable {
    package var caller: Caller
    package var subscriptions: [Subscription]

    package init(caller: Caller, subscriptions: [Subscription] = []) {
        self.caller = caller
        self.subscriptions = subscriptions
    }
}

extension CheckSubscriptionsRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__CheckSubscriptionsRequest>) {
        virga__records__v1__check_subscriptions_request__init(message)
    }

    package init(copying message: Virga__Records__V1__CheckSubscriptionsRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller,
            subscriptions: Wire.read(message.subscriptions, count: message.n_subscriptions))
    }

    package func fill(_ message: inout Virga__Records__V1__CheckSubscriptionsRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        (message.subscriptions, message.n_subscriptions) = arena.members(self.subscriptions)
    }
}

package struct SubscriptionVerdict: Sendable {
    package var subscription: Subscription?
    package var error: VirgaError?

    package init(subscription: Subscription? = nil, error: VirgaError? = nil) {
        self.subscription = subscription
        self.error = error
    }
}

extension SubscriptionVerdict: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__SubscriptionVerdict>) {
        virga__records__v1__subscription_verdict__init(message)
    }

    package init(copying message: Virga__Records__V1__SubscriptionVerdict) throws(WireError) {
        try self.init(
            subscription: message.subscription == nil ? nil : Wire.read(message.subscription) as Subscription,
            error: message.error == nil ? nil : Wire.read(message.error) as VirgaError)
    }

    package func fill(_ message: inout Virga__Records__V1__SubscriptionVerdict, in arena: Arena) {
        if let value = self.subscription {
            message.subscription = value.member(in: arena)
        }
        if let value = self.error {
            message.error = value.member(in: arena)
        }
    }
}

package struct CheckSubscriptionsReply: Sendable {
    package var verdicts: [SubscriptionVerdict]

    package init(verdicts: [SubscriptionVerdict] = []) {
        self.verdicts = verdicts
    }
}

extension CheckSubscriptionsReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__CheckSubscriptionsReply>) {
        virga__records__v1__check_subscriptions_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__CheckSubscriptionsReply) throws(WireError) {
        try self.init(verdicts: Wire.read(message.verdicts, count: message.n_verdicts))
    }

    package func fill(_ message: inout Virga__Records__V1__CheckSubscriptionsReply, in arena: Arena) {
        (message.verdicts, message.n_verdicts) = arena.members(self.verdicts)
    }
}

package struct BlobSet: Sendable {
    package var container: String
    package var digests: [Bytes]

    package init(container: String, digests: [Bytes] = []) {
        self.container = container
        self.digests = digests
    }
}

extension BlobSet: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__BlobSet>) {
        virga__records__v1__blob_set__init(message)
    }

    package init(copying message: Virga__Records__V1__BlobSet) throws(WireError) {
        try self.init(
            container: Wire.read(message.container) as String,
            digests: Wire.read(message.digests, count: message.n_digests))
    }

    package func fill(_ message: inout Virga__Records__V1__BlobSet, in arena: Arena) {
        message.container = self.container.member(in: arena)
        (message.digests, message.n_digests) = arena.members(self.digests)
    }
}

package struct UnreferencedBlobs: Sendable {
    package var storeID: Int64
    package var digests: [Bytes]

    package init(storeID: Int64, digests: [Bytes] = []) {
        self.storeID = storeID
        self.digests = digests
    }
}

extension UnreferencedBlobs: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__UnreferencedBlobs>) {
        virga__records__v1__unreferenced_blobs__init(message)
    }

    package init(copying message: Virga__Records__V1__UnreferencedBlobs) throws(WireError) {
        try self.init(
            storeID: Wire.read(message.store_id) as Int64, digests: Wire.read(message.digests, count: message.n_digests)
        )
    }

    package func fill(_ message: inout Virga__Records__V1__UnreferencedBlobs, in arena: Arena) {
        message.store_id = self.storeID.member(in: arena)
        (message.digests, message.n_digests) = arena.members(self.digests)
    }
}
