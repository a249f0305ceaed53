# /etc/patroni/config.yml, which Debian's unit reads.
scope: virga
name: @NAME@

restapi:
  listen: @ADDRESS@:8008
  connect_address: @ADDRESS@:8008
  authentication: {username: patroni, password: "@PATRONI_PASSWORD@"}

# Not `etcd3`, with which Patroni 3.0 can lose acknowledged writes: a former primary that was cut off trusts its stale
# copy of etcd, and overwrites the new primary's lock. With this API, etcd itself checks who holds the lock.
etcd:
  hosts: ["@HOST1@:2379", "@HOST2@:2379", "@HOST3@:2379"]
  protocol: https
  cacert: /etc/patroni/authority.crt
  cert: /etc/patroni/host.crt
  key: /etc/patroni/host.key

# Read only at the cluster's first start. After that, `patronictl edit-config` changes what is under `dcs`.
bootstrap:
  dcs:
    # A silent primary is replaced after `ttl` seconds, which must be at least loop_wait + 2 * retry_timeout.
    # Virga counts on no less than these 10, to keep its reads away from a primary that has been replaced.
    ttl: 10
    loop_wait: 2
    retry_timeout: 4
    # A commit waits for a standby, even if there is none, and only that standby can be promoted.
    synchronous_mode: true
    synchronous_mode_strict: true
    # A primary that has crashed is replaced, since its recovery could take any time.
    primary_start_timeout: 0
    postgresql:
      use_pg_rewind: true
      use_slots: true
      parameters:
        # Three replicas of each service can open about 200.
        max_connections: 250
        # A vacuum's pages would otherwise reach the disk in bursts, which delay commits.
        backend_flush_after: 2MB
        # What a former primary needs to rejoin without a whole new copy.
        wal_keep_size: 256MB
        # A standby that has stalled may not fill the primary's disk.
        max_slot_wal_keep_size: 8GB
        # Writes wait until a standby follows the new primary, and its first attempt comes too early.
        wal_retrieve_retry_interval: 500ms
        # Patroni decides what follows a crash.
        restart_after_crash: "off"
        # These free the locks and connections of a host that has vanished.
        wal_sender_timeout: 10s
        wal_receiver_timeout: 10s
        tcp_keepalives_idle: 4
        tcp_keepalives_interval: 2
        tcp_keepalives_count: 3
        tcp_user_timeout: 10000
  initdb: [data-checksums, {encoding: UTF8}, {locale: C.UTF-8}]
  # Patroni adds the connection string.
  post_bootstrap: /usr/lib/postgresql/15/bin/psql --set ON_ERROR_STOP=1 --file /etc/patroni/database.sql --dbname

postgresql:
  listen: @ADDRESS@:5432
  connect_address: @ADDRESS@:5432
  bin_dir: /usr/lib/postgresql/15/bin
  data_dir: /var/lib/postgresql/virga
  pgpass: /var/lib/postgresql/virga.pgpass
  use_unix_socket: true
  parameters:
    unix_socket_directories: /var/run/postgresql
  authentication:
    superuser: {username: postgres}
    replication: {username: replicator, password: "@REPLICATION_PASSWORD@"}
    rewind: {username: rewinder, password: "@REWIND_PASSWORD@"}
  pg_hba:
    - local all postgres peer
    - host virga virga @HOST1@/32 scram-sha-256
    - host virga virga @HOST2@/32 scram-sha-256
    - host virga virga @HOST3@/32 scram-sha-256
    - host replication replicator @HOST1@/32 scram-sha-256
    - host replication replicator @HOST2@/32 scram-sha-256
    - host replication replicator @HOST3@/32 scram-sha-256
    - host postgres rewinder @HOST1@/32 scram-sha-256
    - host postgres rewinder @HOST2@/32 scram-sha-256
    - host postgres rewinder @HOST3@/32 scram-sha-256
  basebackup: {checkpoint: fast}
  remove_data_directory_on_rewind_failure: true

# Resets a primary whose Patroni has hung, if the user postgres may write to the device. See docs/failover.md.
watchdog:
  mode: automatic
  device: /dev/watchdog
  safety_margin: 2
