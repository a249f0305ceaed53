# Turns cluster.yaml's PostgreSQL into a Citus coordinator with two workers: COMPOSE_FILE=cluster.yaml:citus.yaml.
# UNTRIED: no Docker engine has run this file or its image. See docs/citus.md.

x-health: &health {interval: 5s, timeout: 5s, start_period: 60s}

x-node: &node
  image: &citus citusdata/citus:13.2.0-pg15
  command:
    - postgres
    - --listen_addresses=0.0.0.0
    - --port=5432
    - --shared_preload_libraries=citus
    # Each connection to the coordinator can open one to every worker.
    - --max_connections=200
    - --backend_flush_after=2MB
    # A rebalance copies shards by logical replication, while they take writes.
    - --wal_level=logical
    - --max_worker_processes=32
    # A commit that a crash has left half done keeps its locks until Citus looks, which by default is once a minute.
    - --citus.recover_2pc_interval=2s
    - --citus.local_hostname=127.0.0.1
    - --citus.node_conninfo=sslmode=prefer

x-worker: &worker
  <<: *node
  restart: unless-stopped
  shm_size: 256mb
  environment:
    PGDATA: /var/lib/postgresql/data
    POSTGRES_USER: virga
    POSTGRES_PASSWORD_FILE: /secrets/database/password
  depends_on:
    secrets: {condition: service_completed_successfully}
  healthcheck: {<<: *health, test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=virga]}

x-after-joining: &after-joining
  depends_on:
    join: {condition: service_completed_successfully}

services:
  postgres: *node

  worker-1:
    <<: *worker
    volumes: [worker-1:/var/lib/postgresql/data, database-secrets:/secrets/database:ro]
  worker-2:
    <<: *worker
    volumes: [worker-2:/var/lib/postgresql/data, database-secrets:/secrets/database:ro]

  join:
    image: *citus
    entrypoint: [join-citus]
    command: [postgres:5432, worker-1:5432, worker-2:5432]
    environment: {PGUSER: virga, PGDATABASE: virga, PASSWORD_FILE: /secrets/database/password}
    volumes: [./join-citus:/usr/local/bin/join-citus:ro, database-secrets:/secrets/database:ro]
    depends_on:
      postgres: {condition: service_healthy}
      worker-1: {condition: service_healthy}
      worker-2: {condition: service_healthy}

  records-1: *after-joining
  records-2: *after-joining
  queries-1: *after-joining
  queries-2: *after-joining
  assets-1: *after-joining
  assets-2: *after-joining
  subscriptions-1: *after-joining
  subscriptions-2: *after-joining

volumes:
  worker-1:
  worker-2:
