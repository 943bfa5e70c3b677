"""Editing a plan, and speaking again only what changed."""

import json
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from clips import RATE_HZ, write_clip
from dubs import COMMAND, check, kinds, offsets_s, run, word_errors, write_srt
from filming import presenter
from hypothesis import given, settings
from hypothesis import strategies as st
from interrupts import heed_ctrl_c

import cospeech
from cospeech import dubbing, prosody_model, resume
from cospeech.editing import Editor, PlanError, render
from cospeech.editing.document import parse, wanted_plan
from cospeech.errors import OutputError
from cospeech.media.probe import probe
from cospeech.media.sound import read_sound
from cospeech.options import Options
from cospeech.outputs import Outputs
from cospeech.stages import speak

CUES = [(0.2, 2.2, "The river runs deep."), (2.3, 3.6, "Boats sink."), (4.4, 5.6, "Hello Nguyen.")]
OPTIONS = "talk.mp4", "--script", "talk.srt", "--voice", "af_heart"


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("made")
    hum = 0.01 * np.sin(np.arange(6 * RATE_HZ) / 30)
    video = write_clip(folder / "talk.mp4", presenter(6, (1.0,), fps=12), hum, fps=12)
    script = write_srt(folder / "talk.srt", CUES)
    return cospeech.dub(video, script, "af_heart", output=folder / "out.mp4")


@pytest.fixture
def dub(made, tmp_path):
    """A copy in another place, as if its folder had been moved."""
    shutil.copytree(made.outputs.video.parent, tmp_path / "moved")
    return Outputs.of(tmp_path / "moved" / "out.mp4")


def edit(dub, change, **saved):
    plan = json.loads(dub.plan.read_bytes())
    change(plan)
    dub.plan.write_text(json.dumps(plan, indent=1), **saved)


def setting(line, **fields):
    return lambda plan: plan["lines"][line].update(fields)


def pinning(word, apex_s):
    return lambda plan: plan["lines"][0]["words"][word].update(apex_s=apex_s)


def files(outputs):
    return {p: p.read_bytes() for p in outputs.video.parent.rglob("*") if p.is_file()}


def test_only_the_edited_line_is_spoken_and_the_rest_sound_as_before(made, dub):
    edit(dub, setting(1, text="Ships float."), encoding="utf-16", newline="\r\n")
    done = render(dub.plan)
    sound, before = check(done), read_sound(made.outputs.video, 16_000)
    assert done.spoken == ("0002",)
    assert done.plan.lines[::2] == made.plan.lines[::2]
    assert done.plan.lines[1].source_text == "Boats sink."
    for line_id in ("0001", "0003"):
        assert dub.part(line_id).read_bytes() == made.outputs.part(line_id).read_bytes()
    assert np.array_equal(sound[:32_000], before[:32_000])
    assert word_errors(sound[35_000:64_000], "Ships float.") == 0
    assert "Ships float." in dub.subtitles.read_text()
    assert render(dub.plan).spoken == ()


def test_a_longer_line_displaces_the_next_and_a_shorter_one_lets_it_back(made, dub):
    edit(dub, setting(0, text="The river that we followed all through the summer runs very deep."))
    longer = render(dub.plan)
    check(longer)
    assert longer.spoken == ("0001", "0002")
    assert "late" in kinds(longer.plan.lines[1])
    edit(dub, setting(0, text=CUES[0][2]))
    assert render(dub.plan).plan.lines == made.plan.lines


def test_voice_speed_and_slot(made, dub):
    old = made.plan.lines
    edit(dub, setting(1, voice="AM_Michael", slot={"start_s": 2.8, "end_s": 4.2}))
    edit(dub, setting(2, speed=1.5))
    done = render(dub.plan)
    check(done)
    _, moved, quick = done.plan.lines
    assert done.spoken == ("0002", "0003")
    assert moved.voice.name == "am_michael"
    assert moved.start_s >= 2.8
    assert np.median([hz for hz in moved.prosody.pitch_hz if hz]) < 160
    assert quick.end_s - quick.start_s < 0.85 * (old[2].end_s - old[2].start_s)


def test_a_word_is_pinned_to_a_stroke_and_taken_off(made, dub):
    (stroke,) = made.plan.strokes
    was = next(i for i, word in enumerate(made.plan.lines[0].words) if word.apex_s)
    other = 2 if was == 1 else 1
    edit(dub, pinning(other, 1.05))
    done = render(dub.plan)
    words = done.plan.lines[0].words
    assert [(i, w.apex_s) for i, w in enumerate(words) if w.apex_s] == [(other, stroke.apex_s)]
    assert offsets_s(check(done), [stroke.apex_s])[0] < 0.1

    edit(dub, setting(0, text="A river runs deep."))
    assert render(dub.plan).plan.lines[0].words[other].apex_s == stroke.apex_s
    edit(dub, pinning(other, None))
    word = render(dub.plan).plan.lines[0].words[other]
    assert (word.pinned, word.apex_s) == (True, None)


def test_a_pin_out_of_reach_is_noted(dub):
    edit(dub, setting(0, text="The long river runs far too deep."))
    render(dub.plan)
    edit(dub, pinning(6, 1.0))
    line = render(dub.plan).plan.lines[0]
    assert "pin_missed" in kinds(line)
    assert line.words[6].apex_s is None


def test_a_glossary_and_a_pronunciation_reach_only_their_lines(made, dub):
    edit(dub, lambda plan: plan["glossary"].append({"term": "nguyen", "say": "win"}))
    done = render(dub.plan)
    assert done.spoken == ("0003",)
    assert done.plan.lines[2].text == CUES[2][2]
    assert "wˈɪn" in done.plan.lines[2].prosody.phonemes
    edit(dub, setting(2, pronunciations={"Nguyen": "noon"}))
    assert "nˈun" in render(dub.plan).plan.lines[2].prosody.phonemes


def test_lines_are_added_and_deleted_into_a_new_dub(dub):
    edit(dub, lambda plan: plan["lines"].pop(1))
    edit(dub, lambda plan: plan["lines"].append({"text": "Look.", "start_s": 3, "end_s": 4}))
    before = files(dub)
    done = run("render", dub.plan, "-o", dub.video.parent / "new" / "b.mp4")
    assert "Spoken again: 0004\n" in done.stdout
    assert before.items() <= files(dub).items()
    again = render(dub.video.parent / "new" / "b.plan.json")
    assert [line.id for line in again.plan.lines] == ["0001", "0004", "0003"]
    assert again.plan.video.path == "../talk.mp4"


def test_a_dub_stands_in_for_a_video_that_was_left_behind(made, dub):
    (dub.video.parent / "talk.mp4").unlink()
    done = render(dub.plan)
    assert done.plan == made.plan
    assert np.abs(check(done) - read_sound(made.outputs.video, 16_000)).max() < 0.01


def test_a_copy_of_the_plan_uses_the_dubs_parts(dub):
    copy = shutil.copy(dub.plan, dub.plan.with_name("second.json"))
    done = render(copy)
    assert (done.spoken, done.outputs.video.name) == ((), "second.mp4")
    with pytest.raises(OutputError, match="no dub of this plan"):
        render(shutil.copy(dub.plan, dub.plan.with_name("talk.json")))


def test_what_is_lost_is_made_again(made, dub):
    dub.part("0002").write_bytes(dub.part("0002").read_bytes()[:2000])
    assert render(dub.plan).spoken == ("0002",)
    assert dub.part("0002").read_bytes() == made.outputs.part("0002").read_bytes()


def test_a_plan_with_no_scene_or_newer_fields_is_spoken_whole(made, dub):
    def older(plan):
        for line in plan["lines"]:
            del line["speed"], line["prosody"]["neutral_s"], line["prosody"]["pauses_s"]

    edit(dub, older)
    dub.scene.unlink()
    done = render(dub.plan)
    check(done)
    assert len(done.spoken) == 3
    assert [w.apex_s for w in done.plan.lines[0].words] == [
        w.apex_s for w in made.plan.lines[0].words
    ]


@pytest.mark.parametrize(
    ("change", "place"),
    [
        (setting(1, slot={"start_s": 3, "end_s": 2}), "line 0002, slot: "),
        (setting(1, slot={"start_s": "soon", "end_s": 2}), "line 0002, slot.start_s: "),
        (setting(1, text="…"), "line 0002, text: "),
        (setting(1, text="word " * 200), "line 0002, text: "),
        (setting(1, speed=9), "line 0002, speed: "),
        (setting(1, sped=1.1), "line 0002, sped: "),
        (setting(1, voice="af_hart"), "line 0002, voice: .*Did you mean af_heart"),
        (setting(1, voice={"name": "af_heart", "pitch_hz": 0}), "line 0002, voice: "),
        (setting(1, pronunciations={"boats": "/b☃/"}), "line 0002, pronunciations: "),
        (setting(1, id="0001"), "line 0001, id: "),
        (setting(1, id="../x"), r"lines\[1\].id: "),
        (pinning(3, 1.9), r"line 0001, words\[3\].apex_s: no stroke"),
        (lambda plan: plan["lines"][0]["words"][1].update(end_s=2), r"0001, words\[1\].end_s: "),
        (lambda plan: plan["video"].update(path="talk.srt", sha256="0"), "talk.srt"),
        (lambda plan: plan["video"].update(path="out.mp4"), "video.path: "),
        (lambda plan: plan.update(gain_db="loud"), "gain_db: "),
        (lambda plan: plan.update(format=2), "format: "),
    ],
)
def test_a_mistake_is_placed_and_the_dub_stays(dub, change, place):
    edit(dub, change)
    before = files(dub)
    with pytest.raises(cospeech.CospeechError, match=place):
        render(dub.plan)
    assert files(dub) == before


def test_broken_json_is_placed(dub):
    dub.plan.write_text(dub.plan.read_text().replace('"Boats sink.",', '"Boats sink."', 1))
    with pytest.raises(PlanError, match=r"not JSON .*line \d+"):
        render(dub.plan)


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=400)
@given(st.data(), JSON)
def test_any_value_in_any_field_is_taken_or_refused_in_words(made, data, value):
    plan = json.loads(made.plan.to_json())
    holder, key = plan, data.draw(st.sampled_from(["lines"] * 20 + sorted(plan)))
    while holder[key] and isinstance(holder[key], dict | list) and data.draw(st.integers(0, 4)):
        holder = holder[key]
        key = data.draw(st.sampled_from(sorted(holder) if isinstance(holder, dict) else [0, -1]))
    holder[key] = value
    try:
        head, lines = parse(json.dumps(plan).encode(), made.outputs.plan)
        wanted = wanted_plan(head, lines, made.plan, made.outputs.plan.parent)
    except PlanError as error:
        assert ": " in str(error) or made.outputs.plan.name in str(error)
    else:
        assert len(wanted.lines) == len(lines)


def test_earlier_drafts_outlast_an_export_and_a_changed_file_is_not_overwritten(made, dub):
    with Editor.open(dub.plan) as editor:
        first = editor.start()
        editor.export(editor.revise(first, {"0002": {"text": "No."}}))
        assert editor.export(first).plan == made.plan
        assert dub.part("0002").read_bytes() == made.outputs.part("0002").read_bytes()
        with pytest.raises(PlanError, match="0002, voice"):
            editor.revise(first, {"0002": {"voice": "talk.mp4"}})
        edit(dub, setting(0, text="Typed meanwhile."))
        with pytest.raises(OutputError, match="has changed"):
            editor.export(first)
    assert "Typed meanwhile." in dub.plan.read_text()


def test_an_interrupted_dub_goes_on_and_gives_the_same(made, tmp_path, monkeypatch):
    for name in ("talk.mp4", "talk.srt"):
        shutil.copy(made.outputs.video.with_name(name), tmp_path)
    root = resume.cache_dir()

    def own_lines():
        return [p for p in root.glob(f"unfinished-*/{key}/line-*") if not p.suffix]

    monkeypatch.chdir(tmp_path)
    options = Options(Path("talk.srt"), "af_heart", model=str(prosody_model.SHIPPED))
    key = resume._key(probe(Path("talk.mp4")), options, Path("talk.dub.mp4"))
    process = subprocess.Popen([COMMAND, "dub", *OPTIONS], preexec_fn=heed_ctrl_c)
    while process.poll() is None and not own_lines():
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130
    kept = len(own_lines())

    spoken, say = [], speak.speak
    monkeypatch.setattr(speak, "speak", lambda line, *rest: spoken.append(line) or say(line, *rest))
    monkeypatch.setattr(dubbing, "pose", lambda *_: pytest.fail("it watched the video again"))
    done = cospeech.dub("talk.mp4", "talk.srt", "af_heart")
    assert len(spoken) == 3 - kept < 3
    assert done.plan.lines == made.plan.lines
    assert not own_lines()
