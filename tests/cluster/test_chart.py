"""What the chart renders, run as processes beside the stack's services, on the same servers.

Only what a pod would have of its own is changed: names and ports, Secrets, and /tmp.
"""

import os
import socket
import subprocess
import time
from contextlib import ExitStack

import psycopg
import pytest
from clips import write_clip
from dubs import write_srt
from filming import presenter
from helm.charts import container, environment, expand, pods, render, serve_config

from cospeech.hub import cache_dir
from cospeech.plan import Plan
from cospeech_services.servers.bucket import Bucket
from cospeech_services.settings import Settings
from stack.paths import SCRIPTS
from stack.program import answers
from stack.serve import STAGES

TOKEN = "the-admin-token-of-the-chart-under-test"
SERVICES = ("api", "keeper", "ingest", "assemble", "gate")


class Release:
    """Kafka, MinIO and Redis are named as the bundled ones, and the others as external."""

    def __init__(self, stack, folder):
        self.stack, self.folder = stack, folder
        theirs = stack.environment()
        database = theirs["COSPEECH_DATABASE_URL"]
        with psycopg.connect(database, password=stack.secret("postgresql"), autocommit=True) as one:
            one.execute("CREATE DATABASE chart")
        values = {
            "kafka": {"prefix": "chart", "partitions": 2},
            "s3": {"bucket": "chart"},
            "postgresql": self._external("postgresql", f"{database.rpartition('/')[0]}/chart"),
            "mlflow": self._external("mlflow", stack.url("mlflow"), user="cospeech"),
            "stages": {stage: {"cpus": 0.1, "maxReplicas": 1} for stage in STAGES},
            "training": {"name": "first", "dataset": "talks", "options": {"epochs": 1}},
        }
        self.objects = render("trial", values=values)
        self.pods = pods(self.objects)
        self.ports = {name: _free_port() for name in ("api", "keeper")}
        self.inherited = dict.fromkeys(theirs, "")  # a replica gets these from the stack's Ray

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
        image = {"PATH": f"{SCRIPTS}:{os.defpath}", "COSPEECH_CACHE": str(cache_dir())}
        image |= {"HOME": str(self.folder), "TMPDIR": str(self.folder)}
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


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="module")
def release(stack, tmp_path_factory):
    return Release(stack, tmp_path_factory.mktemp("release"))


def test_the_charts_services_dub_a_clip(release, stack, tmp_path):
    write_clip(tmp_path / "talk.mp4", presenter(2, (1.0,)))
    write_srt(tmp_path / "talk.srt", [(0.2, 1.8, "The river runs.")])
    # The head runs the scaling policy, which reads Kafka.
    assert release.variables("serve/head") == release.variables("serve/cpu")
    with ExitStack() as afterwards:
        running = {}
        for name in (*SERVICES, "migrate", "topics", "models"):  # Kubernetes keeps no order either
            running[name] = afterwards.enter_context(release.start(name))
            afterwards.callback(running[name].kill)
        afterwards.callback(stack.deploy, stack.serve_config, wait=False)
        both = stack.serve_config["applications"] + release.applications()
        stack.deploy(serve_config(release.objects) | {"applications": both})
        assert [running[job].wait(300) for job in ("migrate", "topics", "models")] == [0, 0, 0]
        deadline = time.monotonic() + 300
        for name in SERVICES:
            while not release.passes(name, "readinessProbe"):
                assert running[name].poll() is None and time.monotonic() < deadline, name
                time.sleep(0.5)

        access = {"COSPEECH_URL": f"http://127.0.0.1:{release.ports['api']}"}
        submit = "submit talk.mp4 --script talk.srt --wait --timeout 300 -o dub.mp4"
        subprocess.run(
            [SCRIPTS / "cospeech", *submit.split()],
            env=access | {"COSPEECH_TOKEN": TOKEN},
            cwd=tmp_path,
            check=True,
        )
        [line] = Plan.model_validate_json((tmp_path / "dub.plan.json").read_bytes()).lines
        assert any(word.apex_s == pytest.approx(1.0, abs=0.1) for word in line.words)
        assert (tmp_path / "dub.mp4").stat().st_size > (tmp_path / "talk.mp4").stat().st_size

        assert all(release.passes(name, "livenessProbe") for name in SERVICES)
        for name in SERVICES:
            running[name].terminate()
        # Uvicorn ends by the signal that it has handled.
        assert {name: running[name].wait(120) for name in SERVICES} == dict.fromkeys(
            SERVICES, 0
        ) | {"api": -15}


def test_the_training_job_reads_its_data_set_from_the_bucket(release):
    """Training itself takes a minute and has its own tests, so these data sets are refused."""
    variables = release.variables("training/head")
    settings = {name.removeprefix("COSPEECH_").lower(): one for name, one in variables.items()}
    bucket = Bucket(
        Settings(**{name: settings[name] for name in settings.keys() & Settings.model_fields})
    )
    bucket.create()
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
