# Many nodes, with style and speak on NVIDIA GPUs. The bundled servers are single nodes: add a
# copy of values-external.yaml to use replicated ones.
api:
  replicas: 3
limits:
  maxRunning: 64
consumers:
  ingest: {replicas: 4}
  assemble: {replicas: 4}
stages:
  pose: {minReplicas: 2, maxReplicas: 32}
  tokenize: {maxReplicas: 4}
  score: {maxReplicas: 4}
  style: {maxReplicas: 4, gpus: 0.25}
  speak: {minReplicas: 2, maxReplicas: 12, batch: 2, gpus: 0.25}
ray:
  head:
    resources:
      requests: {cpu: 2, memory: 8Gi}
      limits: {cpu: 4, memory: 8Gi}
  cpuWorkers: {minPods: 2, maxPods: 5, cpus: 8, memory: 16Gi}
  gpuWorkers: {minPods: 1, maxPods: 4}
modelCache:
  # Also set storage.className, unless the default class can be shared between nodes.
  accessMode: ReadWriteMany
kafka:
  partitions: 32
s3:
  bundled:
    storage: {size: 1Ti}
postgresql:
  bundled:
    storage: {size: 50Gi}
redis:
  maxMemory: 12gb
  bundled:
    storage: {size: 50Gi}
    resources:
      requests: {cpu: 500m, memory: 16Gi}
      limits: {memory: 16Gi}
