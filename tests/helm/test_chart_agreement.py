"""The chart against the code, the docs and the tools that read what it renders."""

import json
import subprocess
import tomllib
from importlib.metadata import version
from typing import get_args, get_type_hints

import pytest
import yaml
from helm.charts import CHART, TRAINING, container, environment, pods, render, serve_config, tool

import chart_values
from cospeech.cli import training
from cospeech.hub import MODELS
from cospeech_services.settings import Settings, read_settings
from stack.paths import CHECKOUT

MONITORS = ("monitoring.coreos.com/v1/ServiceMonitor", "monitoring.coreos.com/v1/PrometheusRule")


def test_the_schema_and_the_table_are_up_to_date():
    for path, content in chart_values.generated().items():
        assert path.read_text() == content, "run: python infra/chart_values.py"


def test_the_versions_are_the_projects():
    chart = yaml.safe_load((CHART / "Chart.yaml").read_text())
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert chart["appVersion"] == project["version"]
    assert chart["annotations"]["rayVersion"] == version("ray")


def settings_of(pod, monkeypatch):
    variables = environment(pod)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    own = {name.removeprefix("COSPEECH_").lower() for name in variables if "COSPEECH_" in name}
    assert own <= Settings.model_fields.keys()
    return read_settings()


def test_the_services_accept_the_variables_and_share_their_defaults(monkeypatch):
    settings = settings_of(pods(render())["migrate"], monkeypatch)
    for name in ("max_bytes", "max_queued", "max_running", "keep_days", "kafka_partitions"):
        assert getattr(settings, name) == Settings.model_fields[name].default


def test_listed_translators_are_fetched_and_offered(monkeypatch):
    listed = ["Helsinki-NLP/opus-mt-de-en", "t5-small"]
    found = pods(render(values={"translators": listed}))
    assert container(found["models"])["command"][-2:] == listed
    assert set(listed) <= set(settings_of(found["api"], monkeypatch).offered_translators)


def test_external_servers_get_tls_and_their_own_credentials(monkeypatch):
    objects = render("external")
    assert "StatefulSet" not in {kind for kind, _ in objects}
    pod = pods(objects)["serve/cpu"]
    settings, variables = settings_of(pod, monkeypatch), environment(pod)
    assert (settings.kafka_protocol, settings.kafka_mechanism) == ("SASL_SSL", "SCRAM-SHA-512")
    assert settings.s3_secret_key.get_secret_value() == "<s3-user/secretKey>"
    assert variables["MLFLOW_TRACKING_PASSWORD"] == "<mlflow-user/password>"
    assert not any("dub-secrets" in value for value in variables.values())
    [mount] = (one for one in container(pod)["volumeMounts"] if one["name"] == "ca")
    [secret] = (one["secret"] for one in pod["spec"]["volumes"] if one["name"] == "ca")
    file = f"{mount['mountPath']}/{secret['items'][0]['path']}"
    assert str(settings.ca_file) == variables["PGSSLROOTCERT"] == file
    assert variables["MLFLOW_TRACKING_SERVER_CERT_PATH"] == file


def test_only_style_speak_and_training_get_gpus():
    objects = render("production", values=TRAINING)
    stages = {one["name"]: one["args"] for one in serve_config(objects)["applications"]}
    assert {name for name, args in stages.items() if args.get("gpus")} == {"style", "speak"}
    for name, pod in pods(objects).items():
        gpu = name.endswith("/gpu")
        assert ("nvidia.com/gpu" in container(pod)["resources"]["limits"]) == gpu, name
        assert container(pod)["image"].endswith("-cuda") == gpu, name
    assert "serve/gpu" not in pods(render("trial"))


@pytest.mark.parametrize(("file", "together"), [("trial", True), ("production", False)])
def test_pods_share_one_model_cache_and_one_node_if_they_must(file, together):
    users = {
        name: "affinity" in pod["spec"]
        for name, pod in pods(render(file)).items()
        if {"name": "models", "persistentVolumeClaim": {"claimName": "dub-models"}}
        in pod["spec"]["volumes"]
    }
    assert users.keys() - {"serve/gpu"} == {"models", "ingest", "assemble", "gate", "serve/cpu"}
    assert set(users.values()) == {together}


@pytest.mark.parametrize(("limit", "threads"), [(3, "3"), ("1500m", "2"), (0.5, "1"), (None, None)])
def test_a_consumer_has_as_many_threads_as_cores(limit, threads):
    objects = render(values={"consumers": {"ingest": {"resources": {"limits": {"cpu": limit}}}}})
    assert environment(pods(objects)["ingest"]).get("OMP_NUM_THREADS") == threads


def test_the_cache_is_filled_with_what_a_dub_and_the_gate_need():
    pulled = container(pods(render())["models"])["command"][3:]
    assert set(pulled) == {name for name, model in MODELS.items() if model.dubs} | {"mos"}


def test_the_training_options_are_the_commands():
    theirs = {
        name.replace("_", "-"): list(get_args(get_args(optional)[0]))
        for name, optional in get_type_hints(training.speech).items()
        if name not in ("dataset", "output", "workers", "return")
    }
    ours = chart_values.KINDS["training-options"]["properties"]
    assert {name: one.get("enum", []) for name, one in ours.items()} == theirs


def test_monitors_render_only_where_their_kinds_exist():
    assert not {"ServiceMonitor", "PrometheusRule"} & {kind for kind, _ in render("production")}
    objects = render("production", kinds=MONITORS)
    rules = yaml.safe_load((CHART / "files/alerts.yaml").read_text())
    assert objects["PrometheusRule", "dub-keeper"]["spec"] == rules
    monitor = objects["ServiceMonitor", "dub-keeper"]["spec"]
    service = objects["Service", "dub-keeper"]
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert monitor["endpoints"][0]["port"] == service["spec"]["ports"][0]["name"]
    assert objects["ConfigMap", "dub-dashboards"]["metadata"]["labels"]["grafana_dashboard"] == "1"


def test_the_bundled_prometheus_and_grafana_get_the_rules_and_dashboards(tmp_path):
    objects = render("trial")
    for name, content in objects["ConfigMap", "dub-prometheus"]["data"].items():
        (tmp_path / name).write_text(content)
    check = [tool("promtool"), "check", "config", tmp_path / "prometheus.yaml"]
    assert "rules found" in subprocess.check_output(check, text=True)
    given = objects["ConfigMap", "dub-dashboards"]["data"]
    files = {file.name: json.loads(file.read_text()) for file in CHART.glob("files/dashboards/*")}
    assert {name: json.loads(content) for name, content in given.items()} == files
    home = environment(pods(objects)["grafana"])["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"]
    assert home.rpartition("/")[2] in given
