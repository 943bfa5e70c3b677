# A trial on one node with 8 cores, 16 GB and no GPU, with its own Prometheus and Grafana.
api:
  replicas: 1
stages:
  pose: {maxReplicas: 2}
  tokenize: {maxReplicas: 1}
  score: {maxReplicas: 1}
  style: {maxReplicas: 1}
  speak: {maxReplicas: 2}
ray:
  cpuWorkers: {maxPods: 1, cpus: 5, memory: 6Gi}
s3:
  bundled:
    storage: {size: 20Gi}
monitoring:
  bundled: true
