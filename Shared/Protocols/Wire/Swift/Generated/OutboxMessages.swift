// Generated from virga/records/v1/outbox.proto by Shared/Protocols/Wire/generate. Do not edit.

import CMessages
import VirgaBasics
import VirgaDomain

package enum OutboxService {
    package static let read = RPCMethod<ReadOutboxRequest, ReadOutboxReply>(
        path: "/virga.records.v1.OutboxService/Read", isRepeatable: true)
    package static let findRoles = RPCMethod<FindRolesRequest, RoleHoldings>(
        path: "/virga.records.v1.OutboxService/FindRoles", isRepeatable: true)
    package static let stateInterests = RPCMethod<InterestStatement, InterestReceipt>(
        path: "/virga.records.v1.OutboxService/StateInterests", isRepeatable: true)
    package static let listUnstated = RPCMethod<UnstatedRequest, UnstatedTenants>(
        path: "/virga.records.v1.OutboxService/ListUnstated", isRepeatable: true)
}

package struct EventMessage: Sendable {
    package var id: Bytes
    package var tenant: Tenant
    package var zone: ZoneID
    package var kind: ChangeKind
    package var committedAt: Int64
    package var record: Bytes?
    package var recordType: String?
    package var installation: Text?
    package var participants: [Text]
    package var account: AccountEventMessage?
    package var writeID: Bytes?
    package var previousRecord: Bytes?

    package init(
        id: Bytes, tenant: Tenant, zone: ZoneID, kind: ChangeKind, committedAt: Int64, record: Bytes? = nil,
        recordType: String? = nil, installation: Text? = nil, participants: [Text] = [],
        account: AccountEventMessage? = nil, writeID: Bytes? = nil, previousRecord: Bytes? = nil
    ) {
        self.id = id
        self.tenant = tenant
        self.zone = zone
        self.kind = kind
        self.committedAt = committedAt
        self.record = record
        self.recordType = recordType
        self.installation = installation
        self.participants = participants
        self.account = account
        self.writeID = writeID
        self.previousRecord = previousRecord
    }
}

extension EventMessage: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__EventMessage>) {
        virga__records__v1__event_message__init(message)
    }

    package init(copying message: Virga__Records__V1__EventMessage) throws(WireError) {
        try self.init(
            id: Wire.read(message.id) as Bytes, tenant: Wire.read(message.tenant) as Tenant,
            zone: Wire.read(message.zone) as ZoneID, kind: Wire.read(message.kind) as ChangeKind,
            committedAt: Wire.read(message.committed_at) as Int64,
            record: message.has_record == 0 ? nil : Wire.read(message.record) as Bytes,
            recordType: message.record_type == nil ? nil : Wire.read(message.record_type) as String,
            installation: message.has_installation == 0 ? nil : Wire.read(message.installation) as Text,
            participants: Wire.read(message.participants, count: message.n_participants),
            account: message.account == nil ? nil : Wire.read(message.account) as AccountEventMessage,
            writeID: message.has_write_id == 0 ? nil : Wire.read(message.write_id) as Bytes,
            previousRecord: message.has_previous_record == 0 ? nil : Wire.read(message.previous_record) as Bytes)
    }

    package func fill(_ message: inout Virga__Records__V1__EventMessage, in arena: Arena) {
        message.id = self.id.member(in: arena)
        message.tenant = self.tenant.member(in: arena)
        message.zone = self.zone.member(in: arena)
        message.kind = self.kind.member(in: arena)
        message.committed_at = self.committedAt.member(in: arena)
        if let value = self.record {
            message.has_record = 1
            message.record = value.member(in: arena)
        }
        if let value = self.recordType {
            message.record_type = value.member(in: arena)
        }
        if let value = self.installation {
            message.has_installation = 1
            message.installation = value.member(in: arena)
        }
        (message.participants, message.n_participants) = arena.members(self.participants)
        if let value = self.account {
            message.account = value.member(in: arena)
        }
        if let value = self.writeID {
            message.has_write_id = 1
            message.write_id = value.member(in: arena)
        }
        if let value = self.previousRecord {
            message.has_previous_record = 1
            message.previous_record = value.member(in: arena)
        }
    }
}

package struct AccountEventMessage: Sendable {
    package var user: Text
    package var endedSessions: [Bytes]
    package var isDeleted: Bool
    package var isBanned: Bool

    package init(user: Text, endedSessions: [Bytes] = [], isDeleted: Bool, isBanned: Bool = false) {
        self.user = user
        self.endedSessions = endedSessions
        self.isDeleted = isDeleted
        self.isBanned = isBanned
    }
}

extension AccountEventMessage: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__AccountEventMessage>) {
        virga__records__v1__account_event_message__init(message)
    }

    package init(copying message: Virga__Records__V1__AccountEventMessage) throws(WireError) {
        try self.init(
            user: Wire.read(message.user) as Text,
            endedSessions: Wire.read(message.ended_sessions, count: message.n_ended_sessions),
            isDeleted: Wire.read(message.is_deleted) as Bool, isBanned: Wire.read(message.is_banned) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__AccountEventMessage, in arena: Arena) {
        message.user = self.user.member(in: arena)
        (message.ended_sessions, message.n_ended_sessions) = arena.members(self.endedSessions)
        message.is_deleted = self.isDeleted.member(in: arena)
        if self.isBanned != false {
            message.has_is_banned = 1
            message.is_banned = self.isBanned.member(in: arena)
        }
    }
}

package struct OutboxPlace: Sendable {
    package var part: Int
    package var position: Int64
    package var event: Bytes
    package var tenantNumber: Int64

    package init(part: Int, position: Int64, event: Bytes, tenantNumber: Int64) {
        self.part = part
        self.position = position
        self.event = event
        self.tenantNumber = tenantNumber
    }
}

extension OutboxPlace: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__OutboxPlace>) {
        virga__records__v1__outbox_place__init(message)
    }

    package init(copying message: Virga__Records__V1__OutboxPlace) throws(WireError) {
        try self.init(
            part: Wire.read(message.part) as Int, position: Wire.read(message.position) as Int64,
            event: Wire.read(message.event) as Bytes, tenantNumber: Wire.read(message.tenant_number) as Int64)
    }

    package func fill(_ message: inout Virga__Records__V1__OutboxPlace, in arena: Arena) {
        message.part = self.part.member(in: arena)
        message.position = self.position.member(in: arena)
        message.event = self.event.member(in: arena)
        message.tenant_number = self.tenantNumber.member(in: arena)
    }
}

package struct OutboxEntry: Sendable {
    package var position: Int64
    package var part: Int
    package var event: EventMessage

    package init(position: Int64, part: Int = 0, event: EventMessage) {
        self.position = position
        self.part = part
        self.event = event
    }
}

extension OutboxEntry: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__OutboxEntry>) {
        virga__records__v1__outbox_entry__init(message)
    }

    package init(copying message: Virga__Records__V1__OutboxEntry) throws(WireError) {
        try self.init(
            position: Wire.read(message.position) as Int64, part: Wire.read(message.part) as Int,
            event: Wire.read(message.event) as EventMessage)
    }

    package func fill(_ message: inout Virga__Records__V1__OutboxEntry, in arena: Arena) {
        message.position = self.position.member(in: arena)
        if self.part != 0 {
            message.has_part = 1
            message.part = self.part.member(in: arena)
        }
        message.event = self.event.member(in: arena)
    }
}

package struct OutboxPage: Sendable {
    package var tenant: Tenant
    package var tenantNumber: Int64
    package var entries: [OutboxEntry]
    package var types: [RecordType]

    package init(tenant: Tenant, tenantNumber: Int64, entries: [OutboxEntry] = [], types: [RecordType] = []) {
        self.tenant = tenant
        self.tenantNumber = tenantNumber
        self.entries = entries
        self.types = types
    }
}

extension OutboxPage: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__OutboxPage>) {
        virga__records__v1__outbox_page__init(message)
    }

    package init(copying message: Virga__Records__V1__OutboxPage) throws(WireError) {
        try self.init(
            tenant: Wire.read(message.tenant) as Tenant, tenantNumber: Wire.read(message.tenant_number) as Int64,
            entries: Wire.read(message.entries, count: message.n_entries),
            types: Wire.read(message.types, count: message.n_types))
    }

    package func fill(_ message: inout Virga__Records__V1__OutboxPage, in arena: Arena) {
        message.tenant = self.tenant.member(in: arena)
        message.tenant_number = self.tenantNumber.member(in: arena)
        (message.entries, message.n_entries) = arena.members(self.entries)
        (message.types, message.n_types) = arena.members(self.types)
    }
}

package struct ReadOutboxRequest: Sendable {
    package var consumer: String
    package var acknowledged: [OutboxPlace]
    package var firstPart: Int
    package var endPart: Int
    package var busyTenants: [Int64]
    package var lastTenant: Int64
    package var waitMilliseconds: Int

    package init(
        consumer: String, acknowledged: [OutboxPlace] = [], firstPart: Int = 0, endPart: Int = 64,
        busyTenants: [Int64] = [], lastTenant: Int64 = 0, waitMilliseconds: Int = 0
    ) {
        self.consumer = consumer
        self.acknowledged = acknowledged
        self.firstPart = firstPart
        self.endPart = endPart
        self.busyTenants = busyTenants
        self.lastTenant = lastTenant
        self.waitMilliseconds = waitMilliseconds
    }
}

extension ReadOutboxRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ReadOutboxRequest>) {
        virga__records__v1__read_outbox_request__init(message)
    }

    package init(copying message: Virga__Records__V1__ReadOutboxRequest) throws(WireError) {
        try self.init(
            consumer: Wire.read(message.consumer) as String,
            acknowledged: Wire.read(message.acknowledged, count: message.n_acknowledged),
            firstPart: Wire.read(message.first_part) as Int, endPart: Wire.read(message.end_part) as Int,
            busyTenants: Wire.read(message.busy_tenants, count: message.n_busy_tenants),
            lastTenant: Wire.read(message.last_tenant) as Int64,
            waitMilliseconds: Wire.read(message.wait_milliseconds) as Int)
    }

    package func fill(_ message: inout Virga__Records__V1__ReadOutboxRequest, in arena: Arena) {
        message.consumer = self.consumer.member(in: arena)
        (message.acknowledged, message.n_acknowledged) = arena.members(self.acknowledged)
        if self.firstPart != 0 {
            message.has_first_part = 1
            message.first_part = self.firstPart.member(in: arena)
        }
        if self.endPart != 64 {
            message.has_end_part = 1
            message.end_part = self.endPart.member(in: arena)
        }
        (message.busy_tenants, message.n_busy_tenants) = arena.members(self.busyTenants)
        if self.lastTenant != 0 {
            message.has_last_tenant = 1
            message.last_tenant = self.lastTenant.member(in: arena)
        }
        if self.waitMilliseconds != 0 {
            message.has_wait_milliseconds = 1
            message.wait_milliseconds = self.waitMilliseconds.member(in: arena)
        }
    }
}

package struct ReadOutboxReply: Sendable {
    package var pages: [OutboxPage]

    package init(pages: [OutboxPage] = []) {
        self.pages = pages
    }
}

extension ReadOutboxReply: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__ReadOutboxReply>) {
        virga__records__v1__read_outbox_reply__init(message)
    }

    package init(copying message: Virga__Records__V1__ReadOutboxReply) throws(WireError) {
        try self.init(pages: Wire.read(message.pages, count: message.n_pages))
    }

    package func fill(_ message: inout Virga__Records__V1__ReadOutboxReply, in arena: Arena) {
        (message.pages, message.n_pages) = arena.members(self.pages)
    }
}

package struct FindRolesRequest: Sendable {
    package var tenant: Tenant
    package var users: [Text]

    package init(tenant: Tenant, users: [Text] = []) {
        self.tenant = tenant
        self.users = users
    }
}

extension FindRolesRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__FindRolesRequest>) {
        virga__records__v1__find_roles_request__init(message)
    }

    package init(copying message: Virga__Records__V1__FindRolesRequest) throws(WireError) {
        try self.init(
            tenant: Wire.read(message.tenant) as Tenant, users: Wire.read(message.users, count: message.n_users))
    }

    package func fill(_ message: inout Virga__Records__V1__FindRolesRequest, in arena: Arena) {
        message.tenant = self.tenant.member(in: arena)
        (message.users, message.n_users) = arena.members(self.users)
    }
}

package struct RoleHoldings: Sendable {
    package var holdings: [RoleHolding]

    package init(holdings: [RoleHolding] = []) {
        self.holdings = holdings
    }
}

extension RoleHoldings: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__RoleHoldings>) {
        virga__records__v1__role_holdings__init(message)
    }

    package init(copying message: Virga__Records__V1__RoleHoldings) throws(WireError) {
        try self.init(holdings: Wire.read(message.holdings, count: message.n_holdings))
    }

    package func fill(_ message: inout Virga__Records__V1__RoleHoldings, in arena: Arena) {
        (message.holdings, message.n_holdings) = arena.members(self.holdings)
    }
}

package struct RoleHolding: Sendable {
    package var user: Text
    package var role: String

    package init(user: Text, role: String) {
        self.user = user
        self.role = role
    }
}

extension RoleHolding: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__RoleHolding>) {
        virga__records__v1__role_holding__init(message)
    }

    package init(copying message: Virga__Records__V1__RoleHolding) throws(WireError) {
        try self.init(user: Wire.read(message.user) as Text, role: Wire.read(message.role) as String)
    }

    package func fill(_ message: inout Virga__Records__V1__RoleHolding, in arena: Arena) {
        message.user = self.user.member(in: arena)
        message.role = self.role.member(in: arena)
    }
}

package struct InterestStatement: Sendable {
    package var consumer: String
    package var tenant: Tenant
    package var interests: [String]
    package var until: Int64?
    package var isComplete: Bool

    package init(
        consumer: String, tenant: Tenant, interests: [String] = [], until: Int64? = nil, isComplete: Bool = false
    ) {
        self.consumer = consumer
        self.tenant = tenant
        self.interests = interests
        self.until = until
        self.isComplete = isComplete
    }
}

extension InterestStatement: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__InterestStatement>) {
        virga__records__v1__interest_statement__init(message)
    }

    package init(copying message: Virga__Records__V1__InterestStatement) throws(WireError) {
        try self.init(
            consumer: Wire.read(message.consumer) as String, tenant: Wire.read(message.tenant) as Tenant,
            interests: Wire.read(message.interests, count: message.n_interests),
            until: message.has_until == 0 ? nil : Wire.read(message.until) as Int64,
            isComplete: Wire.read(message.is_complete) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__InterestStatement, in arena: Arena) {
        message.consumer = self.consumer.member(in: arena)
        message.tenant = self.tenant.member(in: arena)
        (message.interests, message.n_interests) = arena.members(self.interests)
        if let value = self.until {
            message.has_until = 1
            message.until = value.member(in: arena)
        }
        if self.isComplete != false {
            message.has_is_complete = 1
            message.is_complete = self.isComplete.member(in: arena)
        }
    }
}

package struct InterestReceipt: Sendable {
    package var wereStated: Bool

    package init(wereStated: Bool = false) {
        self.wereStated = wereStated
    }
}

extension InterestReceipt: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__InterestReceipt>) {
        virga__records__v1__interest_receipt__init(message)
    }

    package init(copying message: Virga__Records__V1__InterestReceipt) throws(WireError) {
        try self.init(wereStated: Wire.read(message.were_stated) as Bool)
    }

    package func fill(_ message: inout Virga__Records__V1__InterestReceipt, in arena: Arena) {
        if self.wereStated != false {
            message.has_were_stated = 1
            message.were_stated = self.wereStated.member(in: arena)
        }
    }
}

package struct UnstatedRequest: Sendable {
    package var consumer: String

    package init(consumer: String) {
        self.consumer = consumer
    }
}

extension UnstatedRequest: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__UnstatedRequest>) {
        virga__records__v1__unstated_request__init(message)
    }

    package init(copying message: Virga__Records__V1__UnstatedRequest) throws(WireError) {
        try self.init(consumer: Wire.read(message.consumer) as String)
    }

    package func fill(_ message: inout Virga__Records__V1__UnstatedRequest, in arena: Arena) {
        message.consumer = self.consumer.member(in: arena)
    }
}

package struct UnstatedTenants: Sendable {
    package var tenants: [Tenant]

    package init(tenants: [Tenant] = []) {
        self.tenants = tenants
    }
}

extension UnstatedTenants: WireMessage {
    package static func initialize(_ message: UnsafeMutablePointer<Virga__Records__V1__UnstatedTenants>) {
        virga__records__v1__unstated_tenants__init(message)
    }

    package init(copying message: Virga__Records__V1__UnstatedTenants) throws(WireError) {
        try self.init(tenants: Wire.read(message.tenants, count: message.n_tenants))
    }

    package func fill(_ message: inout Virga__Records__V1__UnstatedTenants, in arena: Arena) {
        (message.tenants, message.n_tenants) = arena.members(self.tenants)
    }
}
