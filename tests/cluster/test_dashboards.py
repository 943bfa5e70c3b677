"""The dashboards and the alerts against the stack's Prometheus, after a real batch."""

import math
import re
import time

import httpx2
import pytest
import yaml
from monitoring import RULES, dashboard, filled

from dashboards.files import FOLDER

PAGES = sorted(file.stem for file in FOLDER.iterdir())


@pytest.fixture(scope="module")
def ask(stack, batch):
    login = ("cospeech", stack.secret("prometheus"))
    with httpx2.Client(base_url=f"{stack.url('prometheus')}/api/v1", auth=login) as client:

        def ask(path, **parameters):
            answer = client.get(path, params=parameters, timeout=60).json()
            assert answer["status"] == "success", answer
            return answer["data"]

        yield ask


def drawn(ask, target):
    """The numbers that Grafana would draw in its default view."""
    query, now = filled(target["expr"]), time.time()
    if target["range"]:
        found = ask("query_range", query=query, start=now - 10800, end=now, step=15)["result"]
        samples = [sample for series in found for sample in series["values"]]
    else:
        samples = [series["value"] for series in ask("query", query=query)["result"]]
    return [float(value) for _, value in samples if math.isfinite(float(value))]


def once_scraped(faults):
    """What is still wrong when Prometheus has had ample time to see the batch's end."""
    deadline = time.monotonic() + 90
    while (found := faults()) and time.monotonic() < deadline:
        time.sleep(1)
    return found


@pytest.mark.parametrize("page", [page for page in PAGES if page != "gpus"])
def test_every_query_returns_data(ask, page):
    def empty():
        panels = dashboard(page)["panels"]
        return [one["title"] for one in panels if not all(drawn(ask, t) for t in one["targets"])]

    assert once_scraped(empty) == []


def test_the_batch_shows_as_work_done(ask):
    busy = {
        "jobs": ("Succeeded", "Video dubbed", "Throughput", "Time a job takes"),
        "stages": ("Replicas", "Tasks done a minute", "Cores used"),
        "quality": ("Strokes met", "Strokes counted", "Lines counted"),
        "experts": ("Experts in use",),
    }
    targets = {}
    for page, titles in busy.items():
        panels = {panel["title"]: panel for panel in dashboard(page)["panels"]}
        targets |= {title: panels[title]["targets"][0] for title in titles}
    assert not once_scraped(lambda: [name for name, t in targets.items() if not any(drawn(ask, t))])


def test_the_menus_of_models_and_mixtures_have_choices(ask):
    menus = {one["name"]: one["query"] for one in dashboard("experts")["templating"]["list"]}

    def choices(menu):
        selector, label = re.fullmatch(r"label_values\((.*), (\w+)\)", menus[menu]).groups()
        return ask(f"label/{label}/values", **{"match[]": filled(selector)})

    assert not once_scraped(lambda: [menu for menu in ("model", "moe") if not choices(menu)])


def test_the_alerts_are_loaded_and_read_only_metrics_that_exist(ask):
    [group] = yaml.safe_load(RULES.read_text())["groups"]
    read = set(re.findall(r"cospeech_\w+", " ".join(rule["expr"] for rule in group["rules"])))
    assert not once_scraped(lambda: read.difference(ask("label/__name__/values")))
    [loaded] = ask("rules")["groups"]
    health = {rule["name"]: rule["health"] for rule in loaded["rules"]}
    assert health == {rule["alert"]: "ok" for rule in group["rules"]}
