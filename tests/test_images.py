"""The Dockerfile, as far as it can be checked in seconds. infra/images/check.sh builds it."""

import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
from monitoring import tool

from stack.paths import CHECKOUT

DOCKERFILE = CHECKOUT / "infra/images/Dockerfile"
PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]


def stage(name):
    """Its instructions, as pairs of a verb and the rest."""
    text = DOCKERFILE.read_text().replace("\\\n", "")
    [body] = (part for part in text.split("\nFROM ") if part.partition("\n")[0].endswith(name))
    return re.findall(r"^([A-Z]+) (.*)", body, re.MULTILINE)


def build(name, source, flags="", **arguments):
    """Follows a stage's COPY and RUN in an empty folder, with a new environment beside it."""
    printed = ""
    for verb, rest in stage(f"AS {name}"):
        if verb == "COPY":
            *files, target = rest.split()
            for file in files:
                (source / target).mkdir(exist_ok=True)
                if (CHECKOUT / file).is_dir():
                    shutil.copytree(CHECKOUT / file, source / target, dirs_exist_ok=True)
                else:
                    shutil.copy(CHECKOUT / file, source / target)
        elif verb == "RUN":
            command = f"{rest.replace('/opt/cospeech', str(source.parent / 'env'))} {flags} 2>&1"
            variables = os.environ | arguments
            run = subprocess.run(
                command, shell=True, cwd=source, env=variables, capture_output=True, text=True
            )
            assert run.returncode == 0, run.stdout + run.stderr
            printed += run.stdout
    return printed


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "src"
    folder.mkdir()
    if (CHECKOUT / ".tools").is_dir():  # saves installing uv again
        (folder / ".tools").symlink_to(CHECKOUT / ".tools")
    build("builder", folder, UV_PYTHON=sys.executable)
    return folder


def test_hadolint_finds_nothing():
    lint = subprocess.run([tool("hadolint"), DOCKERFILE], capture_output=True, text=True)
    assert (lint.stdout, lint.returncode) == ("", 0)


def test_the_base_image_is_an_exact_release_of_the_projects_python():
    python = (CHECKOUT / ".python-version").read_text().strip()
    assert re.search(rf"^ARG BASE=python:{python}\.\d+-", DOCKERFILE.read_text(), re.MULTILINE)


def test_the_libraries_resolve_and_each_is_pinned(source):
    plan = build("libraries", source, "--dry-run", FLAVOUR="cuda")
    chosen = set(re.findall(r"^ \+ (\S+)", plan, re.MULTILINE))
    pins = {line.split()[0] for line in (source / "constraints.txt").read_text().splitlines()}
    assert chosen - pins == set()
    assert {"boto3", "mlflow", "ray", "torch"} <= {pin.partition("==")[0] for pin in chosen}


def test_the_project_installs_whole_from_what_is_copied(source):
    build("project", source)
    [packages] = source.parent.glob("env/lib/*/site-packages")
    for root in ("models", "pipelines", "services"):
        files = (file for file in (source / root).rglob("*") if file.is_file())
        lost = [file for file in files if not (packages / file.relative_to(source / root)).exists()]
        assert [file for file in lost if file.suffix != ".pyc"] == []
    assert all((source.parent / "env/bin" / script).exists() for script in PROJECT["scripts"])


def test_the_builder_is_sent_all_that_is_copied_and_no_more():
    copied = {
        file
        for name in ("AS builder", "AS libraries", "AS project")
        for verb, rest in stage(name)
        if verb == "COPY"
        for file in rest.split()[:-1]
    }
    rules = DOCKERFILE.with_suffix(".dockerignore").read_text().splitlines()
    assert "*" in rules
    assert {rule[1:] for rule in rules if rule.startswith("!")} == copied


def test_building_with_no_engine_says_what_to_install():
    script = DOCKERFILE.with_name("build.sh")
    run = subprocess.run(
        ["sh", script], env=os.environ | {"ENGINE": "absent"}, capture_output=True, text=True
    )
    assert run.returncode == 1
    assert run.stderr.startswith("absent is not installed. Install Docker")
