"""A job gives what `cospeech dub` gives."""

import numpy as np
import pytest
import soundfile
from clips import RATE_HZ, write_clip
from dubs import write_srt
from filming import presenter
from recordings import long_reading
from watching import Trap, ended, metrics, sql, until

import cospeech
from cospeech.media.sound import read_sound
from cospeech.plan import Plan


def same(client, job, local, folder, **places):
    assert job.state == "succeeded", job.error
    ours = client.fetch(job, folder / f"{job.id}.mp4", **places)
    plan = Plan.model_validate_json(ours.plan.read_bytes())
    paths = {"video": {"path", "sha256"}}
    assert plan.model_dump(exclude=paths) == local.plan.model_dump(exclude=paths)
    assert job.models == plan.models
    for line in plan.lines:
        one, other = (soundfile.read(made.part(line.id))[0] for made in (ours, local.outputs))
        np.testing.assert_array_equal(one, other)
    np.testing.assert_array_equal(
        *(read_sound(made.video, 48_000) for made in (ours, local.outputs))
    )
    assert ours.subtitles.read_text() == local.outputs.subtitles.read_text()
    assert ours.report.stat().st_size
    return ours


def test_a_short_clip(client, batch, local, tmp_path):
    assert any(word.apex_s for word in local.plan.lines[0].words)
    same(client, batch[0], local, tmp_path)


def test_a_second_dub_skips_pose(stack, client, batch, local, tmp_path):
    first, second, _ = batch
    assert {"pose", "tokenize"} == first.stages.keys() - second.stages.keys()
    assert metrics(stack)["cache_total", "features", "hit"] >= 1
    same(client, second, local, tmp_path)


def test_a_video_of_many_chunks_which_holds_up_no_short_one(servers, client, talk, tmp_path):
    frames = presenter(61, (1.0, 20.2, 40.8, 59.6), fps=5, size=(320, 180))
    video = write_clip(tmp_path / "long.mp4", frames, fps=5)
    cues = [(19.4, 21.2, "The yellow river."), (40, 41.8, "Over the hills."), (59, 61, "Go home.")]
    script = write_srt(tmp_path / "long.srt", cues)
    long = client.submit(video, script)
    local = cospeech.dub(video, script)
    assert len(local.plan.strokes) >= 3
    [long] = ended(client, [long])
    assert (long.stages["pose"].total, long.stages["speak"].total) == (3, 3)
    same(client, long, local, tmp_path)

    # The long video's last piece is made to last for longer than a lease, and a consumer's session.
    with Trap(servers, "assemble", "long") as trap:
        again = client.submit(video, talk.script, gestures=False)
        trap.wait()
        [short] = ended(client, [client.submit(*talk, gestures=False)])
        assert (short.state, client.job(again).state) == ("succeeded", "running")
        lapsed = "SELECT attempts FROM tasks WHERE job_id = :id AND due_at < now()"
        assert until(lambda: sql(servers, lapsed, id=again.id)) == [(1,)]
    assert ended(client, [again])[0].state == "succeeded"


def test_a_recorded_voice_and_a_background_with_no_model(client, talk, data, tmp_path):
    voice, background = sorted((data / "voices").glob("1089*.flac"))[:2]
    options = {"voice": voice, "background": background, "model": "none"}
    job = client.submit(*talk, **options)
    local = cospeech.dub(*talk, **options, output=tmp_path / "local.mp4")
    [job] = ended(client, [job])
    assert "style" not in job.stages
    assert list(local.plan.voices) == [voice.name]
    ours = same(client, job, local, tmp_path, video=talk.video, background=background)
    assert cospeech.render(ours.plan).spoken == ()


def test_a_verified_translation_with_a_glossary_and_two_speakers(client, talk, tmp_path):
    cues = [(0.1, 0.9, "ANNA: Thank you."), (1, 1.7, "BEN: The river.")]
    script = write_srt(tmp_path / "two.srt", cues)
    (glossary := tmp_path / "terms.csv").write_text("term,translation\nriver,fleuve\n")
    options = {"lang": "fr", "from_lang": "English", "translator": "t5-small", "speakers": 2}
    options |= {"glossary": glossary, "verify": True, "gestures": False}
    job = client.submit(talk.video, script, **options)
    local = cospeech.dub(talk.video, script, **options, output=tmp_path / "local.mp4")
    assert local.plan.source_lang == "en" and "fleuve" in local.plan.lines[1].text
    assert local.plan.lines[0].voice != local.plan.lines[1].voice
    same(client, *ended(client, [job]), local, tmp_path)


def test_a_translator_that_is_not_offered_is_never_fetched(client, talk):
    with pytest.raises(cospeech.CospeechError, match="does not offer"):
        client.submit(*talk, lang="fr", translator="someone/large-model")
    [rare] = ended(client, [client.submit(*talk, lang="fr", from_lang="eu")])
    assert "--translator google/madlad" in rare.error


def test_the_speakers_own_voice(client, talk, data, tmp_path):
    sound = read_sound(long_reading(data), RATE_HZ)
    frames = presenter(len(sound) / RATE_HZ, (1.0,), fps=3, size=(320, 180))
    video = write_clip(tmp_path / "own.mp4", frames, sound, fps=3)
    job = client.submit(video, talk.script)
    local = cospeech.dub(video, talk.script)
    assert list(local.plan.voices) == [video.name]
    same(client, *ended(client, [job]), local, tmp_path)
