"""The trial on one machine, as Compose itself reads it. Nothing here starts a container."""

import json
import shutil
import stat
import subprocess
from importlib.metadata import version
from pathlib import Path

import pytest
import yaml
from monitoring import tool
from typer.main import get_command

from cospeech_services.settings import read_settings
from stack.paths import CHECKOUT

SOURCE = CHECKOUT / "infra/compose"


def copy(parent):
    """The secrets are written beside the file, so a test leaves the checkout's own alone."""
    (parent / "helm").symlink_to(CHECKOUT / "helm")
    return shutil.copytree(SOURCE, parent / "infra/compose", ignore=shutil.ignore_patterns(".env"))


def make_secrets(folder):
    return subprocess.check_output(["sh", folder / "secrets.sh"], text=True)


def read(folder):
    command = [tool("docker-compose"), "-f", folder / "compose.yaml", "config", "--format=json"]
    return subprocess.run(command, env={"HOME": str(folder)}, capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    made = copy(tmp_path_factory.mktemp("checkout"))
    make_secrets(made)
    return made


@pytest.fixture(scope="module")
def config(folder):
    run = read(folder)
    assert (run.returncode, run.stderr) == (0, "")
    return json.loads(run.stdout)


@pytest.fixture
def services(config):
    return config["services"]


def test_it_does_not_start_without_secrets(tmp_path):
    run = read(copy(tmp_path))
    assert run.returncode
    assert "run infra/compose/secrets.sh first" in run.stderr


def test_secrets_are_random_private_and_kept(folder, services, tmp_path):
    file, other = folder / ".env", copy(tmp_path)
    make_secrets(other)
    before = file.read_text()
    values = [line.partition("=")[2] for line in (before + (other / ".env").read_text()).split()]
    assert len(set(values)) == len(values)
    assert {len(value) for value in values} == {48}
    assert stat.S_IMODE(file.stat().st_mode) == 0o600

    token = services["migrate"]["environment"]["COSPEECH_ADMIN_TOKEN"]
    exports = f"export COSPEECH_URL=http://127.0.0.1:8000 COSPEECH_TOKEN={token}\n"
    assert make_secrets(folder) == exports
    assert file.read_text() == before
    assert not any(
        value in str(one.get("command")) for one in services.values() for value in values
    )


def test_only_the_api_and_grafana_are_published_and_only_on_loopback(config, services):
    ports = {(name, p["host_ip"]) for name, one in services.items() for p in one.get("ports", ())}
    assert ports == {("api", "127.0.0.1"), ("grafana", "127.0.0.1")}
    assert config["networks"]["inside"]["internal"]
    outward = {name for name, one in services.items() if set(one["networks"]) != {"inside"}}
    assert outward == {"api", "grafana", "models"}


def test_every_container_is_confined(services):
    assert all(one["read_only"] and one["cap_drop"] == ["ALL"] for one in services.values())
    ours = services["api"]["image"]  # it has a user of its own
    users = {name: one.get("user", one["image"] == ours) for name, one in services.items()}
    assert {name for name, user in users.items() if user in {False, "0"}} == {"folders"}


def test_what_is_mounted_exists(services):
    mounts = [mount for one in services.values() for mount in one["volumes"]]
    bound = [Path(mount["source"]) for mount in mounts if mount["type"] == "bind"]
    assert bound
    assert [path for path in bound if not path.exists()] == []


def test_the_images_are_the_charts(services):
    values = (CHECKOUT / "helm/cospeech/values.yaml").read_text()
    images = {one["image"] for one in services.values()}
    assert {image for image in images if image not in values.split()} == {
        f"cospeech:{version('cospeech')}-cpu"
    }


def test_prometheus_scrapes_the_keeper_under_the_name_that_the_alerts_use(services):
    [job] = yaml.safe_load((SOURCE / "prometheus.yaml").read_text())["scrape_configs"]
    target = f"keeper:{services['keeper']['command'][-1]}"
    assert job == {"job_name": "cospeech", "static_configs": [{"targets": [target]}]}


def test_the_server_takes_each_command_and_variable(services, monkeypatch):
    from cospeech_services.cli import app
    from cospeech_services.stages import STAGES

    group = get_command(app)
    consumed = []
    for one in services.values():
        match one.get("command"):
            case ["cospeech-server", verb, *arguments]:
                parsed = group.commands[verb].make_context(verb, arguments).params
                consumed += parsed.get("stages", ())
                for name, value in one["environment"].items():
                    monkeypatch.setenv(name, value)
                given = {f"COSPEECH_{name.upper()}" for name in read_settings().model_fields_set}
                assert {name for name in one["environment"] if "COSPEECH_" in name} <= given
    assert sorted(consumed) == sorted(STAGES)
