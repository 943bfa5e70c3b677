"""What the rendered pods may do, and who can reach them."""

import pytest
from helm.charts import TRAINING, container, environment, pods, render

SERVERS = {"kafka": 9092, "minio": 9000, "postgresql": 5432, "redis": 6379, "mlflow": 5000}
ONCE = {"migrate", "topics", "models", "training/submitter"}


@pytest.fixture(scope="module")
def everything():
    return render("production", values=TRAINING | {"monitoring": {"bundled": True}})


def test_every_container_is_confined_and_bounded(everything):
    assert len(pods(everything)) == 21
    for name, pod in pods(everything).items():
        assert pod["spec"]["securityContext"]["runAsUser"] > 0, name
        assert pod["spec"]["automountServiceAccountToken"] == (name == "serve/head"), name
        for one in pod["spec"]["containers"]:
            assert one["securityContext"]["readOnlyRootFilesystem"], name
            assert one["securityContext"]["capabilities"] == {"drop": ["ALL"]}, name
            for amounts in ("requests", "limits"):
                assert {"cpu", "memory"} <= one["resources"][amounts].keys(), name
        probes = {"startupProbe", "livenessProbe", "readinessProbe"}
        assert name in ONCE or probes <= container(pod).keys(), name


def test_ray_needs_a_token_reports_to_no_one_and_has_time_to_drain(everything):
    service = everything["RayService", "dub-serve"]["spec"]["rayClusterConfig"]
    job = everything["RayJob", "dub-train-first"]["spec"]["rayClusterSpec"]
    assert service["authOptions"] == job["authOptions"] == {"mode": "token"}
    for name in ("serve/head", "serve/cpu", "serve/gpu", "training/head", "training/gpu"):
        pod = pods(everything)[name]
        variables = environment(pod)
        assert variables["RAY_AUTH_MODE"] == "token"
        assert variables["RAY_USAGE_STATS_ENABLED"] == "0"
        assert "://" not in variables["RAY_USAGE_STATS_REPORT_URL"]
        drain_s = int(variables["RAY_GRACEFUL_SHUTDOWN_DRAIN_TIMEOUT_S"])
        assert 120 < drain_s < pod["spec"]["terminationGracePeriodSeconds"]


def test_only_the_migration_gets_the_admin_token(everything):
    holders = [
        name
        for name, pod in pods(everything).items()
        if "<dub-secrets/admin-token>" in environment(pod).values()
    ]
    assert holders == ["migrate"]


def test_an_existing_secret_replaces_the_generated_one(everything):
    objects = render("trial", values={"existingSecret": "mine"})
    assert "Secret" not in {kind for kind, _ in objects}
    values = {value for pod in pods(objects).values() for value in environment(pod).values()}
    keys = everything["Secret", "dub-secrets"]["data"]
    assert {value for value in values if "<" in value} == {f"<mine/{key}>" for key in keys}


@pytest.mark.parametrize("text", ["$(COSPEECH_S3_SECRET_KEY)", "a$$b", 'x: "{{ y }}"\n#z', "no"])
def test_a_value_stays_text(text):
    objects = render(values={"extraEnv": {"NOTE": text}, "s3": {"region": text}})
    variables = environment(pods(objects)["api"])
    assert variables["NOTE"] == variables["COSPEECH_S3_REGION"] == text
    assert environment(pods(objects)["minio"])["MINIO_SITE_REGION"] == text


def selects(selector, labels):
    expressions = selector.get("matchExpressions", ())
    assert all(one["operator"] == "In" for one in expressions)
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(one["key"]) in one["values"] for one in expressions
    )


def test_each_budget_covers_its_own_pods_and_lets_one_go(everything):
    covered = {}
    for (kind, _), budget in everything.items():
        for name, pod in pods(everything).items() if kind == "PodDisruptionBudget" else ():
            labels = pod["metadata"]["labels"] | {"ray.io/group": name.partition("/")[2]}
            if selects(budget["spec"]["selector"], labels):
                covered[name] = budget["spec"].get("maxUnavailable", budget["spec"])
    assert covered.pop("serve/cpu")["minAvailable"] == 1  # of the two that always run
    assert covered == {"api": 1, "ingest": 1, "assemble": 1}


def allowed(objects, direction, own, other, port, namespace="default"):
    """NetworkPolicy's rules, for a pod of the release and another pod, each given by its labels."""

    def is_peer(peer):
        here = {"matchLabels": {"kubernetes.io/metadata.name": "default"}}
        return selects(
            peer.get("namespaceSelector", here), {"kubernetes.io/metadata.name": namespace}
        ) and selects(peer.get("podSelector", {}), other)

    specs = [one["spec"] for (kind, _), one in objects.items() if kind == "NetworkPolicy"]
    specs = [s for s in specs if direction in s["policyTypes"] and selects(s["podSelector"], own)]
    return not specs or any(
        any(one["port"] == port for one in rule.get("ports", [{"port": port}]))
        and (not (peers := rule.get("from") or rule.get("to")) or any(map(is_peer, peers)))
        for spec in specs
        for rule in spec.get(direction.lower(), ())
    )


def open_to(objects, labels, namespace):
    ports = {*SERVERS.values(), 3000, 8000, 8265, 9090, 9464, 10001}
    return {
        (name, port)
        for name, pod in pods(objects).items()
        for port in ports
        if allowed(objects, "Ingress", pod["metadata"]["labels"], labels, port, namespace)
    }


def test_only_the_api_is_open_to_strangers(everything):
    operator = {"app.kubernetes.io/component": "kuberay-operator"}
    twin = pods(everything)["serve/head"]["metadata"]["labels"]
    for labels, namespace in [({}, "default"), (operator, "default"), (twin, "other")]:
        assert open_to(everything, labels, namespace) == {("api", 8000)}
    extra = open_to(everything, operator, "ray-system") - {("api", 8000)}
    assert {port for _, port in extra} == {8265}
    assert {"serve/head", "training/head"} <= {name for name, _ in extra}
    assert open_to(render("production"), {}, "monitoring") == {("api", 8000), ("keeper", 9464)}


def test_the_pods_reach_what_they_need_and_no_bundled_server_calls_out(everything):
    labels = {name: pod["metadata"]["labels"] for name, pod in pods(everything).items()}

    def reaches(source, target, port):
        return allowed(everything, "Egress", labels[source], labels[target], port) and allowed(
            everything, "Ingress", labels[target], labels[source], port
        )

    clients = labels.keys() - SERVERS.keys() - {"models", "prometheus", "grafana"}
    assert all(reaches(client, *server) for client in clients for server in SERVERS.items())
    assert reaches("serve/gpu", "serve/head", 6379) and reaches("serve/head", "serve/cpu", 12345)
    assert reaches("training/submitter", "training/head", 8265)
    assert reaches("prometheus", "keeper", 9464) and reaches("grafana", "prometheus", 9090)
    assert not reaches("api", "serve/head", 8265)
    for server in (*SERVERS, "prometheus", "grafana"):
        assert not allowed(everything, "Egress", labels[server], {}, 443, "other")
