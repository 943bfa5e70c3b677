"""A token's saved voices."""

import os
import uuid
from contextlib import ExitStack

import httpx2
import pytest
from alembic import command
from dubs import run
from recordings import matched_voice
from sqlalchemy import text
from watching import Trap, client_of, ended, sql, until

from cospeech import saved_voices
from cospeech.client import ServerError
from cospeech.errors import CospeechError
from cospeech.plan import Plan
from cospeech_services.api.voices import MAX_VOICES
from cospeech_services.database import tokens
from cospeech_services.database.migrate import configure


@pytest.fixture(scope="module")
def voice(data):
    return matched_voice(data)


@pytest.fixture
def file(voice, tmp_path, monkeypatch):
    """Saved on this machine, as "mine"."""
    monkeypatch.setenv("COSPEECH_VOICES", str(tmp_path / "voices"))
    return saved_voices.save("mine", voice)


@pytest.fixture
def user(stack, servers):
    """Makes a token, and gives its client."""
    with ExitStack() as clients:

        def make(name=None):
            with servers.database.begin() as connection:
                secret = tokens.create(connection, name or uuid.uuid4().hex, False, None, None)
            made = clients.enter_context(client_of(stack, secret))
            made.secret = secret
            return made

        yield make


def post(client, **fields):
    """A submission that the client's own checks have not seen."""
    headers = {"Authorization": f"Bearer {client.secret}"}
    request = {"files": {"video": ("talk.mp4", b"no video")}, "data": fields, "headers": headers}
    return httpx2.post(f"{client.url}/v1/jobs", **request, trust_env=False, timeout=60)


def test_a_jobs_voice_is_kept_and_a_later_job_has_its_own_copy(
    servers, user, talk, voice, file, tmp_path
):
    own = user()
    env = os.environ | {"COSPEECH_URL": own.url, "COSPEECH_TOKEN": own.secret}
    words = ["submit", talk.video, "--script", talk.script, "--gestures", "off"]
    saving = [*words, "--voice", "Mine", "--save-voice", "Süß"]
    with Trap(servers, "assemble", early=True):
        assert run(*saving, env=env).returncode == 0
        with pytest.raises(ServerError, match="will save the voice"):
            own.save_voice("süß", voice)
    done = run(*saving, "--wait", "-o", tmp_path / "first.mp4", env=env)
    assert done.returncode == 0, done.stderr
    [first] = own.jobs()
    sql(servers, "UPDATE jobs SET finished_at = '2000-01-01' WHERE id = :id", id=first.id)
    until(lambda: not any(own.jobs()))
    assert own.voice("SÜSS") == voice
    assert "has a voice named süss" in run(*saving, env=env).stderr
    assert run("voices", "--cluster", env=env).stdout.split()[:2] == ["süss", "saved"]

    with Trap(servers, "ingest", early=True):
        later = own.submit(*talk, "süß", gestures=False)
        assert run("voices", "--cluster", "remove", "süß", env=env).returncode == 0
    assert own.voices() == []
    outputs = own.fetch(*ended(own, [later]), tmp_path / "later.mp4")
    assert Plan.model_validate_json(outputs.plan.read_bytes()).voices == {"süss.voice.json": voice}
    assert outputs.part("0001").read_bytes() == (tmp_path / "first.parts/0001.flac").read_bytes()


def test_no_other_token_reaches_a_voice(stack, user, talk, voice, file):
    own, admin = user(), client_of(stack)
    admin.secret = stack.secret("admin")
    name, another = uuid.uuid4().hex, voice.model_copy(update={"heard_s": 77.0})
    own.save_voice(name, file)
    with admin:
        for other in (user(), admin):
            assert other.voices() == []
            for act in (other.voice, other.delete_voice):
                with pytest.raises(ServerError, match="has no voice"):
                    act(name)
            with pytest.raises(CospeechError, match="not a stock voice"):
                other.submit(*talk, name)
            assert post(other, voice=name).status_code == 422
            other.save_voice(name, another, replace=True)
            assert (own.voice(name), other.voice(name)) == (voice, another)
            other.delete_voice(name)
    assert [one.name for one in own.voices()] == [name]


def test_a_voice_is_replaced_only_when_asked_and_a_token_has_a_limit(servers, user, voice):
    own, another = user(), voice.model_copy(update={"heard_s": 77.0})
    assert own.save_voice("anna", voice) == own.save_voice("ANNA", voice)
    with pytest.raises(ServerError, match="has a voice named anna"):
        own.save_voice("anna", another)
    assert post(own, save_voice="anna").status_code == 409
    for bad in ({"save_voice": "af_heart"}, {"save_voice": "bea", "voice": "af_heart"}):
        assert post(own, **bad).status_code == 422

    copies = """INSERT INTO voices (token_id, name, voice) SELECT token_id, n, voice
        FROM voices JOIN tokens ON id = token_id, generate_series(2, :most) n
        WHERE tokens.name = :token"""
    sql(servers, copies, most=MAX_VOICES, token=own.quota.name)
    with pytest.raises(ServerError, match=f"its {MAX_VOICES} voices"):
        own.save_voice("bea", voice)
    assert post(own, save_voice="bea").status_code == 409
    assert own.save_voice("anna", another, replace=True).heard_s == 77


def test_voices_go_with_their_token_and_its_jobs_leave_no_more(servers, user, talk, voice, file):
    own = user()
    name = own.quota.name
    own.save_voice("anna", voice)
    with Trap(servers, "assemble", early=True):
        job = own.submit(*talk, file, gestures=False, save_voice="bea")
        with servers.database.begin() as connection:
            tokens.revoke(connection, name)
    heir = user(name)
    assert ended(heir, [job])[0].state == "succeeded"
    assert heir.voices() == []


def test_a_database_from_before_voices_upgrades_whole(servers):
    with servers.database.connect() as connection:  # never committed
        for statement in ("CREATE SCHEMA earlier", "SET LOCAL search_path = earlier"):
            connection.execute(text(statement))
        command.upgrade(configure(connection), "0001")
        tokens.create(connection, "maria", False, None, None)
        job = """INSERT INTO jobs (id, token_id, kind, state, options)
            SELECT 'one', id, 'dub', 'queued', '{"lang": "es"}' FROM tokens"""
        connection.execute(text(job))
        rows = text("SELECT * FROM jobs JOIN tokens ON tokens.id = token_id")
        before = connection.execute(rows).one()
        command.upgrade(configure(connection), "head")
        assert connection.execute(rows).one() == before
        assert connection.execute(text("SELECT * FROM earlier.voices")).all() == []
