"""A real kube-apiserver and etcd. With no kubelet and no controllers, no pod ever starts."""

import json
import secrets
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from helm.charts import helm, tool


@dataclass(frozen=True)
class ControlPlane:
    kubeconfig: Path

    def helm(self, *arguments, **options):
        return helm(*arguments, kubeconfig=self.kubeconfig, **options)

    def kubectl(self, *arguments, objects=None):
        return subprocess.run(
            [tool("kubectl"), *arguments, *(["--filename=-"] if objects else [])],
            input=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects}),
            env={"KUBECONFIG": self.kubeconfig, "HOME": self.kubeconfig.parent},
            capture_output=True,
            text=True,
        )


@contextmanager
def control_plane(folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    plane = ControlPlane(_credentials(folder, port))
    # etcd has no password, so it gets sockets in this private folder and no port.
    etcd = [
        *(tool("etcd"), "--unsafe-no-fsync", "--initial-cluster=default=unix://peer:0"),
        *("--listen-client-urls=unix://etcd:0", "--advertise-client-urls=unix://etcd:0"),
        *("--listen-peer-urls=unix://peer:0", "--initial-advertise-peer-urls=unix://peer:0"),
    ]
    server = [
        *(tool("kube-apiserver"), "--etcd-servers=unix://etcd:0", "--cert-dir=certificates"),
        *("--bind-address=127.0.0.1", f"--secure-port={port}", "--advertise-address=127.0.0.1"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.0.0.0/16"),
        *("--token-auth-file=tokens.csv", "--anonymous-auth=false"),
        *("--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem"),
        "--service-account-issuer=cospeech",
        # These wait for controllers: to make a namespace's account, and to let a claim go.
        "--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
    ]
    with ExitStack() as stack, (folder / "log").open("w") as log:
        running = []
        for command in (etcd, server):
            running.append(subprocess.Popen(command, cwd=folder, env={}, stdout=log, stderr=log))
            stack.callback(running[-1].wait)
            stack.callback(running[-1].kill)
        deadline = time.monotonic() + 300
        while plane.kubectl("get", "--raw=/readyz").returncode:
            alive = all(process.poll() is None for process in running)
            assert alive and time.monotonic() < deadline, (folder / "log").read_text()[-2000:]
            time.sleep(0.5)
        yield plane


def _credentials(folder, port):
    token = secrets.token_hex(16)
    (folder / "tokens.csv").write_text(f"{token},tests,tests,system:masters\n")
    key = ec.generate_private_key(ec.SECP256R1()).private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    (folder / "key.pem").write_bytes(key)
    cluster = {
        "server": f"https://127.0.0.1:{port}",
        "certificate-authority": str(folder / "certificates/apiserver.crt"),
    }
    config = {
        "clusters": [{"name": "tests", "cluster": cluster}],
        "users": [{"name": "tests", "user": {"token": token}}],
        "contexts": [{"name": "tests", "context": {"cluster": "tests", "user": "tests"}}],
        "current-context": "tests",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))
    return folder / "kubeconfig"
