import VirgaSystem

/// What Virga tells Citus. Placement, routing and the commit across workers are all Citus's own.
extension PostgresDriver {
    private static let citusSettings = [
        // Citus can route a join only once it knows the values.
        "plan_cache_mode = auto",
        // With one connection to each worker, a transaction has one snapshot there.
        "citus.max_adaptive_executor_pool_size = 1",
        // A schema that is sent on at once has to bring its owner along, which takes a superuser.
        "citus.create_object_propagation = deferred",
        // Otherwise all reference tables share one lock. Virga's own locks order the writes that depend on each other.
        "citus.all_modifications_commutative = on",
    ]

    /// Returns whether the server has loaded Citus. That takes a restart, so it holds for as long as the session does.
    static func adaptToCitus(_ session: PostgresSession) throws -> Bool {
        try session.queue("SELECT 1 FROM pg_settings WHERE name = 'citus.shard_count'")
        guard try session.finish()?.rowCount == 1 else { return false }
        try session.runScript(citusSettings.map { "SET \($0)" }.joined(separator: "; "))
        return true
    }

    func hasCitusExtension() throws -> Bool {
        try isDistributed && connection.exists("SELECT 1 FROM pg_extension WHERE extname = 'citus'")
    }

    /// The tables of this store that Citus has spread or copied.
    func citusTables() throws -> Set<String> {
        guard try hasCitusExtension() else { return [] }
        return Set(
            try connection.all(
                """
                SELECT c.relname FROM pg_dist_partition p JOIN pg_class c ON c.oid = p.logicalrelid
                WHERE c.relnamespace = to_regnamespace($1)
                """, schema
            ) { $0.string(0) })
    }

    /// Spreads the tables whose key begins with `column` over the workers, side by side with `anchor`, which must come
    /// first unless it is spread already. Every node gets a copy of the others.
    func distribute(_ tables: [TableDefinition], by column: String, beside anchor: String) throws {
        guard try connection.exists("SELECT 1 FROM pg_dist_node WHERE groupid = 0") else {
            throw UsageError(
                "Citus does not know its coordinator. As a superuser, run SELECT citus_set_coordinator_host('HOST', PORT)"
            )
        }
        for table in tables {
            // A shard moves by logical replication, which must be able to tell its rows apart.
            if table.key.isEmpty { try runScript("ALTER TABLE \(table.name) REPLICA IDENTITY FULL") }
            let neighbour = table.name == anchor ? "none" : anchor
            try runScript(
                table.key.first == column
                    ? "SELECT create_distributed_table('\(table.name)', '\(column)', colocate_with => '\(neighbour)')"
                    : "SELECT create_reference_table('\(table.name)')")
            try runScript("SELECT truncate_local_data_after_distributing_table('\(table.name)')")
        }
    }

    /// A session's settings stay on the coordinator. Those of a role reach every worker, and any that is added later.
    func giveSettingsToWorkers() throws {
        try runScript(
            """
            DO $$ DECLARE name text; BEGIN
                FOREACH name IN ARRAY ARRAY['enable_seqscan', 'enable_bitmapscan', 'enable_sort', 'enable_hashjoin',
                    'enable_mergejoin', 'enable_material', 'jit', 'max_parallel_workers_per_gather', 'lock_timeout',
                    'synchronous_commit', 'backend_flush_after']
                LOOP
                    EXECUTE format('ALTER ROLE %I IN DATABASE %I SET %I = %L',
                        current_user, current_database(), name, current_setting(name));
                END LOOP;
            END $$
            """)
    }
}
