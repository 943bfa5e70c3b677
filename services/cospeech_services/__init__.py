"""The cluster: Ray Serve deployments, Kafka consumers and the job API."""
