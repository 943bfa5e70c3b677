"""The source of the chart's Grafana dashboards. `make dashboards` writes them."""
