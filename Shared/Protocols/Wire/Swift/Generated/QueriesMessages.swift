// Generated from virga/queries/v1/queries.proto by Shared/Protocols/Wire/generate. Do not edit.

import CMessages
import VirgaBasics
import VirgaDomain

package enum QueryService {
    package static let run = RPCMethod<QueryBatch, QueryOutcomes>(
        path: "/virga.queries.v1.QueryService/Run", isRepeatable: true)
    package static let runLong = RPCMethod<QueryRequest, QueryReply>(
        path: "/virga.queries.v1.QueryService/RunLong", isRepeatable: true)
    package static let summarize = RPCMethod<SummaryRequest, SummaryReply>(
        path: "/virga.queries.v1.QueryService/Summarize", isRepeatable: true)
}

package struct QueryRequest: Sendable {
    package var caller: Caller
    package var zone: ZoneID?
    package var query: Query
    package var limit: Int?
    package var continuationMarker: Text?
    package var explains: Bool
    package var wantsSyncToken: Bool

    package init(
        caller: Caller, zone: ZoneID? = nil, query: Query, limit: Int? = nil, continuationMarker: Text? = nil,
        explains: Bool = false, wantsSyncToken: Bool = false
    ) {
        self.caller = caller
        self.zone = zone
        self.query = query
        self.limit = limit
        self.continuationMarker = continuationMarker
        self.explains = explains
        self.wantsSyncToken = wantsSyncToken
    }
}

extension QueryRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__QueryRequest>) {
        virga__queries__v1__query_request__init(message)
    }

    package init(copying message: Virga__Queries__V1__QueryRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller,
            zone: message.zone == nil ? nil : Wire.read(message.zone) as ZoneID,
            query: Wire.read(message.query) as Query,
            limit: message.has_limit == 0 ? nil : Wire.read(message.limit) as Int,
            continuationMarker: message.has_continuation_marker == 0
                ? nil : Wire.read(message.continuation_marker) as Text, explains: Wire.read(message.explains) as Bool,
            wantsSyncToken: Wire.read(message.wants_sync_token) as Bool)
    }

    package func fill(_ message: inout Virga__Queries__V1__QueryRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        if let value = self.zone {
            message.zone = value.member(in: arena)
        }
        message.query = self.query.member(in: arena)
        if let value = self.limit {
            message.has_limit = 1
            message.limit = value.member(in: arena)
        }
        if let value = self.continuationMarker {
            message.has_continuation_marker = 1
            message.continuation_marker = value.member(in: arena)
        }
        if self.explains != false {
            message.has_explains = 1
            message.explains = self.explains.member(in: arena)
        }
        if self.wantsSyncToken != false {
            message.has_wants_sync_token = 1
            message.wants_sync_token = self.wantsSyncToken.member(in: arena)
        }
    }
}

package struct RecordRun: Sendable {
    package var zone: ZoneID
    package var encodedRecords: Bytes

    package init(zone: ZoneID, encodedRecords: Bytes) {
        self.zone = zone
        self.encodedRecords = encodedRecords
    }
}

extension RecordRun: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__RecordRun>) {
        virga__queries__v1__record_run__init(message)
    }

    package init(copying message: Virga__Queries__V1__RecordRun) throws(WireError) {
        try self.init(
            zone: Wire.read(message.zone) as ZoneID, encodedRecords: Wire.read(message.encoded_records) as Bytes)
    }

    package func fill(_ message: inout Virga__Queries__V1__RecordRun, in arena: Arena) {
        message.zone = self.zone.member(in: arena)
        message.encoded_records = self.encodedRecords.member(in: arena)
    }
}

package struct QueryReply: Sendable {
    package var runs: [RecordRun]
    package var continuationMarker: String?
    package var explanation: Explanation?
    package var needsLongRun: Bool
    package var suggestedIndexes: [String]
    package var syncToken: String?

    package init(
        runs: [RecordRun] = [], continuationMarker: String? = nil, explanation: Explanation? = nil,
        needsLongRun: Bool = false, suggestedIndexes: [String] = [], syncToken: String? = nil
    ) {
        self.runs = runs
        self.continuationMarker = continuationMarker
        self.explanation = explanation
        self.needsLongRun = needsLongRun
        self.suggestedIndexes = suggestedIndexes
        self.syncToken = syncToken
    }
}

extension QueryReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__QueryReply>) {
        virga__queries__v1__query_reply__init(message)
    }

    package init(copying message: Virga__Queries__V1__QueryReply) throws(WireError) {
        try self.init(
            runs: Wire.read(message.runs, count: message.n_runs),
            continuationMarker: message.continuation_marker == nil
                ? nil : Wire.read(message.continuation_marker) as String,
            explanation: message.explanation == nil ? nil : Wire.read(message.explanation) as Explanation,
            needsLongRun: Wire.read(message.needs_long_run) as Bool,
            suggestedIndexes: Wire.read(message.suggested_indexes, count: message.n_suggested_indexes),
            syncToken: message.sync_token == nil ? nil : Wire.read(message.sync_token) as String)
    }

    package func fill(_ message: inout Virga__Queries__V1__QueryReply, in arena: Arena) {
        (message.runs, message.n_runs) = arena.members(self.runs)
        if let value = self.continuationMarker {
            message.continuation_marker = value.member(in: arena)
        }
        if let value = self.explanation {
            message.explanation = value.member(in: arena)
        }
        if self.needsLongRun != false {
            message.has_needs_long_run = 1
            message.needs_long_run = self.needsLongRun.member(in: arena)
        }
        (message.suggested_indexes, message.n_suggested_indexes) = arena.members(self.suggestedIndexes)
        if let value = self.syncToken {
            message.sync_token = value.member(in: arena)
        }
    }
}

package struct Explanation: Sendable {
    package var indexes: [String]
    package var rowsExamined: Int
    package var isOrderedByIndex: Bool

    package init(indexes: [String] = [], rowsExamined: Int, isOrderedByIndex: Bool) {
        self.indexes = indexes
        self.rowsExamined = rowsExamined
        self.isOrderedByIndex = isOrderedByIndex
    }
}

extension Explanation: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__Explanation>) {
        virga__queries__v1__explanation__init(message)
    }

    package init(copying message: Virga__Queries__V1__Explanation) throws(WireError) {
        try self.init(
            indexes: Wire.read(message.indexes, count: message.n_indexes),
            rowsExamined: Wire.read(message.rows_examined) as Int,
            isOrderedByIndex: Wire.read(message.is_ordered_by_index) as Bool)
    }

    package func fill(_ message: inout Virga__Queries__V1__Explanation, in arena: Arena) {
        (message.indexes, message.n_indexes) = arena.members(self.indexes)
        message.rows_examined = self.rowsExamined.member(in: arena)
        message.is_ordered_by_index = self.isOrderedByIndex.member(in: arena)
    }
}

package struct QueryOutcome: Sendable {
    package var reply: QueryReply?
    package var error: VirgaError?

    package init(reply: QueryReply? = nil, error: VirgaError? = nil) {
        self.reply = reply
        self.error = error
    }
}

extension QueryOutcome: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__QueryOutcome>) {
        virga__queries__v1__query_outcome__init(message)
    }

    package init(copying message: Virga__Queries__V1__QueryOutcome) throws(WireError) {
        try self.init(
            reply: message.reply == nil ? nil : Wire.read(message.reply) as QueryReply,
            error: message.error == nil ? nil : Wire.read(message.error) as VirgaError)
    }

    package func fill(_ message: inout Virga__Queries__V1__QueryOutcome, in arena: Arena) {
        if let value = self.reply {
            message.reply = value.member(in: arena)
        }
        if let value = self.error {
            message.error = value.member(in: arena)
        }
    }
}

package struct QueryBatch: Sendable {
    package var calls: [QueryRequest]

    package init(calls: [QueryRequest] = []) {
        self.calls = calls
    }
}

extension QueryBatch: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__QueryBatch>) {
        virga__queries__v1__query_batch__init(message)
    }

    package init(copying message: Virga__Queries__V1__QueryBatch) throws(WireError) {
        try self.init(calls: Wire.read(message.calls, count: message.n_calls))
    }

    package func fill(_ message: inout Virga__Queries__V1__QueryBatch, in arena: Arena) {
        (message.calls, message.n_calls) = arena.members(self.calls)
    }
}

package struct QueryOutcomes: Sendable {
    package var outcomes: [QueryOutcome]

    package init(outcomes: [QueryOutcome] = []) {
        self.outcomes = outcomes
    }
}

extension QueryOutcomes: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__QueryOutcomes>) {
        virga__queries__v1__query_outcomes__init(message)
    }

    package init(copying message: Virga__Queries__V1__QueryOutcomes) throws(WireError) {
        try self.init(outcomes: Wire.read(message.outcomes, count: message.n_outcomes))
    }

    package func fill(_ message: inout Virga__Queries__V1__QueryOutcomes, in arena: Arena) {
        (message.outcomes, message.n_outcomes) = arena.members(self.outcomes)
    }
}

package struct SummaryRequest: Sendable {
    package var caller: Caller
    package var zone: ZoneID?
    package var query: Query
    package var aggregates: [Aggregate]
    package var groupBy: [String]

    package init(
        caller: Caller, zone: ZoneID? = nil, query: Query, aggregates: [Aggregate] = [], groupBy: [String] = []
    ) {
        self.caller = caller
        self.zone = zone
        self.query = query
        self.aggregates = aggregates
        self.groupBy = groupBy
    }
}

extension SummaryRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__SummaryRequest>) {
        virga__queries__v1__summary_request__init(message)
    }

    package init(copying message: Virga__Queries__V1__SummaryRequest) throws(WireError) {
        try self.init(
            caller: Wire.read(message.caller) as Caller,
            zone: message.zone == nil ? nil : Wire.read(message.zone) as ZoneID,
            query: Wire.read(message.query) as Query,
            aggregates: Wire.read(message.aggregates, count: message.n_aggregates),
            groupBy: Wire.read(message.group_by, count: message.n_group_by))
    }

    package func fill(_ message: inout Virga__Queries__V1__SummaryRequest, in arena: Arena) {
        message.caller = self.caller.member(in: arena)
        if let value = self.zone {
            message.zone = value.member(in: arena)
        }
        message.query = self.query.member(in: arena)
        (message.aggregates, message.n_aggregates) = arena.members(self.aggregates)
        (message.group_by, message.n_group_by) = arena.members(self.groupBy)
    }
}

package struct Cell: Sendable {
    package var value: FieldValue?

    package init(value: FieldValue? = nil) {
        self.value = value
    }
}

extension Cell: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__Cell>) {
        virga__queries__v1__cell__init(message)
    }

    package init(copying message: Virga__Queries__V1__Cell) throws(WireError) {
        try self.init(value: message.value == nil ? nil : Wire.read(message.value) as FieldValue)
    }

    package func fill(_ message: inout Virga__Queries__V1__Cell, in arena: Arena) {
        if let value = self.value {
            message.value = value.member(in: arena)
        }
    }
}

package struct SummaryGroup: Sendable {
    package var keys: [Cell]
    package var values: [Cell]

    package init(keys: [Cell] = [], values: [Cell] = []) {
        self.keys = keys
        self.values = values
    }
}

extension SummaryGroup: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__SummaryGroup>) {
        virga__queries__v1__summary_group__init(message)
    }

    package init(copying message: Virga__Queries__V1__SummaryGroup) throws(WireError) {
        try self.init(
            keys: Wire.read(message.keys, count: message.n_keys),
            values: Wire.read(message.values, count: message.n_values))
    }

    package func fill(_ message: inout Virga__Queries__V1__SummaryGroup, in arena: Arena) {
        (message.keys, message.n_keys) = arena.members(self.keys)
        (message.values, message.n_values) = arena.members(self.values)
    }
}

package struct SummaryReply: Sendable {
    package var groups: [SummaryGroup]
    package var zone: ZoneID

    package init(groups: [SummaryGroup] = [], zone: ZoneID) {
        self.groups = groups
        self.zone = zone
    }
}

extension SummaryReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Queries__V1__SummaryReply>) {
        virga__queries__v1__summary_reply__init(message)
    }

    package init(copying message: Virga__Queries__V1__SummaryReply) throws(WireError) {
        try self.init(
            groups: Wire.read(message.groups, count: message.n_groups), zone: Wire.read(message.zone) as ZoneID)
    }

    package func fill(_ message: inout Virga__Queries__V1__SummaryReply, in arena: Arena) {
        (message.groups, message.n_groups) = arena.members(self.groups)
        message.zone = self.zone.member(in: arena)
    }
}
