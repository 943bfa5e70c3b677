"""`cospeech dub FOLDER`."""

import resource
import shutil

import pytest
from clips import flashing, steady, tones, write_clip, write_sound
from dubs import run, write_srt
from recordings import long_reading

import cospeech
from cospeech.errors import CospeechError, OutputError
from cospeech.plan import Plan

QUICK = {"voice": "af_heart", "gestures": False}


def add(folder, name, text="Go."):
    video = folder / name
    video.parent.mkdir(parents=True, exist_ok=True)
    write_srt(video.with_suffix(".srt"), [(0.1, 0.9, text)])
    return write_clip(video, flashing(steady(1, 5)), fps=5)


def states(folder, **options):
    results = cospeech.dub_folder(folder, **QUICK | options)
    return {one.video.stem: one.state for one in results}, [one.message for one in results]


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talks")
    add(folder, "a.mp4")
    assert states(folder)[0] == {"a": "dubbed"}
    return folder


@pytest.fixture
def done(first, tmp_path):
    """A dubbed folder that has been moved."""
    return shutil.copytree(first, tmp_path / "moved")


def edit(plan):
    plan.write_text(plan.read_text().replace("Go.", "Stop."))
    return plan.read_text()


def test_the_command_mirrors_the_folder_and_goes_on_past_bad_files(tmp_path):
    add(tmp_path / "talks", "a.mp4").write_bytes(b"no video")
    add(tmp_path / "talks", "b.mp4").with_suffix(".srt").write_text("")
    add(tmp_path / "talks", "week 2/c.mkv", "Hello.")
    ran = run("dub", "talks", "--voice", "af_heart", "--gestures", "off", "-o", "out", cwd=tmp_path)
    assert ran.returncode == 1
    assert [line.split(":")[:2] for line in ran.stderr.splitlines()] == [
        ["error", " talks/a.mp4"],
        ["error", " talks/b.mp4"],
    ]
    assert ran.stdout.splitlines()[-1] == "Dubbed 1 of 3 videos; 2 failed."
    plan = Plan.model_validate_json((tmp_path / "out/week 2/c.dub.plan.json").read_bytes())
    assert (plan.lines[0].text, plan.video.path) == ("Hello.", "../../talks/week 2/c.mkv")


def test_what_is_done_is_skipped_even_if_edited(done):
    edited = edit(done / "a.dub.plan.json")
    assert states(done) == ({"a": "skipped"}, [None])
    assert (done / "a.dub.plan.json").read_text() == edited


def test_a_dub_of_another_script_or_other_options_is_kept_until_it_is_removed(done):
    write_srt(done / "a.srt", [(0.1, 0.9, "Run.")])
    found, [message] = states(done, voice="am_michael")
    assert found == {"a": "kept"} and "script and --voice changed" in message
    for name in message.partition("remove ")[2].partition(" and run")[0].split(", "):
        (done / name).unlink()
    assert states(done)[0] == {"a": "dubbed"}
    assert "Run." in (done / "a.dub.vtt").read_text()


def test_another_commands_dub_is_judged_by_its_plan(done):
    (done / ".a.dub.json").unlink()
    assert states(done, lang="English")[0] == {"a": "skipped"}
    assert states(done, lang="es", voice=None)[0] == {"a": "kept"}


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("change", ["a part is lost", "the video is new"])
def test_a_dub_that_is_not_whole_is_made_again_unless_it_was_edited(done, change, edited):
    if change == "a part is lost":
        (done / "a.dub.parts/0001.flac").unlink()
    else:
        write_clip(done / "a.mp4", flashing(steady(2, 5)), fps=5)
    if edited:
        edit(done / "a.dub.plan.json")
    assert states(done)[0] == {"a": "kept" if edited else "dubbed"}


@pytest.mark.parametrize(
    "bad",
    [
        {"lang": "Klingon"},
        {"from_lang": "Klingon"},
        {"background": "lost.wav"},
        {"glossary": "lost.txt"},
        {"translator": "no such thing"},
        {"model": "lost.safetensors"},
        {"script": "a.srt"},
        {"output": "dub.mp4"},
    ],
    ids=lambda bad: next(iter(bad)),
)
def test_a_bad_option_stops_it_at_once(tmp_path, bad):
    add(tmp_path, "a.mp4")
    with pytest.raises(CospeechError):
        cospeech.dub_folder(tmp_path, **QUICK | bad, on_result=pytest.fail)


def test_a_full_disk_stops_it_at_once(done):
    add(done, "b.mp4"), add(done, "c.mp4")
    seen, before = [], resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, before[1]))
    try:
        with pytest.raises(OutputError, match="no room"):
            cospeech.dub_folder(done, **QUICK, on_result=seen.append)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert [one.state for one in seen] == ["skipped"]


def test_a_recording_is_matched_once(data, tmp_path):
    add(tmp_path, "a.mp4"), add(tmp_path, "b.mp4")
    with pytest.raises(CospeechError, match="clear speech"):
        states(tmp_path, voice=write_sound(tmp_path / "hum.wav", tones(2, [(0, 2)])))
    voice = shutil.copy(long_reading(data), tmp_path)
    # The second video could not be dubbed if the recording were read again.
    lose = lambda _: write_sound(tmp_path / "hum.wav", tones(1, [])).replace(voice)  # noqa: E731
    results = cospeech.dub_folder(tmp_path, voice=voice, gestures=False, on_result=lose)
    one, other = (Plan.model_validate_json(x.outputs.plan.read_bytes()).voices for x in results)
    assert one == other != {}
    assert not list(tmp_path.glob(".cospeech-*"))
