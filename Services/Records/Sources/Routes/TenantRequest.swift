import VirgaDomain
import VirgaSQL
import VirgaWire

/// A request that takes its tenant's turn for the writer or a reader.
protocol TenantRequest {
    var tenant: Tenant { get }
}

/// One that names its tenant through its caller.
protocol CallersRequest: TenantRequest {
    var caller: Caller { get }
}

extension CallersRequest {
    var tenant: Tenant { caller.tenant }
}

extension Turn {
    init(of request: some Sendable) { self = (request as? any TenantRequest).map { Turn($0.tenant) } ?? .common }
}

extension CheckSubscriptionsRequest: CallersRequest {}
extension DiscoverUsersRequest: CallersRequest {}
extension HistoryRequest: CallersRequest {}
extension LookupZonesRequest: CallersRequest {}
extension ModifyZonesRequest: CallersRequest {}
extension ResolveSharesRequest: CallersRequest {}
extension RevivalRequest: CallersRequest {}
extension ShareAccessRequest: CallersRequest {}
extension ShareReference: CallersRequest {}

extension Credentials: TenantRequest {}
extension ExportRequest: TenantRequest {}
extension ImportRequest: TenantRequest {}
extension InterestStatement: TenantRequest {}
extension RequestIndexesRequest: TenantRequest {}
extension TestRulesRequest: TenantRequest {}
extension UndoRequest: TenantRequest {}
extension UserReference: TenantRequest {}
