"""The Ray that preparing and training run on: the user's, or else a private one."""

import logging
import os
import secrets
import signal
import site
import socket
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import torch

from cospeech.errors import CospeechError
from cospeech.extras import extra

with extra("train", "this command"):
    import ray
    from ray._private import ray_constants
    from ray._raylet import AuthenticationTokenLoader, Config  # type: ignore[attr-defined]

_PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # despite its name, keeps Linux on loopback too
    "RAY_AUTH_MODE": "token",  # else any user of this machine could run code as this one
    "RAY_USAGE_STATS_ENABLED": "0",
    "AWS_EC2_METADATA_DISABLED": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    # Workers started ahead would lack the job's environment, and never be used.
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    # An epoch's report waits for the next check, which by default is 2 s away.
    "RAY_TRAIN_HEALTH_CHECK_INTERVAL_S": "0.25",
    "RAY_TRAIN_ENABLE_PREEMPTION_WATCHER": "0",  # a process that only a cloud has a use for
    # After its own 60 s, Ray Train starts the workers anew: on a busy machine, for ever.
    "RAY_TRAIN_WORKER_GROUP_START_TIMEOUT_S": "900",
}


@contextmanager
def ray_session() -> Iterator[None]:
    """Uses this process's Ray, else joins the one at RAY_ADDRESS, else starts a private one."""
    address = os.environ.get("RAY_ADDRESS") or "local"
    if ray.is_initialized():
        yield
    else:
        with _private() if address == "local" else _joined(address):
            yield


@contextmanager
def own_signals() -> Iterator[None]:
    """Takes back the handlers that Ray installs, which would end the program in its own way."""
    handlers = {stop: signal.getsignal(stop) for stop in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for stop, handler in handlers.items():
            if signal.getsignal(stop) is not handler:
                signal.signal(stop, handler)


@contextmanager
def _joined(address: str) -> Iterator[None]:
    try:
        _init(address)
    except (ConnectionError, ValueError, ray.exceptions.AuthenticationError) as error:
        raise CospeechError(
            f"cannot join the Ray at {address} ({error}). Correct RAY_ADDRESS, or unset it."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _private() -> Iterator[None]:
    loopback = socket.if_indextoname(1)
    variables = _PRIVATE | {
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
        "GLOO_SOCKET_IFNAME": loopback,
        "NCCL_SOCKET_IFNAME": loopback,
        "PYTHONUSERBASE": site.getuserbase(),  # or `pip install --user` would move with HOME
    }
    # Workers get the real home back, for the model cache and the user's settings.
    workers = {"env_vars": {"HOME": str(Path.home())}}
    # Not under TMPDIR: Ray's sockets go in here, and their paths may have only 103 bytes.
    folder = tempfile.TemporaryDirectory(prefix="cospeech-", dir="/tmp", ignore_cleanup_errors=True)
    with folder as home, _settings(variables):
        # With no such file, Ray asks the clouds' metadata addresses where it runs, even with
        # usage statistics off.
        (Path(home) / "ray_bootstrap_config.yaml").write_text("{}\n")
        try:
            with _environment({"HOME": home}):
                _init(
                    "local",
                    include_dashboard=False,
                    num_gpus=torch.cuda.device_count(),
                    resources={"TPU": 0},  # finding one would also ask a metadata address
                    runtime_env=workers,
                    _temp_dir=f"{home}/ray",  # Ray opens this to all users, so it is kept inside
                )
            yield
        finally:
            ray.shutdown(wait_for_processes=True)


def _init(address: str, **options: object) -> None:
    # Under `uv run`, Ray would upload the working folder, videos and all.
    ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False
    with own_signals():
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **options)  # type: ignore[arg-type]


@contextmanager
def _settings(variables: Mapping[str, str]) -> Iterator[None]:
    """Ray read its variables when it was imported, so it is made to read them again."""

    def reread(reachable: bool) -> None:
        ray_constants.ENABLE_RAY_CLUSTER = reachable
        Config.initialize("")
        AuthenticationTokenLoader.instance().reset_cache()

    reachable = ray_constants.ENABLE_RAY_CLUSTER
    try:
        with _environment(variables):
            reread(False)
            yield
    finally:
        reread(reachable)


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in variables if name in os.environ}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            os.environ.pop(name, None)
        os.environ.update(before)
