import VirgaModel
import VirgaRPC
import VirgaSystem
import VirgaWire

/// The four services behind the gateway.
@EventLoop
final class Services {
    let records: RPCClient
    let queries: RPCClient
    let assets: RPCClient
    let subscriptions: RPCClient

    let lookup: CallCoalescer<LookupBatch, LookupOutcomes>
    let modify: CallCoalescer<ModifyBatch, ModifyOutcomes>
    let query: CallCoalescer<QueryBatch, QueryOutcomes>
    let take: CallCoalescer<TakeBatch, TakeOutcomes>

    init(_ settings: Settings) throws {
        records = try RPCClient(.records, settings: settings)
        queries = try RPCClient(.queries, settings: settings)
        assets = try RPCClient(.assets, settings: settings)
        subscriptions = try RPCClient(.subscriptions, settings: settings)
        lookup = CallCoalescer(RecordService.lookup, on: records)
        modify = CallCoalescer(RecordService.modify, on: records)
        query = CallCoalescer(QueryService.run, on: queries)
        take = CallCoalescer(SubscriptionService.take, on: subscriptions)
    }

    func checkReadiness() async throws {
        for client in [records, queries, assets, subscriptions] where await !client.isReady() {
            throw VirgaError(.tryAgainLater, "\(client.service.executable) is not ready")
        }
    }
}
