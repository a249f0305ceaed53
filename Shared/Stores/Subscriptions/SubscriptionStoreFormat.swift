import VirgaDomain
import VirgaSQL

extension StoreFormat {
    /// The store of virga-subscriptions. A container is erased in this order, so what would bring new notifications
    /// comes first.
    package static let subscriptions = StoreFormat(
        of: .subscriptions,
        tables: [
            TapTable.definition, TopicTable.definition, SubscriptionTable.definition, DeviceTable.definition,
            NotificationTable.definition, TappedEventTable.definition, ChannelKeyTable.definition,
            ReplicaTable.definition, WebhookTable.definition, WebhookMessageTable.definition,
            WebhookErasureTable.definition, DroppedLogTable.definition,
        ], upgrades: [fromVersion1])

    /// Version 1 had one delivery channel, and named its columns after that. Its topics were single equalities.
    private static let fromVersion1 = StoreUpgrade([
        TableMove("topics") { _ in }, TableMove("subscriptions", rowsPerSlice: 200, copy: SubscriptionTable.refile),
        TableMove("devices") { slice in
            let kept = """
                id, tenant, member, token, has_courier, installation, session, registered_at, badge, taken_position,
                forgotten_position, push_due_at
                """
            try slice.run(
                """
                INSERT INTO devices (\(kept), channel, lane, address)
                SELECT \(kept), CASE WHEN bundle_id IS NOT NULL THEN 'apns' END, apns_lane, bundle_id FROM \(slice.rows)
                """)
        },
        TableMove("notifications"),
        TableMove("apns_keys") { slice in
            try slice.run(
                """
                INSERT INTO channel_keys (lane, channel, issuer, key_id, sealed_secret)
                SELECT lane, 'apns', team_id, key_id, sealed_pem FROM \(slice.rows)
                """)
        },
        TableMove("taps"), TableMove("tapped_changes", rowsPerSlice: 100), TableMove("leaders") { _ in },
    ])
}

extension Tenant {
    /// Deletes some of the tenant's rows from the subscription store, with the keys of the lanes that bear its
    /// environment's name. Returns whether rows may be left.
    package func eraseSlice(inSubscriptionStore connection: SQLConnection) throws -> Bool {
        let key = storeKey
        return try StoreFormat.subscriptions.eraseSlice(of: ["tenant": (key, key), "lane": (key, key)], in: connection)
    }
}
