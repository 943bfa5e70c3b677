"""What a folder or a manifest asks for, before any server is asked."""

import unicodedata
from pathlib import Path

import pytest

from cospeech import orders
from cospeech.client.orders import find_orders
from cospeech.errors import CospeechError
from cospeech.options import Options


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def touch(*names):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def listed(text, output=None, **options):
    Path("in").mkdir(exist_ok=True)
    Path("in/batch.csv").write_text(text)
    return find_orders(Path("in/batch.csv"), Options(**options), output and Path(output))


def test_a_folder_pairs_scripts_and_leaves_earlier_dubs_out():
    touch("in/a.mp4", "in/A.srt", "in/a.mov", "in/x/b.MKV", "in/x/b.en.vtt", "in/c.mp4")
    touch("in/c.dub.mp4", "in/c.dub.vtt", "in/._a.mp4", "in/.cospeech-1/d.mp4")
    found = find_orders(Path("in"), Options(lang="fr"), Path("out"))
    assert [(one.name, one.options.script, str(one.output)) for one in found] == [
        ("a.mov", Path("in/A.srt"), "out/a.dub.mp4"),
        ("a.mp4", Path("in/A.srt"), "out/a.2.dub.mp4"),
        ("c.mp4", None, "out/c.dub.mp4"),
        ("x/b.MKV", Path("in/x/b.en.vtt"), "out/x/b.dub.mp4"),
    ]
    assert {one.options.lang for one in found} == {"fr"}
    assert find_orders(Path("in"), Options(), None)[-1].output == Path("in/x/b.dub.mp4")


def test_a_manifest_from_windows_finds_its_files():
    video = unicodedata.normalize("NFD", "in/Talks/Café.MP4")
    touch(video, "in/Talks/es.srt", "in/me.wav")
    (one,) = listed("video;script;voice\n.\\talks\\café.mp4;TALKS\\es.srt;ME.wav\n")
    assert one.video.samefile(video)
    assert one.options == Options(script=Path("in/Talks/es.srt"), voice=Path("in/me.wav"))


def test_cells_come_before_the_commands_options():
    text = "video,voice,gestures,lang\na.mp4,BF_Emma,No,\nb.mp4,,,it\n"
    assert [one.options for one in listed(text, voice="af_heart", lang="es")] == [
        Options(voice="bf_emma", lang="es", gestures=False),
        Options(voice="af_heart", lang="it"),
    ]


def test_each_row_gets_its_own_output_under_the_folder():
    text = "video,output\nx/a.mp4,\nx/a.mp4,\n../b.mp4,\n/far/c.mp4,\nd.mp4,fr\\d\ne.mp4,e.fr\n"
    assert [str(one.output) for one in listed(text, "out")] == [
        *("out/x/a.dub.mp4", "out/x/a.2.dub.mp4", "out/b.dub.mp4", "out/c.dub.mp4"),
        *("out/fr/d.mp4", "out/e.fr.mp4"),
    ]


def test_each_row_may_save_a_voice_but_the_command_may_not():
    (one,) = listed("video,Voice,Save voice\na.mp4,Bea,Anna\n")
    assert one.options == Options(voice="bea", save_voice="anna")
    with pytest.raises(CospeechError, match="names one voice"):
        listed("video\na.mp4\n", save_voice="anna")


def test_a_bad_row_fails_alone():
    text = (
        "video,script,voice,output\na.mp4,,af_heart.,\n,b.srt,,\nc.mp4,,,e.mp4\nd.mp4,,,f.mp4\n"
        "e.mp4,f.vtt,,\n"
    )
    *bad, good = (one.fault for one in listed(text))
    causes = "Did you mean af_heart", "no video", "input in/e.mp4", "input in/f.vtt"
    assert [cause in fault for cause, fault in zip(causes, bad, strict=True)] == [True] * 4
    assert good is None


@pytest.mark.parametrize(
    ("text", "output", "cause"),
    [
        ("video\n", None, "lists no videos"),
        ("video\na.mp4\n", "one.mp4", "Name a folder"),
        ("video,output\na.mp4,x.mp4\nb.mp4,./X.mp4\n", None, "line 3 .* same output"),
        ("video\n" + "a.mp4\n" * 10_001, None, "over 10,000 videos"),
    ],
    ids=["empty", "file", "twice", "huge"],
)
def test_a_batch_that_cannot_be_right_is_refused_whole(text, output, cause):
    with pytest.raises(CospeechError, match=cause):
        listed(text, output)


def test_a_folder_is_refused_past_the_limit(monkeypatch):
    monkeypatch.setattr(orders, "MAX_VIDEOS", 2)
    touch("in/a.mp4", "in/b.mp4", "in/a.srt")
    assert len(find_orders(Path("in"), Options(), None)) == 2
    touch("in/c.mp4")
    with pytest.raises(CospeechError, match="over 2 videos"):
        find_orders(Path("in"), Options(), None)


def test_a_manifest_can_translate_cast_and_verify(tmp_path):
    manifest = tmp_path / "batch.csv"
    rows = (
        "video,source language,translator,glossary,speakers,verify\na.mp4,de,t5-small,t.csv,2,yes"
    )
    manifest.write_text(rows + "\nb.mp4,,,,many,")
    good, bad = find_orders(manifest, Options(lang="fr"), None)
    wanted = {"from_lang": "de", "translator": "t5-small", "speakers": 2, "verify": True}
    assert good.options == Options(lang="fr", glossary=tmp_path / "t.csv", **wanted)
    assert "speakers cannot be" in bad.fault
