# `python infra/chart_values.py` makes values.schema.json and docs/kubernetes-values.md from this
# file. A comment above a key describes it, and one after it narrows its type. A key with neither
# is like the last key of that name.

image:
  # Where you pushed cospeech's images.
  repository: cospeech # text
  # The images' tag, less its `-cpu` or `-cuda`. Empty means the chart's `appVersion`.
  version: ""
  # For every image.
  pullPolicy: IfNotPresent # {enum: [Always, IfNotPresent, Never]}
  # Names of Secrets that open the registries.
  pullSecrets: [] # texts

# A Secret of yours, in place of the generated one. It needs the same keys.
existingSecret: ""

ca:
  # A Secret with the certificates to trust for external servers, in place of the system's.
  secret: ""
  # The key in that Secret.
  key: ca.crt # text

# More variables for cospeech's own containers, such as `HF_ENDPOINT` or `COSPEECH_WINDOW`.
extraEnv: {} # {additionalProperties: {type: [string, number]}, propertyNames: {pattern: "^[A-Za-z_]\\w*$"}}
# For every pod but the GPU workers. The images are built for amd64 alone.
nodeSelector: {kubernetes.io/arch: amd64} # labels
# For the same pods.
tolerations: [] # objects
# The most that a pod may put in `/tmp`. Assemble holds a video and its dub there.
scratchSize: 120Gi # quantity
# How long a stopping pod may take to finish its work.
drainSeconds: 120 # count

limits:
  # The largest upload, for a token with no quota of its own.
  maxBytes: 51000000000 # count
  # The most unfinished jobs, for such a token.
  maxQueued: 10000 # count
  # How many of one token's short videos run at once, and how many of its long ones.
  maxRunning: 16 # count
  # How long a job and its media stay after it ends.
  keepDays: 30 # positive

# Translators that a job may name, beside `t5-small` and M2M100. They are fetched on install.
translators: [] # {items: {type: string, pattern: "^(t5-small|\\w[\\w.-]*/\\w[\\w.-]*)$"}}

api:
  # It keeps no state, so any number will do.
  replicas: 2 # count
  # Requests and limits.
  resources: # resources
    requests: {cpu: 100m, memory: 384Mi}
    limits: {cpu: 2, memory: 1Gi}
  service:
    # The API speaks plain HTTP. Put TLS in front of it before it leaves the cluster.
    type: ClusterIP # {enum: [ClusterIP, NodePort, LoadBalancer]}
    # For the Service.
    annotations: {} # labels
  ingress:
    # The API's public name. Empty means no Ingress.
    host: "" # {pattern: "^[a-z0-9.-]*$"}
    # Empty means the cluster's default.
    className: ""
    # The host's certificate. Empty leaves TLS to the controller.
    tlsSecret: ""
    # Lift your controller's limits on body size and time here: uploads are large.
    annotations: {} # labels

# The one pod that sends work to Kafka, expires jobs and serves the metrics.
keeper:
  resources:
    requests: {cpu: 100m, memory: 512Mi}
    limits: {cpu: 2, memory: 2Gi}

consumers:
  # Reads, transcribes, translates and casts the script. Each of its two lanes may hold a translator.
  ingest:
    replicas: 1
    resources:
      requests: {cpu: 250m, memory: 1536Mi}
      limits: {cpu: 2, memory: 8Gi}
  # Checks the lines by ear, if asked, mixes them and writes the dub.
  assemble:
    replicas: 1
    resources:
      requests: {cpu: 250m, memory: 768Mi}
      limits: {cpu: 2, memory: 4Gi}
  # Measures a model before its promotion.
  gate:
    replicas: 1
    resources:
      requests: {cpu: 50m, memory: 512Mi}
      limits: {cpu: 4, memory: 6Gi}

stages:
  pose:
    # Replicas that stay when there is no lag.
    minReplicas: 1 # {minimum: 0}
    # At most `kafka.partitions`.
    maxReplicas: 4 # count
    # Waiting messages that earn one replica.
    lagPerReplica: 2 # positive
    # Messages that a replica works on at once.
    batch: 1 # count
    # Cores that Ray sets aside for a replica. It has a thread for each whole one, and at least one.
    cpus: 1 # positive
  # As `pose`.
  tokenize: {minReplicas: 1, maxReplicas: 2, lagPerReplica: 8, batch: 1, cpus: 0.25}
  # As `pose`.
  score: {minReplicas: 1, maxReplicas: 2, lagPerReplica: 8, batch: 1, cpus: 0.25}
  style:
    minReplicas: 1
    maxReplicas: 2
    lagPerReplica: 8
    batch: 1
    cpus: 0.5
    # A replica's share of one GPU.
    gpus: 0 # {type: number, minimum: 0, maximum: 1}
  # As `style`.
  speak: {minReplicas: 1, maxReplicas: 4, lagPerReplica: 2, batch: 1, cpus: 1, gpus: 0}

scaling:
  # How long lag must last to add a replica.
  upSeconds: 10 # {minimum: 0}
  # How long its absence must last to remove one.
  downSeconds: 300 # {minimum: 0}
  # How long a worker pod stays once it has no replica.
  idleSeconds: 120 # {minimum: 0}

ray:
  # The head runs no stage.
  head:
    resources:
      requests: {cpu: 500m, memory: 2Gi}
      limits: {cpu: 2, memory: 4Gi}
  cpuWorkers:
    # Pods that always run. KubeRay needs one to call the service ready.
    minPods: 1 # count
    # The most pods that Ray's autoscaler may ask for.
    maxPods: 3 # count
    # A pod's limit in cores, which Ray shares among replicas.
    cpus: 4 # count
    # Its limit in memory.
    memory: 8Gi # quantity
    # Its requests, if less than its limits.
    requests: {} # amounts
  gpuWorkers:
    # This group exists only if a stage has `gpus`. Each pod has one GPU.
    minPods: 0 # {minimum: 0}
    maxPods: 2
    cpus: 4
    memory: 16Gi
    requests: {}
    # For every pod with a GPU, training's too.
    nodeSelector: {kubernetes.io/arch: amd64} # labels
    # For the same pods.
    tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}] # objects
    # Where NVIDIA's runtime is not the default.
    runtimeClassName: ""

modelCache:
  # False forbids every download, so the volume must hold the models already.
  download: true
  # ReadWriteOnce works anywhere, but keeps all pods that use models on one node.
  accessMode: ReadWriteOnce # {enum: [ReadWriteOnce, ReadWriteMany]}
  storage:
    # It can grow later, if its class allows.
    size: 20Gi # quantity
    # Empty means the cluster's default.
    className: ""
    # A claim of yours, in place of a new one.
    existingClaim: ""

training:
  # Of this training: each new name starts one. Empty means none.
  name: "" # {pattern: "^([a-z0-9]([a-z0-9-]{0,10}[a-z0-9])?)?$"}
  # NAME, for the data set under `datasets/NAME/` in the bucket.
  dataset: "" # {pattern: "^([A-Za-z0-9][A-Za-z0-9._-]*)?$"}
  # The speech model or the gesture LM.
  model: speech # {enum: [speech, lm]}
  # Options of `cospeech train speech`, such as `{epochs: 20, alignment-weight: 0.5}`.
  options: {} # training-options
  # Pods that train side by side.
  workers: 1 # count
  # Whether each has a GPU.
  gpu: false
  # Each worker's cores.
  cpus: 2 # count
  # Each worker's memory, and the head's, which reads the data set.
  memory: 8Gi # quantity

kafka:
  # Of each topic. It can grow but never shrink.
  partitions: 8 # count
  # Copies of each partition. Over 1 needs an external Kafka.
  replication: 1 # count
  # Of every topic and consumer group.
  prefix: cospeech # {pattern: "^[A-Za-z0-9_-]+$"}
  external:
    # `HOST:PORT,HOST:PORT`. Empty runs the bundled one.
    servers: "" # {pattern: "^([^,/\\s]+:\\d+(,[^,/\\s]+:\\d+)*)?$"}
    # How to reach it.
    protocol: SASL_SSL # {enum: [PLAINTEXT, SSL, SASL_PLAINTEXT, SASL_SSL]}
    # For SASL.
    mechanism: SCRAM-SHA-512 # {enum: [PLAIN, SCRAM-SHA-256, SCRAM-SHA-512]}
    # For SASL.
    user: ""
    # Where its password is: a Secret's name, and the key in it.
    password: {secret: "", key: password}
  # The single-node server: its `image`, `storage` and `resources`.
  bundled:
    image: apache/kafka:4.4.0 # text
    storage: {size: 10Gi, className: "", existingClaim: ""}
    resources:
      requests: {cpu: 100m, memory: 1Gi}
      limits: {cpu: 2, memory: 1536Mi}

s3:
  # It is made if it is absent.
  bucket: cospeech # {pattern: "^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$"}
  # The bucket's.
  region: us-east-1 # text
  external:
    # `https://HOST[:PORT]`. Empty runs the bundled MinIO.
    url: "" # {pattern: "^(https?://[^/@\\s]+)?$"}
    # Where its access key is.
    accessKey: {secret: "", key: accessKey}
    # Where its secret key is.
    secretKey: {secret: "", key: secretKey}
  # As for Kafka. Silo is the maintained fork of MinIO, whose own images are withdrawn.
  bundled:
    image: pgsty/silo:RELEASE.2026-11-12T00-00-00Z
    storage: {size: 100Gi, className: "", existingClaim: ""}
    resources:
      requests: {cpu: 100m, memory: 384Mi}
      limits: {cpu: 2, memory: 2Gi}

postgresql:
  external:
    # `postgresql://USER@HOST:PORT/NAME?sslmode=verify-full`. Empty runs the bundled one.
    url: "" # {pattern: "^(postgresql://[^:@/\\s]+@[^@\\s]+)?$"}
    # Where its password is.
    password: {secret: "", key: password}
  # As for Kafka.
  bundled:
    image: postgres:18.7-trixie
    storage: {size: 10Gi, className: "", existingClaim: ""}
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {cpu: 2, memory: 2Gi}

redis:
  external:
    # `rediss://HOST:PORT/DB`, or `redis://` without TLS. Empty runs the bundled one.
    url: "" # {pattern: "^(rediss?://([^:@/\\s]+@)?[^@\\s]+)?$"}
    # Where its password is, if it has one.
    password: {secret: "", key: password}
  # When the bundled one holds this much, work waits for room. Keep it under its memory limit.
  maxMemory: 3gb # {pattern: "^[1-9][0-9]*[mg]b$"}
  # As for Kafka. It holds every stored video's keypoints in memory.
  bundled:
    image: redis:8.12.0
    storage: {size: 10Gi, className: "", existingClaim: ""}
    resources:
      requests: {cpu: 50m, memory: 256Mi}
      limits: {cpu: 1, memory: 4Gi}

mlflow:
  external:
    # `https://HOST`, of a server that serves its artifacts. Empty runs the bundled one.
    url: "" # {pattern: "^(https?://[^@\\s]+)?$"}
    # For basic authentication. With no user, the password is sent as a bearer token.
    user: ""
    # Where its password is, if it has one.
    password: {secret: "", key: password}
  # As for Kafka. It runs from cospeech's own image.
  bundled:
    storage: {size: 10Gi, className: "", existingClaim: ""}
    resources:
      requests: {cpu: 50m, memory: 512Mi}
      limits: {cpu: 1, memory: 2Gi}

monitoring:
  # Runs a Prometheus and a Grafana. Otherwise the chart provisions yours.
  bundled: false
  # For the ServiceMonitor and the rules, if your Prometheus selects them by label.
  labels: {} # labels
  # By which your Grafana's sidecar finds dashboards.
  dashboardLabels: {grafana_dashboard: "1"} # labels
  # The bundled Prometheus.
  prometheus:
    image: prom/prometheus:v3.16.0
    storage: {size: 5Gi, className: "", existingClaim: ""}
    resources:
      requests: {cpu: 50m, memory: 128Mi}
      limits: {cpu: 1, memory: 1Gi}
  # The bundled Grafana.
  grafana:
    image: grafana/grafana:13.3.2
    storage: {size: 1Gi, className: "", existingClaim: ""}
    resources:
      requests: {cpu: 50m, memory: 256Mi}
      limits: {cpu: 1, memory: 1Gi}

networkPolicy:
  # Without the policies, any pod in the cluster can change the bundled MLflow's models.
  enabled: true
  # Where KubeRay's operator runs. It cannot start the stages from anywhere else.
  operatorNamespace: ray-system # text
  # Where your Prometheus runs.
  monitoringNamespace: monitoring # text
  # Peers that may reach the API, as in a NetworkPolicy. Empty means anyone.
  apiFrom: [] # objects
