"""Helm against a real API server, which has KubeRay's and the Prometheus operator's CRDs."""

import base64
import json
import shutil
import uuid

import pytest
from helm.charts import CHART, TRAINING, by_name, container, pods
from helm.control_plane import control_plane

from stack.paths import CHECKOUT

CRDS = CHECKOUT.parent / "shared/crds"
KINDS = (
    "configmaps,deployments,ingresses,jobs,networkpolicies,persistentvolumeclaims,"
    "poddisruptionbudgets,prometheusrules,rayjobs,rayservices,secrets,servicemonitors,services,"
    "statefulsets"
)


def succeeded(done):
    """The API server only warns of a workload whose pods it would refuse."""
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(scope="module")
def plane(tmp_path_factory):
    if not CRDS.is_dir():
        pytest.skip("needs KubeRay's and the Prometheus operator's CRDs in ../shared/crds")
    with control_plane(tmp_path_factory.mktemp("kubernetes")) as plane:
        assert plane.kubectl("create", f"--filename={CRDS}").returncode == 0
        succeeded(plane.kubectl("wait", "crd", "--all", "--for=condition=Established"))
        yield plane


@pytest.fixture
def namespace(plane):
    name = f"n{uuid.uuid4().hex[:8]}"
    labels = {f"pod-security.kubernetes.io/{mode}": "restricted" for mode in ("enforce", "warn")}
    made = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name, "labels": labels}}
    succeeded(plane.kubectl("create", objects=[made]))
    return f"--namespace={name}"


def stored(plane, namespace):
    mine = "--selector=app.kubernetes.io/instance=dub"
    listed = succeeded(plane.kubectl("get", KINDS, namespace, mine, "--output=json"))
    return by_name(json.loads(listed)["items"])


def names(objects, kind):
    return {name for its_kind, name in objects if its_kind == kind}


def admit(plane, namespace, templates):
    """Ray's pods are made by its operator, so installing does not show that they are allowed."""
    made = [
        {"apiVersion": "v1", "kind": "Pod", **pod}
        | {"metadata": pod["metadata"] | {"name": name.replace("/", "-")}}
        for name, pod in templates.items()
    ]
    return plane.kubectl("create", namespace, "--dry-run=server", "--validate=strict", objects=made)


EVERY_OPTION = TRAINING | {
    "image": {"repository": "registry.example.com/cospeech", "pullSecrets": ["registry"]},
    "api": {"ingress": {"host": "dub.example.com", "className": "edge", "tlsSecret": "dub-tls"}},
    "tolerations": [{"key": "batch", "operator": "Exists"}],
    "extraEnv": {"COSPEECH_WINDOW": 8},
    "monitoring": {"labels": {"release": "prometheus"}},
    "networkPolicy": {"apiFrom": [{"ipBlock": {"cidr": "10.0.0.0/8"}}]},
}


@pytest.mark.parametrize(
    ("files", "values", "volumes", "monitors"),
    [
        (["trial"], {}, 8, 0),
        (["production"], {}, 6, 1),
        (["production", "external"], EVERY_OPTION, 1, 1),
    ],
    ids=["trial", "production", "external"],
)
def test_install_upgrade_and_uninstall(plane, namespace, files, values, volumes, monitors):
    succeeded(plane.helm("install", "dub", CHART, namespace, files=files, values=values))
    first = stored(plane, namespace)
    assert len(names(first, "PersistentVolumeClaim")) == volumes
    assert len(names(first, "ServiceMonitor")) == len(names(first, "PrometheusRule")) == monitors
    succeeded(admit(plane, namespace, pods(first)))
    secrets = first["Secret", "dub-secrets"]["data"]
    assert len({base64.b64decode(one) for one in secrets.values()}) == 6

    newer = values | {"image": {"version": "0.2.0"}}
    succeeded(plane.helm("upgrade", "dub", CHART, namespace, files=files, values=newer))
    second = stored(plane, namespace)
    assert second["Secret", "dub-secrets"]["data"] == secrets
    assert container(pods(second)["serve/cpu"])["image"] == "cospeech:0.2.0-cpu"
    assert len(names(second, "Job") - names(first, "Job")) == len(names(second, "Job")) == 3

    succeeded(plane.helm("uninstall", "dub", namespace))
    kept = {key for key in first if key[0] in ("PersistentVolumeClaim", "Secret")}
    assert stored(plane, namespace).keys() == kept


def test_a_new_install_finds_the_old_data_and_an_idle_upgrade_restarts_nothing(plane, namespace):
    succeeded(plane.helm("install", "dub", CHART, namespace))
    first = stored(plane, namespace)
    succeeded(plane.helm("uninstall", "dub", namespace))
    succeeded(plane.helm("install", "dub", CHART, namespace))
    succeeded(plane.helm("upgrade", "dub", CHART, namespace))
    last = stored(plane, namespace)
    assert last["Secret", "dub-secrets"]["data"] == first["Secret", "dub-secrets"]["data"]
    claim = "PersistentVolumeClaim", "dub-postgresql"
    assert last[claim]["metadata"]["uid"] == first[claim]["metadata"]["uid"]
    lasting = ("Deployment", "StatefulSet", "RayService")
    assert {one["metadata"]["generation"] for one in last.values() if one["kind"] in lasting} == {1}


def test_these_checks_would_notice_a_faulty_chart(plane, namespace, tmp_path):
    chart = shutil.copytree(CHART, tmp_path / "chart")
    template = chart / "templates/ray/service.yaml"
    template.write_text(template.read_text().replace("idleTimeoutSeconds", "idleSeconds"))
    done = plane.helm("install", "dub", chart, namespace)
    assert done.returncode and "idleSeconds" in done.stderr

    pod = pods(stored(plane, namespace))["api"]
    del container(pod)["securityContext"]["capabilities"]
    assert 'violates PodSecurity "restricted' in admit(plane, namespace, {"api": pod}).stderr


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ("stages.speak.maxReplica=3", "maxReplica"),
        ("monitorng.bundled=true", "monitorng"),
        ("api.resources.limits.memroy=1Gi", "memroy"),
        ("api.replicas=two", "/api/replicas"),
        ("api.replicas=null", "replicas"),
        ("stages.pose.gpus=1", "gpus"),
        ("ray.cpuWorkers.memory=8GB", "/ray/cpuWorkers/memory"),
        ("postgresql.external.url=postgresql://me:secret@db/x", "/postgresql/external/url"),
        ("training.dataset=two words", "/training/dataset"),
        ("training.options.epoch=3", "epoch"),
        ("stages.pose.minReplicas=5", "stages.pose.minReplicas"),
        ("stages.speak.maxReplicas=9", "kafka.partitions"),
        ("consumers.ingest.replicas=9", "consumers.ingest.replicas"),
        ("stages.speak.cpus=5", "stages.speak.cpus"),
        ("ray.cpuWorkers.minPods=4", "ray.cpuWorkers.minPods"),
        ("ray.cpuWorkers.maxPods=1,ray.cpuWorkers.cpus=2", "ray.cpuWorkers.maxPods"),
        ("stages.speak.gpus=1,stages.speak.minReplicas=3", "ray.gpuWorkers.maxPods"),
        ("ray.head.resources.requests.memory=4100Mi", "ray.head requests 4100Mi"),
        ("ray.cpuWorkers.requests.cpu=4500m", "ray.cpuWorkers requests 4500m"),
        ("ray.gpuWorkers.minPods=1", "stages.speak.gpus"),
        ("kafka.replication=3", "kafka.replication"),
        ("kafka.external.servers=kafka:9093", "kafka.external.user"),
        ("kafka.external.servers=kafka:9093,kafka.external.user=me", "kafka.external.password"),
        ("kafka.external.protocol=SSL,kafka.external.user=me", "kafka.external.protocol"),
        ("s3.external.url=https://s3.example.com", "s3.external.secretKey.secret"),
        ("redis.external.password.secret=mine", "redis.external.url"),
        ("mlflow.external.user=me", "mlflow.external.url"),
        ("api.ingress.className=edge", "api.ingress.host"),
        ("modelCache.download=false", "modelCache.storage.existingClaim"),
        ("modelCache.storage.existingClaim=a,modelCache.storage.className=b", "existingClaim"),
        ("monitoring.bundled=true,monitoring.labels.release=a", "monitoring.labels"),
        ("networkPolicy.enabled=false,networkPolicy.apiFrom[0].a=b", "networkPolicy.apiFrom"),
        ("training.name=first", "training.dataset"),
        ("training.model=lm,training.options.epochs=3", "training.options"),
        ("extraEnv.COSPEECH_S3_BUCKET=other", "extraEnv.COSPEECH_S3_BUCKET"),
    ],
)
def test_a_misspelt_or_contradictory_value_is_named(plane, setting, named):
    done = plane.helm("install", "faulty", CHART, f"--set={setting}")
    assert done.returncode and named in done.stderr
    assert "nil pointer" not in done.stderr


def test_a_name_too_long_for_kuberay_is_refused(plane):
    assert "at most 28" in plane.helm("install", "a" * 29, CHART).stderr
