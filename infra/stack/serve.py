"""Ray, with the five Serve applications."""

import os
import sys
from collections.abc import Mapping
from multiprocessing.connection import Client
from typing import Any

from cospeech.errors import CospeechError, OptionError
from cospeech.hub.cache import cache_dir
from stack.paths import CHECKOUT
from stack.place import Place
from stack.program import Program, line

STAGES = ("pose", "tokenize", "score", "style", "speak")

type Stages = Mapping[str, Mapping[str, object]]

_PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # despite its name, keeps Linux on loopback too
    "RAY_AUTH_MODE": "token",  # Serve's replicas listen on every interface all the same
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "off",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",  # under `uv run`, it would upload the working folder
}
_LOGS = {"RAY_DEDUP_LOGS": "0", "RAY_COLOR_PREFIX": "0"}
# On a busy machine, Ray would give up on a process that is only slow to load.
_PATIENT = {
    "RAY_agent_register_timeout_ms": "600000",
    "RAY_raylet_start_wait_time_s": "600",
    "RAY_worker_register_timeout_seconds": "600",
    "RAY_worker_niceness": "0",  # or the replicas would get only what other programs leave
}
# Ray's timers are set for a large cluster that answers requests in milliseconds.
_IDLE = {
    "RAY_SERVE_CONTROL_LOOP_INTERVAL_S": "0.5",
    "RAY_SERVE_METRICS_EXPORT_INTERVAL_MS": "60000",
    "RAY_enable_metrics_collection": "0",  # the keeper has the ones that matter
    "RAY_event_stats": "0",
    "RAY_task_events_report_interval_ms": "0",
    "RAY_raylet_report_resources_period_milliseconds": "1000",
    "RAY_gcs_pull_resource_loads_period_milliseconds": "10000",
    "RAY_memory_monitor_refresh_ms": "0",  # it would kill replicas for other programs' memory
    "REPORTER_UPDATE_INTERVAL_MS": "60000",
}


def sized() -> dict[str, dict[str, int | float]]:
    """Each of the two costly stages may grow until it fills the machine."""
    cores = os.process_cpu_count() or 1
    replicas = min(cores, 4)
    return {
        "pose": {"max_replicas": replicas},
        "speak": {"max_replicas": replicas, "threads": cores // replicas},
    }


def serve_config(stages: Stages) -> dict[str, Any]:
    if unknown := stages.keys() - STAGES:
        raise OptionError(f"{min(unknown)} is not a Serve stage. Choose from {', '.join(STAGES)}.")
    applications = [
        {
            "name": stage,
            "import_path": "cospeech_services.serve:build",
            "route_prefix": None,
            # The stages take turns on the machine's cores, so none may reserve one.
            "args": {"stage": stage, "cpus": 0.1, **stages.get(stage, {})},
        }
        for stage in STAGES
    ]
    return {"applications": applications}


def ray(place: Place, variables: Mapping[str, str]) -> Program:
    home = place.folder / "data/ray"
    home.mkdir(mode=0o700, exist_ok=True)
    # With no such file, Ray asks the clouds' metadata addresses where it runs, even with usage
    # statistics off.
    place.write("data/ray/ray_bootstrap_config.yaml", {})
    own = {
        "HOME": str(home),
        "COSPEECH_CACHE": str(cache_dir()),  # or it would move with HOME
        "RAY_AUTH_TOKEN": place.secret("ray"),
        "PYTHONPATH": str(CHECKOUT / "infra"),
    }
    return Program(
        "ray",
        (sys.executable, "-m", "stack.head", place.short),
        ready=lambda: _running(place),
        variables=_LOGS | _PATIENT | _IDLE | own | dict(variables) | _PRIVATE,
        before=line(["rm", "-rf", place.folder / "ray"]),
    )


def ask(place: Place, config: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Serve's state, as its REST API gives it, after it has been given `config`."""
    with Client(str(place.short / "ray/head.sock")) as connection:
        connection.send(config)
        answer = connection.recv()
    if isinstance(answer, str):
        raise OptionError(f"Serve refused the configuration: {' '.join(answer.split())}")
    return answer


def _running(place: Place) -> bool:
    try:
        applications = ask(place)["applications"].values()
    except OSError, EOFError:
        return False
    for application in applications:
        if application["status"] == "DEPLOY_FAILED":
            messages = [
                one["message"] for one in (application, *application["deployments"].values())
            ]
            cause = "\n".join(messages).strip().splitlines()[-1]
            log = place.folder / "logs/ray.log"
            raise CospeechError(
                f"Serve could not start {application['name']} ({cause}). See {log}."
            )
    return all(application["status"] == "RUNNING" for application in applications)
