"""What the chart renders, run as processes beside the stack's services, on the same servers.

Only what a pod would have of its own is changed: names and ports, Secrets, and /tmp.
"""

import os
import re
import socket
import subprocess
import uuid
from contextlib import ExitStack

import psycopg
import pytest
from helm.charts import container, environment, expand, pods, render, serve_config
from watching import until

import cospeech
from cospeech.hub import cache_dir
from cospeech.plan import Plan
from cospeech_services.servers.bucket import Bucket
from cospeech_services.training import fetch
from stack.paths import CHECKOUT, SCRIPTS
from stack.program import answers
from stack.serve import STAGES

TOKEN = "the-admin-token-of-the-chart-under-test"
JOBS = ("migrate", "topics", "models")
SERVICES = ("api", "keeper", "ingest", "assemble", "gate")


class Release:
    """Kafka, MinIO and Redis are named as the bundled ones, and the others as external."""

    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder
        self.name = f"chart{uuid.uuid4().hex[:8]}"  # of its topics, bucket and database
        theirs = stack.environment()
        database = theirs["COSPEECH_DATABASE_URL"]
        with psycopg.connect(database, password=stack.secret("postgresql"), autocommit=True) as one:
            one.execute(f"CREATE DATABASE {self.name}")
        own_database = f"{database.rpartition('/')[0]}/{self.name}"
        values = {
            "kafka": {"prefix": self.name, "partitions": 1},
            "s3": {"bucket": self.name},
            "postgresql": self._external("postgresql", own_database),
            "mlflow": self._external("mlflow", stack.url("mlflow"), user="cospeech"),
            "stages": {stage: {"cpus": 0.1, "maxReplicas": 1} for stage in STAGES},
            "training": {"name": "first", "dataset": "talks", "options": {"epochs": 1}},
        }
        self.objects = render("trial", values=values)
        self.pods = pods(self.objects)
        self.ports = {name: _free_port() for name in ("api", "keeper")}
        # A replica would get these from the stack's Ray.
        self.inherited = {name: "" for name in theirs if re.match("COSPEECH|MLFLOW_TRACKING", name)}

    @staticmethod
    def _external(name, url, **more):
        return {"external": {"url": url, "password": {"secret": "mine", "key": name}, **more}}

    def variables(self, name):
        def secret(name, key):
            return TOKEN if key == "admin-token" else self.stack.secret(key.partition("-")[0])

        variables = environment(self.pods[name], secret)
        for server in ("kafka", "minio", "redis"):
            [port] = self.objects["Service", f"dub-{server}"]["spec"]["ports"]
            named, real = f"dub-{server}:{port['port']}", self.stack.url(server).rpartition("/")[2]
            variables = {name: value.replace(named, real) for name, value in variables.items()}
        return variables

    def local(self, name, command):
        """The pod's command, as this machine can run it."""
        own = {"0.0.0.0": "127.0.0.1", "/tmp/": f"{self.folder}/{name}."}
        for port in container(self.pods[name]).get("ports", ()):
            own[str(port["containerPort"])] = str(self.ports[name])
        command = [expand(word, self.variables(name)) for word in command]
        for old, new in own.items():
            command = [word.replace(old, new) for word in command]
        return command

    def start(self, name, command=None, **options):
        image = _image_variables(self.folder)
        command = command or self.local(name, container(self.pods[name])["command"])
        return subprocess.Popen(command, env=image | self.variables(name), **options)

    def passes(self, name, probe):
        probe = container(self.pods[name])[probe]
        if "exec" in probe:
            asked = self.local(name, probe["exec"]["command"])
            return subprocess.run(asked, capture_output=True).returncode == 0
        [port] = self.local(name, [str(probe["httpGet"]["port"])])
        return answers(f"http://127.0.0.1:{port}{probe['httpGet']['path']}")()

    def applications(self):
        """Each in the workers' environment, and named apart from the stack's own."""
        own = {"runtime_env": {"env_vars": self.inherited | self.variables("serve/cpu")}}
        return [
            one | own | {"name": f"chart-{one['name']}"}
            for one in serve_config(self.objects)["applications"]
        ]


def _image_variables(folder):
    dockerfile = (CHECKOUT / "infra/images/Dockerfile").read_text().replace("\\\n", "")
    lines = re.findall(r"^ENV (.*)", dockerfile.rpartition("\nFROM ")[2], re.MULTILINE)
    pairs = " ".join(lines).replace("=/tmp/", f"={folder}/").split()
    own = {"PATH": f"{SCRIPTS}:{os.defpath}", "COSPEECH_CACHE": str(cache_dir())}
    return dict(pair.split("=") for pair in pairs) | own | dict.fromkeys(("HOME", "TMPDIR"), folder)


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def release(stack, tmp_path_factory):
    return Release(stack, tmp_path_factory.mktemp("release"))


def test_the_charts_services_dub_a_clip(release, stack, talk, tmp_path):
    # The head runs the scaling policy, which reads Kafka.
    assert release.variables("serve/head") == release.variables("serve/cpu")
    with ExitStack() as afterwards:
        running = {}
        for name in (*SERVICES, *JOBS):  # Kubernetes keeps no order either
            running[name] = afterwards.enter_context(release.start(name))
            afterwards.callback(running[name].kill)
        afterwards.callback(stack.deploy, stack.serve_config, wait=False)
        both = stack.serve_config["applications"] + release.applications()
        stack.deploy(serve_config(release.objects) | {"applications": both})
        assert {name: running[name].wait(300) for name in JOBS} == dict.fromkeys(JOBS, 0)

        def ready():
            assert [name for name in SERVICES if running[name].poll() is not None] == []
            return all(release.passes(name, "readinessProbe") for name in SERVICES)

        until(ready)
        with cospeech.Client(f"http://127.0.0.1:{release.ports['api']}", TOKEN) as client:
            job = client.wait(client.submit(*talk), 300)
            assert job.state == "succeeded", job.error
            dub = client.fetch(job, tmp_path / "dub.mp4", video=talk.video)
        [line] = Plan.model_validate_json(dub.plan.read_bytes()).lines
        assert any(word.apex_s == pytest.approx(1.0, abs=0.1) for word in line.words)
        assert dub.video.stat().st_size > talk.video.stat().st_size

        assert all(release.passes(name, "livenessProbe") for name in SERVICES)
        for name in SERVICES:
            running[name].terminate()
        # Uvicorn ends by the signal that it has handled.
        stopped = dict.fromkeys(SERVICES, 0) | {"api": -15}
        assert {name: running[name].wait(120) for name in SERVICES} == stopped


@pytest.fixture
def bucket(release, servers):
    own = Bucket(servers.settings.model_copy(update={"s3_bucket": release.name}))
    own.create()
    yield own
    own.remove("datasets/")


def test_the_training_job_gives_cospeech_train_the_data_set_in_the_bucket(release, bucket):
    """Training itself takes a minute and has its own tests, so these data sets are refused."""
    entrypoint = release.objects["RayJob", "dub-train-first"]["spec"]["entrypoint"]

    def refusal():
        command = ["sh", "-c", entrypoint.replace("/var/cache/cospeech", str(release.folder))]
        with release.start("training/head", command, stderr=subprocess.PIPE, text=True) as job:
            said = job.stderr.read()
        assert job.returncode == 1
        return said

    assert "nothing under datasets/talks/" in refusal()
    bucket.put("datasets/talks/prepared.json", b'{"examples_version": "old"}')
    assert "another version of cospeech prepared" in refusal()


def test_a_data_set_is_copied_whole_and_alone(bucket, tmp_path):
    files = {"prepared.json": b"{}", "body/videos/one talk.txt": "süß".encode()}
    for name, content in (files | {"empty/": b""}).items():
        bucket.put(f"datasets/talks/{name}", content)
    bucket.put("datasets/talks-2/prepared.json", b"another")
    dataset = fetch(bucket, "talks", tmp_path)
    copied = (file for file in tmp_path.rglob("*") if file.is_file())
    assert {str(file.relative_to(dataset)): file.read_bytes() for file in copied} == files
