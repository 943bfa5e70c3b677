"""What the keeper last saw of the servers. It is read apart, so that no scrape waits for one."""

from collections.abc import Callable
from datetime import datetime

from sqlalchemy import func, select

from cospeech import registry
from cospeech_services.servers import Servers
from cospeech_services.stages import STAGES


class Watch:
    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self.up: dict[str, bool] = {}
        self.lag: dict[str, int] = {}
        self.replicas: dict[str, int] = {}
        self.idle_at: dict[str, datetime] = {}  # when each stage last had nothing in its topics

    def look_at_kafka(self) -> None:
        broker = self._servers.broker
        now = self._database_time()
        try:
            self.lag, self.replicas = broker.lag(STAGES), broker.members()
        except Exception:
            self.lag, self.replicas, self.up = {}, {}, self.up | {"kafka": False}
            raise
        self.up = self.up | {"kafka": True}
        self.idle_at = self.idle_at | {stage: now for stage, lag in self.lag.items() if not lag}

    def look_at_servers(self) -> None:
        probes: dict[str, Callable[[], object]] = {
            "postgresql": self._database_time,
            "s3": self._servers.bucket.exists,
            "redis": lambda: self._servers.features.ping(),
        }
        if registry.database() is None:
            probes["mlflow"] = _ask_mlflow
        found = {server: _answers(probe) for server, probe in probes.items()}
        self.up = self.up | found

    def _database_time(self) -> datetime:
        with self._servers.database.connect() as connection:
            return connection.execute(select(func.now())).scalar_one()


def _ask_mlflow() -> None:
    from cospeech.registry.store import connect

    connect().search_registered_models(max_results=1)


def _answers(probe: Callable[[], object]) -> bool:
    try:
        return probe() is not False
    except Exception:
        return False
