"""The local stack: who can reach it, what it reaches, and what it leaves behind."""

import ipaddress
import json
import os
import select
import signal
import socket
import subprocess
import time
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import Request

import grpc
import psutil
import psycopg
import pytest
import redis
from kafka import KafkaAdminClient
from kafka.errors import KafkaError

from cospeech.errors import CospeechError, OptionError
from stack import Stack
from stack.paths import JARS
from stack.program import DIRECT
from stack.servers import basic


def until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.2)
    return found


def listening(stack):
    """The owner's title, the address and the port of each socket that waits for callers."""
    found = []
    for process in stack.processes():
        with suppress(psutil.NoSuchProcess):
            for one in process.net_connections():
                if one.status == psutil.CONN_LISTEN or (
                    one.type == socket.SOCK_DGRAM and not one.raddr
                ):
                    address = ipaddress.ip_address(one.laddr.ip)
                    address = getattr(address, "ipv4_mapped", None) or address
                    found.append((" ".join(process.cmdline()), address, one.laddr.port))
    return found


def port_of(stack, name):
    return int(stack.url(name).rpartition(":")[2])


def database(stack, password):
    url = stack.environment()["COSPEECH_DATABASE_URL"]
    return psycopg.connect(url, password=password, autocommit=True)


def store(stack, password):
    return redis.from_url(stack.environment()["COSPEECH_REDIS_URL"], password=password)


def broker(stack, password, **options):
    return KafkaAdminClient(
        bootstrap_servers=stack.environment()["COSPEECH_KAFKA_SERVERS"],
        security_protocol="SASL_PLAINTEXT",
        sasl_mechanism="PLAIN",
        sasl_plain_username="cospeech",
        sasl_plain_password=password,
        **options,
    )


def prometheus(stack, path):
    headers = {"Authorization": basic(stack.secret("prometheus"))}
    with DIRECT.open(Request(f"{stack.url('prometheus')}/api/v1/{path}", headers=headers)) as reply:
        return json.load(reply)["data"]


def test_only_replicas_listen_beyond_loopback_and_they_want_the_token(stack):
    sockets = listening(stack)
    known = json.loads((stack.folder / "ports.json").read_text())
    assert {port for _, _, port in sockets} > set(known.values())

    def call(port, token):
        with grpc.insecure_channel(f"127.0.0.1:{port}", [("grpc.enable_http_proxy", 0)]) as channel:
            method = channel.unary_unary("/ray.serve.ASGIService/HandleRequest")
            metadata = [("authorization", f"Bearer {token}")] if token else []
            with pytest.raises(grpc.RpcError) as refusal:  # an empty request is no use to anyone
                method(b"", metadata=metadata, timeout=60)
        return refusal.value.code()

    exposed = [(title, port) for title, address, port in sockets if not address.is_loopback]
    assert all(title.startswith("ray::ServeReplica") for title, _ in exposed), exposed
    for _, port in exposed:
        assert call(port, None) == call(port, "another") == grpc.StatusCode.UNAUTHENTICATED
    assert call(exposed[0][1], stack.secret("ray")) == grpc.StatusCode.UNKNOWN


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("api", "/v1/jobs"),
        ("minio", "/cospeech"),
        ("mlflow", "/api/2.0/mlflow/registered-models/search"),
        ("prometheus", "/api/v1/rules"),
    ],
)
def test_a_web_server_wants_its_secret_on_loopback_too(stack, name, path):
    with pytest.raises(HTTPError) as refusal:
        DIRECT.open(stack.url(name) + path)
    assert refusal.value.code in (401, 403)


def test_the_stores_want_their_passwords(stack, caplog):
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        database(stack, "another")
    with pytest.raises(redis.AuthenticationError):
        store(stack, None).ping()
    with pytest.raises(KafkaError):
        broker(stack, "another", bootstrap_timeout_ms=3000)
    assert "Invalid username or password" in caplog.text


def test_secrets_are_in_private_files_alone(stack):
    files = [*(stack.folder / "secrets").iterdir(), *(stack.folder / "config").glob("*.sh")]
    for path in (stack.folder, stack.folder / "env", *files):
        assert path.stat().st_mode & 0o077 == 0, path
    secrets = [file.read_text() for file in (stack.folder / "secrets").iterdir()]
    assert len(set(secrets)) == len(secrets) >= 8 and min(map(len, secrets)) >= 32
    seen = [log.read_text(errors="replace") for log in (stack.folder / "logs").iterdir()]
    for process in stack.processes():
        with suppress(psutil.NoSuchProcess):
            seen += process.cmdline()
    assert not any(secret in text for secret in secrets for text in seen)


def test_prometheus_scrapes_the_keeper_and_knows_the_alerts(stack):
    until(lambda: prometheus(stack, "query?query=up%7Bjob=%22cospeech%22%7D==1")["result"])
    rules = [rule for group in prometheus(stack, "rules")["groups"] for rule in group["rules"]]
    assert any(rule["type"] == "alerting" for rule in rules)


def test_a_bad_serve_configuration_changes_nothing(stack):
    with pytest.raises(OptionError, match="import_path"):
        stack.deploy({"applications": [{"name": "pose"}]})
    assert set(stack.status()["applications"]) == {"pose", "tokenize", "score", "style", "speak"}
    with pytest.raises(OptionError, match="ingest is not a Serve stage"):
        Stack(stack.folder, stages={"ingest": {}})


def test_it_asks_nobody_anything_keeps_its_data_and_leaves_nothing(tmp_path, monkeypatch):
    if not JARS.exists():
        pytest.skip("needs the servers: run make stack-install")
    # A folder as awkward as a user's: a space, a percent sign, and too long for a socket.
    own = Stack(tmp_path / f"100% {'long' * 25}")
    own.serve_config["applications"] = []
    with (
        own,
        socket.create_server(("127.0.0.1", 0)) as proxy,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE, cwd=tmp_path) as bystander,
    ):
        # Any web request would come to this proxy, and go no further.
        with monkeypatch.context() as patch:
            for name in ("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"):
                patch.setenv(name, f"http://127.0.0.1:{proxy.getsockname()[1]}")
            own.up(servers_only=True).start("ray")
        # Ray writes this once it has passed the place where it would look for a cloud.
        log = own.folder / "ray/session_latest/logs/dashboard.log"
        until(lambda: "Usage reporting is disabled" in log.read_text())

        broker(own, own.secret("kafka")).create_topics({"kept": {"num_partitions": 1}})
        database(own, own.secret("postgresql")).execute("CREATE TABLE kept AS SELECT 7")
        store(own, own.secret("redis")).set("kept", 7)
        crashed = own.pid("postgresql")
        own.kill("postgresql")
        own.wait("postgresql")
        assert own.pid("postgresql") != crashed

        processes, short = own.processes(), (own.folder / "short").readlink().parent
        assert any("raylet" in process.name() for process in processes)
        own.down()
        assert not any(map(lives, processes)) and not short.exists()
        assert not select.select([proxy], [], [], 0)[0]

        api, taken = own.url("api"), port_of(own, "redis")
        with socket.create_server(("127.0.0.1", taken)):
            own.up(servers_only=True)
        assert own.url("api") == api and port_of(own, "redis") != taken
        assert "kept" in broker(own, own.secret("kafka")).list_topics()
        assert database(own, own.secret("postgresql")).execute("TABLE kept").fetchall() == [(7,)]
        assert store(own, own.secret("redis")).get("kept") == b"7"

        # With no supervisor left to ask, they are found all the same.
        processes = own.processes()
        os.kill(psutil.Process(own.pid("redis")).ppid(), signal.SIGKILL)
        own.down()
        assert len(processes) > 6 and not any(map(lives, processes))
        assert bystander.poll() is None


def test_a_program_that_cannot_start_is_named_and_all_is_ended(tmp_path):
    if not JARS.exists():
        pytest.skip("needs the servers: run make stack-install")
    own = Stack(tmp_path)
    (tmp_path / "data").mkdir()
    (tmp_path / "data/redis").write_text("not a folder")
    with own:
        with pytest.raises(
            CospeechError, match=r"redis does not stay up .*File exists.*redis\.log"
        ):
            own.up(servers_only=True)
        assert not own.processes()


def lives(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
