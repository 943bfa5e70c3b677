"""The whole cluster's metrics, from one place, so that no replica's death loses or resets any."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate, product
from socketserver import ThreadingMixIn
from threading import Thread
from typing import get_args
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIEnvironment

from prometheus_client import CollectorRegistry, Metric, make_wsgi_app
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString
from sqlalchemy import Connection, func, select
from sqlalchemy.exc import SQLAlchemyError

from cospeech.wire import ACTIVE, State
from cospeech_services.database.counters import BUCKETS_S, totals
from cospeech_services.database.tables import jobs, serving, tasks
from cospeech_services.keeper.watch import Watch
from cospeech_services.servers import Servers
from cospeech_services.stages import STAGES

_ENDS = [state for state in get_args(State) if state not in ACTIVE]
_OUTCOMES = ("done", "failed", "retried", "duplicate")
# Each with its labels' values, where those are known: a series must be seen at 0 to show a rise.
_COUNTERS: dict[str, tuple[str, dict[str, Iterable[str]]]] = {
    "tasks": ("Pieces of work, by how they ended", {"stage": STAGES, "outcome": _OUTCOMES}),
    "task_cpu_seconds": ("CPU time spent on pieces that were done", {"stage": STAGES}),
    "dead_letters": ("Messages that were given up on", {"stage": STAGES}),
    "jobs_finished": ("Jobs that ended", {"state": _ENDS}),
    "video_seconds": ("Video dubbed", {}),
    "cache": (
        "Looks in the feature store",
        {"cache": ("features", "scores"), "result": ("hit", "miss")},
    ),
    "expert_tokens": ("Tokens that each expert took", {"model": (), "moe": (), "expert": ()}),
    "model_load_failures": ("Times that a job could not have the champion", {}),
    "strokes": ("Strokes inside the slots of lines", {"model": ()}),
    "strokes_met": ("Strokes that a word was put on", {"model": ()}),
    "lines": ("Lines spoken", {"model": ()}),
    "lines_rushed": ("Lines that were too long for their time", {"model": ()}),
}
_HISTOGRAMS: dict[str, tuple[str, dict[str, Iterable[str]]]] = {
    "task_seconds": ("Time taken by one piece of work", {"stage": STAGES}),
    "job_seconds": ("Time from a job's submission to its success", {}),
}


class _Cluster(Collector):
    def __init__(self, servers: Servers, watch: Watch) -> None:
        self._servers, self._watch = servers, watch

    def collect(self) -> Iterator[Metric]:
        watch = self._watch
        yield _gauge("server_up", "Whether the keeper reaches a server", "server", watch.up)
        yield _gauge("lag", "Messages in a stage's topics that are not done", "stage", watch.lag)
        yield _gauge("replicas", "Consumers in a stage's group", "stage", watch.replicas)
        try:
            with self._servers.database.connect() as connection:
                yield from [*_state(connection), *_counted(totals(connection))]
        except SQLAlchemyError:
            return  # server_up says so


def serve(servers: Servers, watch: Watch, host: str, port: int) -> None:
    collectors = CollectorRegistry()
    collectors.register(_Cluster(servers, watch))
    scrape = make_wsgi_app(collectors)

    def app(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if environ["PATH_INFO"] != "/healthz":
            return scrape(environ, start)
        start("200 OK", [("Content-Type", "text/plain")])
        return [b"ok\n"]

    Thread(target=make_server(host, port, app, _Server, _Quiet).serve_forever, daemon=True).start()


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _Quiet(WSGIRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


def _state(connection: Connection) -> Iterator[Metric]:
    by_state = select(jobs.c.state, func.count()).group_by(jobs.c.state)
    found = dict(connection.execute(by_state).all())
    yield _gauge("jobs", "Jobs", "state", {one: found.get(one, 0) for one in get_args(State)})
    by_stage = select(tasks.c.stage, func.count()).group_by(tasks.c.stage)
    found = dict.fromkeys(STAGES, 0) | dict(connection.execute(by_stage).all())
    yield _gauge("backlog", "Pieces that are not done, in Kafka or not yet", "stage", found)
    # A job is also stuck if nothing probes it. One with a live lease is being worked on.
    own = tasks.c.job_id == jobs.c.id
    worked_on = select(tasks.c.id).where(own, tasks.c.status == "running").exists()
    waiting = jobs.c.state.in_(ACTIVE), select(tasks.c.id).where(own).exists(), ~worked_on
    waited = func.extract("epoch", func.now() - func.min(jobs.c.moved_at))
    yield GaugeMetricFamily(
        "cospeech_stalled_seconds",
        "The longest that a job has waited with nobody working on it",
        float(connection.scalar(select(waited).where(*waiting)) or 0),
    )
    info = GaugeMetricFamily(
        "cospeech_model_info", "What new jobs get", labels=["model", "version"]
    )
    for model, version in connection.execute(select(serving)):
        info.add_metric([model, version], 1)
    yield info


def _counted(found: Mapping[str, Mapping[tuple[str, ...], float]]) -> Iterator[Metric]:
    for name, (purpose, labels) in _COUNTERS.items():
        counter = CounterMetricFamily(f"cospeech_{name}", purpose, labels=list(labels))
        zeros = dict.fromkeys(product(*labels.values()), 0.0)
        for values, value in (zeros | dict(found[name])).items():
            counter.add_metric(values, value)
        yield counter
    for name, (purpose, labels) in _HISTOGRAMS.items():
        histogram = HistogramMetricFamily(f"cospeech_{name}", purpose, labels=list(labels))
        for values in product(*labels.values()):
            counts = accumulate(found[name].get((*values, str(edge)), 0) for edge in BUCKETS_S)
            buckets = list(zip(map(floatToGoString, BUCKETS_S), counts, strict=True))
            histogram.add_metric(values, buckets, found[name].get((*values, "sum"), 0))
        yield histogram


def _gauge(name: str, purpose: str, label: str, values: Mapping[str, float]) -> Metric:
    gauge = GaugeMetricFamily(f"cospeech_{name}", purpose, labels=[label])
    for key, value in values.items():
        gauge.add_metric([key], value)
    return gauge
