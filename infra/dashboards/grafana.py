"""The part of Grafana's dashboard format that ours use."""

from collections.abc import Mapping, Sequence
from typing import Any

type Json = dict[str, Any]
type Queries = Mapping[str, str]  # PromQL, by the legend of its series

_COLUMNS = 24
_SOURCE = {"type": "prometheus", "uid": "${datasource}"}
_LAST = {"calcs": ["lastNotNull"], "fields": "", "values": False}


def lines(title: str, description: str, unit: str, queries: Queries) -> Json:
    """Values over time."""
    options = {
        "legend": {"showLegend": True, "displayMode": "list", "placement": "bottom", "calcs": []},
        "tooltip": {"mode": "multi", "sort": "desc"},
    }
    # By name, so that a stage has one colour in every panel.
    field = {"unit": unit, "min": 0, "color": {"mode": "palette-classic-by-name"}}
    return _panel("timeseries", title, description, queries, options, field, height=8)


def number(
    title: str, description: str, unit: str, query: str, red_from: int | None = None
) -> Json:
    """One value, as it is now."""
    steps: list[Json] = [{"color": "text", "value": None}]
    if red_from is not None:
        steps.append({"color": "red", "value": red_from})
    options = {"reduceOptions": _LAST, "graphMode": "none", "colorMode": "value"}
    field = {"unit": unit, "decimals": 0, "thresholds": {"mode": "absolute", "steps": steps}}
    return _panel("stat", title, description, {title: query}, options, field, height=4)


def names(title: str, description: str, queries: Queries) -> Json:
    """The legends of the series that there are now, without their values."""
    options = {"reduceOptions": _LAST, "graphMode": "none", "colorMode": "none", "textMode": "name"}
    return _panel("stat", title, description, queries, options, {}, height=4)


def bars(title: str, description: str, unit: str, queries: Queries) -> Json:
    """Values side by side, as they are now."""
    options = {"reduceOptions": _LAST, "orientation": "horizontal", "displayMode": "basic"}
    [legend] = queries
    field = {
        "unit": unit,
        "min": 0,
        "color": {"mode": "fixed", "fixedColor": "blue"},
        # Grafana shows no legend beside a bar that is alone, unless it is the field's own name.
        "displayName": legend.replace("{{", "${__field.labels.").replace("}}", "}"),
    }
    if unit == "percentunit":
        field["max"] = 1  # or the largest share would fill its bar
    return _panel("bargauge", title, description, queries, options, field, height=8)


def repeated(panel: Json, variable: str) -> Json:
    """A copy for each value of the variable, side by side."""
    return panel | {"repeat": variable, "repeatDirection": "h", "maxPerRow": 3}


def choice(label: str, selector: str) -> Json:
    """A menu of a label's values. "All" also matches series that lack the label."""
    return {
        "type": "query",
        "name": label,
        "datasource": _SOURCE,
        "query": f"label_values({selector}, {label})",
        "refresh": 2,  # whenever the time range changes
        "sort": 1,
        "includeAll": True,
        "allValue": ".*",
        "current": {"text": "All", "value": "$__all"},
    }


def dashboard(
    name: str, title: str, choices: Sequence[Json], rows: Sequence[Sequence[Json]]
) -> Json:
    panels: list[Json] = []
    top = 0
    for row in rows:
        width = _COLUMNS // len(row)
        for column, panel in enumerate(row):
            place = panel["gridPos"] | {"w": width, "x": column * width, "y": top}
            panels.append(panel | {"id": len(panels) + 1, "gridPos": place})
        top += max(panel["gridPos"]["h"] for panel in row)
    source = {"type": "datasource", "name": "datasource", "query": "prometheus"}
    return {
        "uid": f"cospeech-{name}",
        "title": f"cospeech: {title}",
        "tags": ["cospeech"],
        "schemaVersion": 42,
        "editable": False,
        "graphTooltip": 1,  # one crosshair for all panels
        "refresh": "30s",
        "time": {"from": "now-3h", "to": "now"},
        "links": [
            {"type": "dashboards", "tags": ["cospeech"], "keepTime": True, "includeVars": True}
        ],
        "templating": {"list": [source, *choices]},
        "panels": panels,
    }


def _panel(
    kind: str,
    title: str,
    description: str,
    queries: Queries,
    options: Json,
    field: Json,
    height: int,
) -> Json:
    over_time = kind == "timeseries"
    return {
        "type": kind,
        "title": title,
        "description": description,
        "datasource": _SOURCE,
        "gridPos": {"h": height},
        "options": options,
        "fieldConfig": {"defaults": field, "overrides": []},
        "targets": [
            {
                "refId": chr(ord("A") + index),
                "expr": query,
                "legendFormat": legend,
                "range": over_time,
                "instant": not over_time,
            }
            for index, (legend, query) in enumerate(queries.items())
        ],
    }
