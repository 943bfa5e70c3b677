# A trial on one node with 6 cores, 16 GB and no GPU, with its own Prometheus and Grafana.
api:
  replicas: 1
stages:
  pose: {maxReplicas: 2}
  tokenize: {maxReplicas: 1}
  score: {maxReplicas: 1}
  style: {maxReplicas: 1}
  speak: {maxReplicas: 2}
ray:
  # Low requests leave room for the second Ray that an upgrade starts beside the first.
  head:
    resources:
      requests: {cpu: 250m, memory: 1Gi}
  cpuWorkers: {maxPods: 1, cpus: 5, memory: 6Gi, requests: {cpu: 1, memory: 2Gi}}
s3:
  bundled:
    storage: {size: 20Gi}
monitoring:
  bundled: true
