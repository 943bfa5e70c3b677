# All five servers swapped for your own, over TLS. Copy it, keep the parts that you need, and put
# in your hosts and the names of your Secrets.
ca:
  secret: company-ca
kafka:
  replication: 3
  external:
    servers: kafka-1.example.com:9093,kafka-2.example.com:9093
    user: cospeech
    password: {secret: kafka-user}
s3:
  external:
    url: https://s3.example.com
    accessKey: {secret: s3-user}
    secretKey: {secret: s3-user}
postgresql:
  external:
    url: postgresql://cospeech@postgresql.example.com:5432/cospeech?sslmode=verify-full
    password: {secret: postgresql-user}
redis:
  external:
    url: rediss://redis.example.com:6379/0
    password: {secret: redis-user}
mlflow:
  external:
    url: https://mlflow.example.com
    user: cospeech
    password: {secret: mlflow-user}
