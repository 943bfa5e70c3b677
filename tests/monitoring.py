"""The alerts and dashboards as the chart ships them, and the tools that check them."""

import json
import subprocess
from string import Template

import pytest
import yaml

from dashboards.files import FOLDER
from stack.paths import BIN

RULES = FOLDER.with_name("alerts.yaml")

# What Grafana fills in: "All" in each menu, and the times of the default view.
_VARIABLES = dict.fromkeys(("namespace", "model", "moe"), ".*")
_VARIABLES |= {"__range": "10800s", "__rate_interval": "1m0s"}


def tool(name):
    if not (BIN / name).exists():
        pytest.skip(f"needs {name}: make stack-install")
    return BIN / name


def dashboard(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def filled(query, **chosen):
    return Template(query).substitute(_VARIABLES | chosen)


def check_with_promtool(tests, folder, *rules):
    file = folder / "tests.yaml"
    file.write_text(yaml.safe_dump({"rule_files": list(map(str, rules)), "tests": tests}))
    run = subprocess.run([tool("promtool"), "test", "rules", file], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
