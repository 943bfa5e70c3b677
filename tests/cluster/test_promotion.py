"""Changing the models under running replicas."""

from contextlib import suppress

import pytest
import torch
from dubs import run
from registries import corpus_of, register
from safetensors.torch import load_file, save_file
from watching import Trap, ended, metrics, until

from cospeech import gesture_lm, prosody_model
from cospeech.errors import OptionError
from cospeech.plan import Plan
from cospeech.prosody_model.file import model_bytes
from cospeech.prosody_model.header import read_header
from cospeech.registry import LM, SPEECH, champion, names


@pytest.fixture(autouse=True)
def registry(stack, monkeypatch):
    """This process is the operator's shell. Afterwards the shipped models serve again."""
    for name, value in stack.environment().items():
        monkeypatch.setenv(name, value)
    yield
    for model in (SPEECH, LM):
        with suppress(OptionError):
            while True:
                champion.rollback(model)


def crown(model, weights):
    champion.crown(names.lookup(str(register(model, weights)), model), champion.champion(model))


def begun(client, talk):
    job = client.submit(*talk)
    until(lambda: client.job(job).models)
    return job


def twin(shipped):
    weights = load_file(shipped)
    max(weights.values(), key=torch.numel).view(-1)[0] += 1e-3
    return weights


def test_jobs_keep_their_model_and_new_ones_get_the_champion_if_it_loads(
    stack, servers, client, talk, local, tmp_path
):
    own, broken = tmp_path / "own.safetensors", tmp_path / "broken.safetensors"
    own.write_bytes(model_bytes(read_header(prosody_model.SHIPPED), twin(prosody_model.SHIPPED)))
    broken.write_bytes(model_bytes(read_header(own), {"other": torch.zeros(1)}))
    old, new = local.plan.models["prosody"], prosody_model.load(str(own)).version
    replicas = [stack.replicas(stage) for stage in ("style", "speak")]
    failures = metrics(stack)["model_load_failures_total",]

    with Trap(servers, "score", early=True):
        jobs = [begun(client, talk)]
        crown(SPEECH, own)
        jobs.append(begun(client, talk))
        crown(SPEECH, broken)
        jobs.append(begun(client, talk))
        assert [one.serving for one in client.models() if one.name == SPEECH] == [new]
        client.rollback()
        assert client.rollback().champion is None
        jobs.append(begun(client, talk))
    for job, version in zip(ended(client, jobs), (old, new, new, old), strict=True):
        assert job.state == "succeeded", job.error
        plan = Plan.model_validate_json(client.fetch(job, tmp_path / "out.mp4").plan.read_text())
        assert job.models["prosody"] == plan.models["prosody"] == version
    assert replicas == [stack.replicas(stage) for stage in ("style", "speak")]
    found = metrics(stack)
    assert found["model_load_failures_total",] == failures + 1
    assert found["lines_total", new] >= 2 and found["model_info", SPEECH, old] == 1


def test_the_gate_runs_as_a_job_on_an_uploaded_set(client, talk, tmp_path):
    blank = {name: torch.zeros_like(one) for name, one in load_file(gesture_lm.SHIPPED).items()}
    save_file(blank, tmp_path / "blank.safetensors")
    save_file(twin(gesture_lm.SHIPPED), tmp_path / "twin.safetensors")
    (tmp_path / "text.safetensors").write_text("no model")
    worse, equal, broken = (
        register(LM, tmp_path / f"{name}.safetensors") for name in ("blank", "twin", "text")
    )
    corpus = corpus_of(tmp_path / "corpus", [79, 52] * 20)

    refused, failed = ended(client, [client.promote(one, corpus, LM) for one in (worse, broken)])
    assert refused.state == "succeeded" and not refused.contest.promoted
    assert failed.state == "failed" and "/tmp" not in failed.error
    assert champion.champion(LM) is None

    done = run("models", "promote", equal, "--lm", "--on", corpus)
    assert done.returncode == 0, done.stderr
    assert "  ok\n" in done.stdout and champion.champion(LM).number == equal
    [job] = ended(client, [client.submit(*talk)])
    assert job.state == "succeeded"
    assert job.models["gesture-lm"] == gesture_lm.read(tmp_path / "twin.safetensors").version
    assert "There is no champion now" in run("models", "rollback", "--lm").stdout
