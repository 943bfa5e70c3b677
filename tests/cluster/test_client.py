"""`cospeech submit` and `cospeech jobs`, as a user types them."""

import json
import os
import shutil
import uuid

import pytest
from dubs import run

from cospeech.plan import Plan
from cospeech_services.database import tokens


@pytest.fixture
def typed(stack, servers, talk, tmp_path):
    """In a folder with the talk, and with a token whose queue holds two jobs."""
    with servers.database.begin() as connection:
        secret = tokens.create(connection, uuid.uuid4().hex, False, None, 2)
    (tmp_path / "talks").mkdir()
    for file in talk:
        shutil.copy(file, tmp_path / "talks")
    env = os.environ | {"COSPEECH_URL": stack.url("api"), "COSPEECH_TOKEN": secret}
    return lambda words: run(*words.split(), env=env, cwd=tmp_path)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()}


def test_a_video_is_downloaded_whole_and_found_again(typed, local, tmp_path):
    done = typed("submit talks/talk.mp4 --script talks/talk.srt --wait -o out/dub.mp4")
    assert done.returncode == 0, done.stderr
    names = {"dub.mp4", "dub.html", "dub.vtt", "dub.plan.json"}
    names |= {"dub.parts/0001.flac", "dub.parts/scene.npz"}
    assert files(tmp_path / "out") == names
    plan = Plan.model_validate_json((tmp_path / "out/dub.plan.json").read_bytes())
    assert plan.video.path == "../talks/talk.mp4"
    assert [line.words for line in plan.lines] == [line.words for line in local.plan.lines]

    assert typed("submit talks --wait -o again").returncode == 0
    [job] = map(json.loads, typed("jobs list --json").stdout.splitlines())
    assert (tmp_path / "again/talk.dub.mp4").read_bytes() == (tmp_path / "out/dub.mp4").read_bytes()
    assert "succeeded" in typed(f"jobs show {job['id']}").stdout
    assert typed(f"jobs fetch {job['id']} -o third/dub.mp4").returncode == 0
    assert files(tmp_path / "third") == names
    assert typed(f"jobs delete {job['id']}").returncode == 0
    assert typed(f"jobs show {job['id']}").stderr.startswith("error: there is no job")


def test_a_manifest_longer_than_the_queue_whose_bad_rows_fail_alone(typed, tmp_path):
    (tmp_path / "talks/cut.mp4").write_bytes(b"no video")
    rows = [
        "Video;Script;Voice;Gestures;Output",
        "talks\\talk.mp4;talks\\talk.srt;am_michael;no;him",
        "talks\\cut.mp4;talks\\talk.srt;;;",
        "talks\\lost.mp4;;;;",
        "talks\\Talk.mp4;talks\\talk.srt;bf_emma;no;her",
    ]
    (tmp_path / "batch.csv").write_text("\r\n".join(rows), encoding="utf-16")
    done = typed("submit batch.csv --wait -o dubs")
    assert done.returncode == 1
    assert "cut.mp4" in done.stderr and "lost.mp4" in done.stderr
    plans = {one.name: json.loads(one.read_text()) for one in tmp_path.glob("dubs/*.plan.json")}
    voices = {name: plan["lines"][0]["voice"]["name"] for name, plan in plans.items()}
    assert voices == {"him.plan.json": "am_michael", "her.plan.json": "bf_emma"}

    edited = tmp_path / "dubs/him.plan.json"
    edited.write_text(edited.read_text().replace("river", "water"))
    assert "him.mp4 was edited" in typed("submit batch.csv --wait -o dubs").stderr
    assert "water" in edited.read_text()
