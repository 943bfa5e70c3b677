"""Each network on a GPU, against the same call in a process that has none."""

import math
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import soundfile
import soxr
import torch
from features import made_up

from cospeech import demo, prosody_model
from cospeech.analysis.word_times import TimedLine
from cospeech.dataset import Sample
from cospeech.device import device
from cospeech.evaluation.judges import mos
from cospeech.examples import measure_recording
from cospeech.hearing.aligner import Aligner
from cospeech.hearing.transcribe import transcribe
from cospeech.language import language
from cospeech.lines import cut_lines
from cospeech.plan import Span, Voice
from cospeech.prosody_model import material
from cospeech.prosody_model.file import read_model
from cospeech.prosody_model.training import Settings, course, to_bytes
from cospeech.script import Cue
from cospeech.script.words import Word
from cospeech.stages.speak import speak
from cospeech.stages.style import style
from cospeech.training import checkpoint
from cospeech.training.loop import State, fit
from cospeech.training.sequences import Example, lm_course
from cospeech_models.kokoro import RATE_HZ
from cospeech_models.lm.presets import PRESETS

pytestmark = [
    pytest.mark.gpu,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU"),
]

LEAST_DB = 30  # how far the difference stays under the sound, as docs/speed.md says
TEXTS = [text for *_, text in demo.LINES]


@pytest.fixture(scope="module")
def on_cpu():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert device().type == "cuda"
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("CUDA_VISIBLE_DEVICES", "")
            assert pool.submit(device).result().type == "cpu"
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


def said(order=1, model=None):
    cues = [Cue(text, start_s, end_s) for start_s, end_s, text in demo.LINES]
    lines = cut_lines(cues, language("en"), Voice(name="af_heart"), demo.DURATION_S)
    gestures, model = made_up(demo.DURATION_S), model or prosody_model.load(None)
    return [
        speak(line, gestures, demo.DURATION_S, style(line, gestures, model))
        for line in lines[::order]
    ][::order]


@pytest.fixture(scope="module")
def spoken():
    return said()


@pytest.fixture(scope="module")
def recording(spoken, tmp_path_factory):
    sound = np.zeros(round(demo.DURATION_S * RATE_HZ), np.float32)
    for one in spoken:
        sound[round(one.line.start_s * RATE_HZ) :][: len(one.sound)] = one.sound
    soundfile.write(path := tmp_path_factory.mktemp("sound") / "talk.wav", sound, RATE_HZ)
    return path


def test_the_plan_and_the_sound_are_the_cpus_within_the_tolerance(spoken, on_cpu):
    assert any(word.apex_s for one in spoken for word in one.line.words)
    for ours, theirs in zip(spoken, on_cpu(said), strict=True):
        assert ours.line.words == theirs.line.words
        planned, wanted = ours.line.prosody, theirs.line.prosody
        assert planned.durations_s == wanted.durations_s
        assert planned.pitch_hz == pytest.approx(wanted.pitch_hz, abs=1)
        assert planned.energy == pytest.approx(wanted.energy, abs=0.11)
        assert (ours.sound - theirs.sound).std() < theirs.sound.std() * 10 ** (-LEAST_DB / 20)


def test_lines_are_repeated_to_the_last_bit_in_any_order(spoken):
    for first, again in zip(spoken, said(order=-1), strict=True):
        assert first.line == again.line
        assert np.array_equal(first.sound, again.sound)


def test_the_transcript_is_the_cpus(recording, on_cpu):
    arguments = recording, [Span(start_s=0, end_s=demo.DURATION_S)]
    ours, theirs = transcribe(*arguments), on_cpu(transcribe, *arguments)
    assert "listen closely" in ours.cues[0].text
    for cue, wanted in zip(ours.cues, theirs.cues, strict=True):
        assert cue.text == wanted.text
        assert cue.word_starts_s == pytest.approx(wanted.word_starts_s, abs=0.021)


def aligned_s(path):
    words = Aligner(path, demo.DURATION_S).find(" ".join(TEXTS).split(), 0, demo.DURATION_S)
    return [word.start_s for word in words]


def test_the_alignment_is_the_cpus(spoken, recording, on_cpu):
    starts_s = aligned_s(recording)
    assert starts_s == pytest.approx(on_cpu(aligned_s, recording), abs=0.021)
    planned_s = [word.start_s for one in spoken for word in one.line.words]
    assert np.median(np.abs(np.subtract(starts_s, planned_s))) < 0.1


def test_the_estimate_of_quality_is_the_cpus(spoken, on_cpu):
    sound = soxr.resample(spoken[0].sound, RATE_HZ, 16_000)
    assert mos(sound) == pytest.approx(on_cpu(mos, sound), abs=0.01)


@pytest.fixture(scope="module")
def gathered(spoken, recording, tmp_path_factory):
    words = ([Word(w.text, w.start_s, w.end_s) for w in one.line.words] for one in spoken)
    measured = measure_recording(recording, [TimedLine(line, "alignment") for line in words])
    samples = [Sample("talk", made_up(demo.DURATION_S), measured)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(material, "read_dataset", lambda *_: samples)
        return material.gather(recording.parent, TEXTS)


def untrained_loss(make_course, *arguments):
    made = make_course(*arguments)
    State.begin(made).model.eval()
    with torch.no_grad():
        return made.validate()


@pytest.mark.parametrize(("fusion", "motion"), [("moe", "keypoints"), ("hierarchical", "crops")])
def test_the_prosody_model_starts_as_on_the_cpu_learns_and_speaks(
    gathered, on_cpu, tmp_path, fusion, motion
):
    settings = Settings(fusion=fusion, motion=motion, epochs=2)
    before = untrained_loss(course, gathered, settings)
    assert before == pytest.approx(on_cpu(untrained_loss, course, gathered, settings), rel=0.01)
    whole = course(gathered, settings)
    history = fit(replace(whole, batches=lambda *epoch: whole.batches(*epoch)[:10]))
    assert history[-1].validation_loss < before
    path = tmp_path / "own.safetensors"
    path.write_bytes(to_bytes(gathered, settings, whole.model.state_dict()))
    assert all(one.sound.std() > 0.01 for one in said(model=read_model(path)))


def counting(architecture, fusion):
    """Each token is one more than the last."""
    rows = (tuple((first + step) % 12 for step in range(8)) for first in range(600))
    examples = [Example(row, row) for row in rows]
    return lm_course(PRESETS["tuned"][architecture], 12, examples, examples[:12], fusion=fusion)


@pytest.mark.parametrize("fusion", [None, "sum", "concat", "bilinear"])
@pytest.mark.parametrize("architecture", ["lstm", "transformer"])
def test_a_language_model_starts_as_on_the_cpu_and_learns(on_cpu, architecture, fusion):
    arguments = counting, architecture, fusion
    assert untrained_loss(*arguments) == pytest.approx(on_cpu(untrained_loss, *arguments), rel=1e-3)
    # Only the first of eight tokens cannot be foreseen.
    best = min(epoch.validation_loss for epoch in fit(counting(architecture, fusion)))
    assert best == pytest.approx(math.log(12) / 8, abs=0.05)


def test_training_goes_on_from_a_checkpoint(tmp_path):
    def save_the_first(state):
        if len(state.history) == 1:
            checkpoint.save(state, tmp_path)

    straight = fit(counting("transformer", None), on_epoch=save_the_first)
    state = State.begin(again := counting("transformer", None))
    checkpoint.restore(state, tmp_path)
    resumed = fit(again, state)
    assert resumed[0] == straight[0]
    assert resumed[-1].validation_loss == pytest.approx(straight[-1].validation_loss, abs=0.02)
