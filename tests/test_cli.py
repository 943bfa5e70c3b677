"""The command as users run it."""

import json
import resource
import signal
import subprocess
import sys
import time

import pytest
from clips import write_clip
from dubs import COMMAND, run, write_srt
from filming import presenter
from interrupts import heed_ctrl_c


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    path = tmp_path_factory.mktemp("cli") / "talk.mp4"
    return write_clip(path, presenter(3.6, (1.0, 2.2))).read_bytes()


@pytest.fixture
def folder(tmp_path, recorded):
    (tmp_path / "talk.mp4").write_bytes(recorded)
    write_srt(tmp_path / "talk.srt", [(0.1, 3.5, "The yellow river runs beyond the hills today.")])
    return tmp_path


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


def test_dub_writes_every_output_and_says_where(folder):
    done = run(
        "dub", "talk.mp4", "--script", "talk.srt", "--model", "none", "-o", "o.mp4", cwd=folder
    )
    assert (done.returncode, done.stderr.count("\n")) == (0, 1)
    assert done.stderr.startswith("warning: The video has no sound, so the dub is in the stock")
    assert "following 2 of 2 strokes" in done.stdout
    assert "o.html" in done.stdout
    written = {"o.mp4", "o.plan.json", "o.parts", "o.vtt", "o.html"}
    assert set(contents(folder)) == {"talk.mp4", "talk.srt", *written}
    plan = json.loads((folder / "o.plan.json").read_bytes())
    assert plan["format"] == 1
    assert set(plan["lines"][0]["words"][0]) == {"text", "start_s", "end_s", "apex_s", "pinned"}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("empty.mp4 --script talk.srt", "empty"),
        ("cut.mp4 --script talk.srt", "cut"),
        ("list.mp4 --script talk.srt", "playlist"),
        ("missing.mp4", "missing.mp4"),
        ("talk.mp4 --script empty.mp4", "empty"),
        ("talk.mp4", "no speech"),
        ("talk.mp4 --script far.srt", "8 hours"),
        ("talk.mp4 --script russian.srt --from en", "letters"),
        ("talk.mp4 --script talk.srt --voice af_hart", "af_heart"),
        ("talk.mp4 --script talk.srt --voice talk.mp4", "no sound"),
        ("talk.mp4 --script talk.srt --lang ja", "cannot speak"),
        ("talk.mp4 --script talk.srt --gestures maybe", "on or off"),
        ("talk.mp4 --script talk.srt --background talk.srt", "talk.srt"),
        ("talk.mp4 --script talk.srt -o talk.mp4", "would replace"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(folder, recorded, arguments, cause):
    (folder / "empty.mp4").touch()
    write_srt(folder / "far.srt", [(9 * 3600, 9 * 3600 + 1, "Much later.")])
    write_srt(folder / "russian.srt", [(0, 3, "Мы шли вдоль реки.")], encoding="utf-8")
    (folder / "cut.mp4").write_bytes(recorded[: len(recorded) // 2])
    (folder / "list.mp4").write_text("#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:3,\ntalk.mp4\n")
    before = contents(folder)
    done = run("dub", *arguments.split(), cwd=folder)
    assert done.returncode == 1
    (message,) = done.stderr.splitlines()
    assert cause in message
    assert contents(folder) == before


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_dub_leaves_nothing(folder, stop):
    before = contents(folder)
    process = subprocess.Popen(
        [COMMAND, "dub", "talk.mp4", "--script", "talk.srt"],
        cwd=folder,
        stderr=subprocess.PIPE,
        preexec_fn=heed_ctrl_c,
    )
    while process.poll() is None and not any(folder.glob(".cospeech-*/*.parts")):
        time.sleep(0.02)
    time.sleep(0.2)
    process.send_signal(stop)
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 130
    assert contents(folder) == before


def test_a_stop_waits_for_a_module_to_load(tmp_path):
    (tmp_path / "slow.py").write_text("import signal; signal.raise_signal(15); print('loaded')")
    program = "from cospeech.cli import stop_on_signals; stop_on_signals(); import slow, time; "
    command = [sys.executable, "-c", program + "time.sleep(60)"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout == "loaded\n"
    assert done.stderr.endswith("KeyboardInterrupt\n")


def test_a_full_disk_gets_one_line_and_leaves_nothing(folder):
    before = contents(folder)
    done = run(
        *("dub", "talk.mp4", "--script", "talk.srt", "--gestures", "off"),
        cwd=folder,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000)),
    )
    assert done.returncode == 1
    (message,) = done.stderr.splitlines()
    assert "no room" in message
    assert contents(folder) == before


def test_evaluate_measures_a_folder_beside_its_controls(folder):
    (folder / "broken.mp4").write_text("not a video")
    done = run("evaluate", ".", cwd=folder)
    assert done.returncode == 0, done.stderr
    assert "skipped broken.mp4" in done.stderr
    assert "| Hits" in done.stdout
    results = json.loads((folder / "evaluation" / "results.json").read_bytes())["conditions"]
    assert results["on"]["apexes"] == 2
    offsets_s = {name: one["measures"]["offset_s"]["value"] for name, one in results.items()}
    assert offsets_s["on"] < min(0.1, offsets_s["off"], offsets_s["shuffled"])


def test_voices_and_models_are_listed():
    assert "bf_emma        British English" in run("voices").stdout
    assert "kokoro" in run("models", "list").stdout
    assert run("models", "pull", "nothing").returncode == 1


def test_help_loads_no_heavy_library():
    code = "import sys, cospeech.cli; print({'torch', 'numpy', 'av'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
