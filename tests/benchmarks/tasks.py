"""What cospeech does besides the ``dub`` command, each timed in a process of its own."""

import json
import sys
from functools import cached_property
from pathlib import Path

from costs import Cost, run
from recordings import DATA

sys.path.append(str(Path(__file__).resolve().parents[2] / "infra"))

COSPEECH = Path(sys.executable).with_name("cospeech")
VOICE = "af_heart"
PREPARED = 8
NAMES = "help voice transcription analyze study prepare step call render job".split()  # noqa: SIM905

CALL = "import sys, cospeech; cospeech.dub(*sys.argv[1:4], output=sys.argv[4])"
TRANSCRIBE = """
import pathlib, sys
from cospeech.hearing.speech import find_speech
from cospeech.hearing.transcribe import transcribe
transcribe(path := pathlib.Path(sys.argv[1]), find_speech(path))
"""
EPOCH = """
import pathlib, sys
from cospeech.prosody_model.training import Settings, course, gather
from cospeech.training.loop import fit
from stopwatch import timed
made = course(gather(pathlib.Path(sys.argv[1]), crops=False), Settings(epochs=1))
timed("epoch")(fit)(made)
"""


class Tasks:
    """A method for each of NAMES. It gives what was run, on what, and the cost."""

    def __init__(self, folder, talk, warm_up):
        self._folder, self._talk, self._warm_up = folder, talk, warm_up
        self._on = f"{talk.duration_s:.0f} s"

    def help(self):
        costs = sorted((run([COSPEECH, "--help"]) for _ in range(5)), key=lambda one: one.wall_s)
        return "`cospeech --help`", "median of 5", costs[2]

    def voice(self):
        command = [COSPEECH, "voices", "add", "bench", self._warm_up.video]
        cost = run(command, COSPEECH_VOICES=str(self._folder / "voices"))
        return "`cospeech voices add`", f"{self._warm_up.duration_s:.0f} s", cost

    def transcription(self):
        return "transcription", self._on, run([sys.executable, "-c", TRANSCRIBE, self._talk.video])

    def analyze(self):
        command = [COSPEECH, "analyze", self._talk.video, "--script", self._talk.script]
        return "`cospeech analyze`", self._on, run([*command, "-o", self._folder / "analysis.json"])

    def study(self):
        command = [COSPEECH, "study", DATA / "corpus" / "xu_coling2022", "--epochs=1", "--seeds=1"]
        cost = run([*command, "-o", self._folder / "study"])
        return "`cospeech study --epochs 1 --seeds 1`", "the paper's corpus", cost

    def prepare(self):
        return "`cospeech prepare`", f"{PREPARED} `train` clips", self._prepared

    def step(self):
        from cospeech.prosody_model.training import STEPS

        self.prepare()
        command = [sys.executable, "-c", EPOCH, self._folder / "dataset"]
        epoch = run(command, PYTHONPATH=str(Path(__file__).parent)).stages["epoch"]
        cost = Cost(epoch.wall_s / STEPS, epoch.cpu_s / STEPS, epoch.peak_mb)
        return "a step of `train speech`", f"mean of {STEPS} and their validation", cost

    def call(self):
        return "`cospeech.dub()`", self._on, self._called

    def render(self):
        self.call()
        plan = json.loads((path := self._folder / "call.plan.json").read_bytes())
        line = plan["lines"][len(plan["lines"]) // 2]
        line["text"] = " ".join(["Now", *line["text"].split()[1:]])
        path.write_text(json.dumps(plan))
        edited = f"{self._on}, one line of {line['end_s'] - line['start_s']:.0f} s edited"
        return "`cospeech render`", edited, run([COSPEECH, "render", path])

    def job(self):
        from cluster import one_job

        first, order = (
            {"video": talk.video, "script": talk.script, "voice": VOICE}
            for talk in (self._warm_up, self._talk)
        )
        return "a job on the warm local stack", self._on, one_job(self._folder, first, order)

    @cached_property
    def _called(self):
        given = self._talk.video, self._talk.script, VOICE, self._folder / "call.mp4"
        return run([sys.executable, "-c", CALL, *given])

    @cached_property
    def _prepared(self):
        from train_prosody import link_clips

        link_clips(clips := self._folder / "clips")
        videos = sorted(clips.glob("*.mp4"))
        for video in set(videos) - set(videos[:: len(videos) // PREPARED][:PREPARED]):
            video.unlink()
        return run([COSPEECH, "prepare", clips, "-o", self._folder / "dataset"])
