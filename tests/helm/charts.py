"""Rendering the chart, and reading what it rendered as Kubernetes would."""

import json
import os
import re
import subprocess
from functools import cache
from tempfile import TemporaryDirectory

import pytest
import yaml

from stack.paths import BIN, CHECKOUT

CHART = CHECKOUT / "helm/cospeech"
TRAINING = {"training": {"name": "first", "dataset": "talks", "workers": 2, "gpu": True}}


def tool(name):
    if not (BIN / name).exists():
        pytest.skip(f"needs {name}: run `make stack-install`")
    return BIN / name


def helm(*arguments, files=(), values=None, kubeconfig=os.devnull):
    """`files` are the chart's own values files. No setting of the user's applies."""
    options = [f"--values={CHART / f'values-{name}.yaml'}" for name in files]
    with TemporaryDirectory() as home:
        return subprocess.run(
            [tool("helm"), *arguments, *options, *(["--values=-"] if values else [])],
            input=json.dumps(values),
            env={"KUBECONFIG": kubeconfig, "HOME": home},
            capture_output=True,
            text=True,
        )


def render(*files, values=None, kinds=()):
    """The objects by kind and name. `kinds` are those that the cluster is said to know."""
    return _rendered(files, json.dumps(values), kinds)


@cache
def _rendered(files, values, kinds):
    known = [f"--api-versions={kind}" for kind in kinds]
    done = helm("template", "dub", CHART, *known, files=files, values=json.loads(values))
    assert done.returncode == 0, done.stderr
    return by_name(yaml.load_all(done.stdout, yaml.CSafeLoader))


def by_name(objects):
    return {(one["kind"], one["metadata"]["name"]): one for one in objects if one}


def pods(objects):
    """Every pod template, named as "api", "serve/head" or "training/gpu"."""
    found = {}
    for one in objects.values():
        spec = one.get("spec", {})
        templates = {"": spec.get("template"), "/submitter": spec.get("submitterPodTemplate")}
        if ray := spec.get("rayClusterConfig") or spec.get("rayClusterSpec"):
            templates["/head"] = _with_autoscaler(ray)
            for group in ray["workerGroupSpecs"]:
                templates[f"/{group['groupName']}"] = group["template"]
        for part, pod in templates.items():
            if pod:
                found[pod["metadata"]["labels"]["app.kubernetes.io/component"] + part] = pod
    return found


def _with_autoscaler(ray):
    """KubeRay adds this container to the head, from these of its options."""
    head = ray["headGroupSpec"]["template"]
    if not (options := ray.get("autoscalerOptions")):
        return head
    own = container(head)
    added = {key: options[key] for key in ("resources", "securityContext", "volumeMounts")}
    containers = [own, {"name": "autoscaler", "image": own["image"], **added}]
    return head | {"spec": head["spec"] | {"containers": containers}}


def container(pod):
    return pod["spec"]["containers"][0]


def environment(pod, secret=lambda name, key: f"<{name}/{key}>"):
    variables = {}
    for one in container(pod).get("env", ()):
        if "value" in one:
            variables[one["name"]] = expand(one["value"], variables)
        else:
            variables[one["name"]] = secret(**one["valueFrom"]["secretKeyRef"])
    return variables


def expand(text, variables):
    """As the kubelet does in a container's variables, command and arguments."""
    return re.sub(
        r"\$\$|\$\((\w+)\)", lambda one: variables.get(one[1], one[0]) if one[1] else "$", text
    )


def serve_config(objects):
    return yaml.safe_load(objects["RayService", "dub-serve"]["spec"]["serveConfigV2"])
