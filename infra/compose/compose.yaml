# A trial on one machine. See docs/images.md.
name: cospeech

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  init: true
  networks: [inside]
  restart: unless-stopped
  logging: { driver: local } # the default driver never drops old lines

x-cospeech: &cospeech
  <<: *confined
  image: ${COSPEECH_IMAGE:-cospeech:0.1.0-cpu}
  platform: linux/amd64
  # /tmp is a volume, as a video may not fit in memory.
  volumes: [/tmp, "models:/var/cache/cospeech"]
  environment: &settings
    COSPEECH_DATABASE_URL: postgresql://cospeech@postgresql:5432/cospeech
    COSPEECH_DATABASE_PASSWORD: &postgresql-password ${POSTGRESQL_PASSWORD:?run infra/compose/secrets.sh first}
    COSPEECH_KAFKA_SERVERS: kafka:9092
    COSPEECH_S3_URL: http://minio:9000
    COSPEECH_S3_ACCESS_KEY: cospeech
    COSPEECH_S3_SECRET_KEY: &s3-key ${S3_SECRET_KEY:?run infra/compose/secrets.sh first}
    COSPEECH_REDIS_URL: redis://redis:6379/0
    COSPEECH_REDIS_PASSWORD: &redis-password ${REDIS_PASSWORD:?run infra/compose/secrets.sh first}
    MLFLOW_TRACKING_URI: http://mlflow:5000
    HF_HUB_OFFLINE: "1"

x-done: &done { condition: service_completed_successfully }

x-service: &service
  <<: *cospeech
  depends_on: &prepared
    migrate: *done
    topics: *done
    mlflow: { condition: service_healthy }
    redis: { condition: service_started }

x-check: &check { interval: 15s, timeout: 10s, start_period: 5m }

x-consumer: &consumer
  <<: *service
  depends_on: { <<: *prepared, models: *done }
  stop_grace_period: 2m # to finish the task in hand
  healthcheck:
    <<: *check
    test: find /tmp/alive -mmin -2 | grep -q .

services:
  api:
    <<: *service
    command: cospeech-server api --host 0.0.0.0 --port 8000
    networks: [inside, outside]
    ports: ["127.0.0.1:${API_PORT:-8000}:8000"]
    healthcheck: { <<: *check, test: "wget -qO- http://127.0.0.1:8000/readyz" }

  keeper:
    <<: *service
    command: cospeech-server keeper --host 0.0.0.0 --port 9464
    healthcheck: { <<: *check, test: "wget -qO- http://127.0.0.1:9464/healthz" }

  media:
    <<: *consumer
    command: cospeech-server consume ingest assemble gate --alive /tmp/alive

  gestures:
    <<: *consumer
    command: cospeech-server consume pose tokenize score --alive /tmp/alive

  speech:
    <<: *consumer
    command: cospeech-server consume style speak --alive /tmp/alive

  migrate:
    <<: *cospeech
    command: cospeech-server migrate
    restart: "no"
    depends_on: [minio, postgresql]
    environment:
      <<: *settings
      COSPEECH_ADMIN_TOKEN: ${ADMIN_TOKEN:?run infra/compose/secrets.sh first}

  topics:
    <<: *cospeech
    command: cospeech-server topics
    restart: "no"
    depends_on: [kafka]

  # The only container that calls out. It holds no secret.
  models:
    <<: *cospeech
    command: sh -c "cospeech models pull && cospeech models pull mos"
    restart: "no"
    networks: [outside]
    environment: [HF_ENDPOINT, PIP_INDEX_URL]

  # A new volume is root's, unless the image has a folder of its user's in that place.
  folders:
    <<: *cospeech
    command: >-
      sh -c "mkdir -p /minio/objects /mlflow/registry
      && chown 1000 /minio/objects /mlflow/registry"
    restart: "no"
    user: "0"
    cap_add: [CHOWN]
    environment: {}
    volumes: ["minio:/minio", "mlflow:/mlflow"]

  mlflow:
    <<: *cospeech
    command: >-
      mlflow server --host 0.0.0.0 --port 5000 --workers 1
      --allowed-hosts mlflow:5000,127.0.0.1:5000
      --backend-store-uri sqlite:////mlflow/registry/mlflow.db
      --artifacts-destination /mlflow/registry/artifacts
    environment: { MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false" }
    depends_on: { folders: *done }
    volumes: [/tmp, "mlflow:/mlflow"]
    healthcheck: { <<: *check, test: "wget -qO- http://127.0.0.1:5000/health" }

  kafka:
    <<: *confined
    image: apache/kafka:4.4.0
    user: "1000:1000"
    # The image's own start writes its settings into the root.
    command:
      - bash
      - -ec
      - |
        /opt/kafka/bin/kafka-storage.sh format --ignore-formatted \
          --cluster-id Y29zcGVlY2gtY29tcG9zZQ --config /etc/kafka.properties
        exec /opt/kafka/bin/kafka-server-start.sh /etc/kafka.properties
    environment: { KAFKA_HEAP_OPTS: -Xmx512m, LOG_DIR: /tmp/logs }
    volumes: [/tmp, "kafka:/var/lib/kafka/data", "./kafka.properties:/etc/kafka.properties:ro"]

  # MinIO's own images were withdrawn. Silo is its maintained fork.
  minio:
    <<: *confined
    image: pgsty/silo:RELEASE.2026-11-12T00-00-00Z
    user: "1000:1000"
    command: server /data/objects
    environment:
      MINIO_ROOT_USER: cospeech
      MINIO_ROOT_PASSWORD: *s3-key
      MINIO_BROWSER: "off"
      MINIO_UPDATE: "off"
    depends_on: { folders: *done }
    tmpfs: [/tmp]
    volumes: ["minio:/data"]

  postgresql:
    <<: *confined
    image: postgres:18.7-trixie
    user: "999:999"
    environment:
      POSTGRES_USER: cospeech
      POSTGRES_PASSWORD: *postgresql-password
    tmpfs: [/tmp, "/var/run/postgresql:uid=999,gid=999"]
    volumes: ["postgresql:/var/lib/postgresql"]

  redis:
    <<: *confined
    image: redis:8.12.0
    user: "999:999"
    # On standard input, as every user of the machine can read a command's arguments.
    command:
      - bash
      - -c
      - exec redis-server - --dir /data --appendonly yes <<< "requirepass $$REDIS_PASSWORD"
    environment: { REDIS_PASSWORD: *redis-password }
    tmpfs: [/tmp]
    volumes: ["redis:/data"]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.16.0
    user: "65534:65534"
    volumes:
      - prometheus:/prometheus
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../../helm/cospeech/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    <<: *confined
    image: grafana/grafana:13.3.2
    user: "472:0"
    networks: [inside, outside]
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run infra/compose/secrets.sh first}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/dashboards/jobs.json
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      # It would try to update its Prometheus plugin in the read-only root, and lose it.
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - /tmp
      - grafana:/var/lib/grafana
      - ./grafana/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./grafana/datasources:/etc/grafana/provisioning/datasources:ro
      - ../../helm/cospeech/files/dashboards:/etc/dashboards:ro

networks:
  inside: { internal: true }
  outside: {} # Docker publishes no port of a container that is only on an internal network

volumes:
  grafana:
  kafka:
  minio:
  mlflow:
  models:
  postgresql:
  prometheus:
  redis:
