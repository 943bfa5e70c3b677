"""The source of the chart's Grafana dashboards."""
