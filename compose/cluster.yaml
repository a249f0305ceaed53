# Two replicas of each service on PostgreSQL and S3, behind Caddy. Set VIRGA_DOMAIN. See docs/cluster.md.
name: virga-cluster

x-virga: &virga
  image: virga:local
  pull_policy: never
  restart: unless-stopped
  # A service takes up to 12 seconds to drain.
  stop_grace_period: 15s
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]

x-variables: &variables
  VIRGA_SECRETS: /secrets/keys
  VIRGA_RECORDS_URL: http://records-1:8471,http://records-2:8471

x-on-postgres: &on-postgres
  <<: *virga
  volumes: [keys:/secrets/keys:ro, database-secrets:/secrets/database:ro]
  depends_on:
    postgres: {condition: service_healthy}

x-database-variables: &database-variables
  <<: *variables
  VIRGA_DATABASE_URL: postgresql://virga@postgres:5432/virga
  PGPASSFILE: /secrets/database/pgpass

x-after-secrets: &after-secrets
  secrets: {condition: service_completed_successfully}

x-health: &health {interval: 5s, timeout: 5s, start_period: 60s}

services:
  secrets:
    <<: *virga
    build: {context: .., dockerfile: compose/Dockerfile}
    pull_policy: build
    restart: "no"
    command: [create-cluster-secrets, /secrets/keys, /secrets/database, /secrets/s3]
    volumes: [keys:/secrets/keys, database-secrets:/secrets/database, s3-secrets:/secrets/s3]

  caddy:
    image: caddy:2.11
    restart: unless-stopped
    command: [caddy, run, --config, /etc/caddy/Caddyfile]
    ports: ["80:80", "443:443", "443:443/udp"]
    environment:
      VIRGA_DOMAIN: ${VIRGA_DOMAIN:?set it to the name that clients reach this host at}
      XDG_DATA_HOME: /data
    volumes: [./Caddyfile:/etc/caddy/Caddyfile:ro, certificates:/data]
    networks: [front]
    depends_on:
      gateway-1: {condition: service_healthy}
      gateway-2: {condition: service_healthy}
    healthcheck: {<<: *health, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:2080/"]}

  gateway-1: &gateway
    <<: *virga
    command: [virga-gateway]
    environment:
      <<: *variables
      VIRGA_LISTEN: 0.0.0.0:8470
      VIRGA_ADMIN_LISTEN: 0.0.0.0:8475
      VIRGA_PUBLIC_URL: https://${VIRGA_DOMAIN}
      # Docker takes its networks from these ranges, and only containers can reach a gateway.
      VIRGA_TRUSTED_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      VIRGA_SMTP_URL: ${VIRGA_SMTP_URL:-}
      VIRGA_MAIL_FROM: ${VIRGA_MAIL_FROM:-}
      VIRGA_QUERIES_URL: http://queries-1:8472,http://queries-2:8472
      VIRGA_ASSETS_URL: http://assets-1:8473,http://assets-2:8473
      VIRGA_SUBSCRIPTIONS_URL: http://subscriptions-1:8474,http://subscriptions-2:8474
      # For `docker compose exec gateway-1 virga …`.
      VIRGA_URL: http://127.0.0.1:8475
      VIRGA_ADMIN_TOKEN_FILE: /secrets/keys/admin.key
    volumes: [keys:/secrets/keys:ro]
    networks: [front, default]
    depends_on: *after-secrets
    healthcheck: {<<: *health, test: [CMD, virga-gateway, --check]}
  gateway-2: *gateway

  records-1: &records
    <<: *on-postgres
    command: [virga-records]
    environment: {<<: *database-variables, VIRGA_LISTEN: 0.0.0.0:8471}
    healthcheck: {<<: *health, test: [CMD, virga-records, --check]}
  records-2: *records

  queries-1: &queries
    <<: *on-postgres
    command: [virga-queries]
    environment: {<<: *database-variables, VIRGA_LISTEN: 0.0.0.0:8472}
    healthcheck: {<<: *health, test: [CMD, virga-queries, --check]}
  queries-2: *queries

  assets-1: &assets
    <<: *virga
    command: [virga-assets]
    environment: &asset-variables
      <<: *database-variables
      VIRGA_LISTEN: 0.0.0.0:8473
      VIRGA_S3_URL: http://s3:8333/virga
      # Docker adds its own proxy variables to every container.
      no_proxy: s3
      VIRGA_S3_ACCESS_KEY_FILE: /secrets/s3/access-key
      VIRGA_S3_SECRET_KEY_FILE: /secrets/s3/secret-key
    volumes: [keys:/secrets/keys:ro, database-secrets:/secrets/database:ro, s3-secrets:/secrets/s3:ro]
    depends_on:
      postgres: {condition: service_healthy}
      bucket: {condition: service_completed_successfully}
    healthcheck: {<<: *health, test: [CMD, virga-assets, --check]}
  assets-2: *assets

  subscriptions-1: &subscriptions
    <<: *on-postgres
    command: [virga-subscriptions]
    environment: {<<: *database-variables, VIRGA_LISTEN: 0.0.0.0:8474, VIRGA_PUBLIC_URL: "https://${VIRGA_DOMAIN}"}
    healthcheck: {<<: *health, test: [CMD, virga-subscriptions, --check]}
  subscriptions-2: *subscriptions

  # Runs with COMPOSE_PROFILES=backups. See docs/backup.md.
  backups:
    <<: *virga
    profiles: [backups]
    command: [virga, backups, schedule]
    environment:
      <<: *asset-variables
      VIRGA_BACKUP_TO: ${VIRGA_BACKUP_TO:-/backups}
      VIRGA_BACKUP_EVERY: ${VIRGA_BACKUP_EVERY:-}
      VIRGA_BACKUP_AT: ${VIRGA_BACKUP_AT:-}
      VIRGA_BACKUP_KEEP: ${VIRGA_BACKUP_KEEP:-}
      VIRGA_BACKUP_S3_REGION: ${VIRGA_BACKUP_S3_REGION:-}
      VIRGA_BACKUP_S3_ACCESS_KEY: ${VIRGA_BACKUP_S3_ACCESS_KEY:-}
      VIRGA_BACKUP_S3_SECRET_KEY: ${VIRGA_BACKUP_S3_SECRET_KEY:-}
    # A restore writes the keys.
    volumes: [keys:/secrets/keys, database-secrets:/secrets/database:ro, s3-secrets:/secrets/s3:ro, backups:/backups]
    depends_on:
      gateway-1: {condition: service_healthy}

  postgres:
    image: postgres:15-bookworm
    restart: unless-stopped
    shm_size: 256mb
    command:
      - postgres
      - --listen_addresses=0.0.0.0
      - --port=5432
      # The replicas can open 132 connections, and the default limit is 100.
      - --max_connections=200
      # A vacuum's pages would otherwise reach the disk in bursts, which delay commits.
      - --backend_flush_after=2MB
    environment:
      PGDATA: /var/lib/postgresql/data
      POSTGRES_USER: virga
      POSTGRES_PASSWORD_FILE: /secrets/database/password
    volumes: [postgres:/var/lib/postgresql/data, database-secrets:/secrets/database:ro]
    depends_on: *after-secrets
    # Over TCP, because the server that sets up a new database listens only on a socket.
    healthcheck: {<<: *health, test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=virga]}

  s3:
    image: &seaweedfs chrislusf/seaweedfs:4.18
    restart: unless-stopped
    stop_grace_period: 45s
    entrypoint: [weed]
    # The master, volume and filer ports ask for no credentials, so they stay on the container's loopback.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -master.port=9333
      - -master.peers=none
      - -master.telemetry=false
      - -volume.port=8080
      - -volume.max=1000
      - -volume.preStopSeconds=0
      - -filer.port=8888
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
      - -s3.config=/secrets/s3/users.json
    volumes: [blobs:/data, s3-secrets:/secrets/s3:ro]
    depends_on: *after-secrets
    healthcheck: {<<: *health, test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]}

  bucket:
    image: *seaweedfs
    network_mode: service:s3
    entrypoint: [sh, -c]
    command:
      - |
        weed shell -master=127.0.0.1:9333 <<END
        s3.bucket.create -name virga
        fs.configure -locationPrefix=/buckets/virga/ -fsync -apply
        END
    depends_on:
      s3: {condition: service_healthy}

networks:
  front:

volumes:
  keys:
  database-secrets:
  s3-secrets:
  postgres:
  blobs:
  certificates:
  backups:
