"""The job API over plain HTTP. Most uploads here are no videos, so that their jobs end at once."""

import hashlib
import os
import re
import socket
import subprocess
import uuid

import httpx2
import pytest
from watching import sql, until

from cospeech_services.database import tokens
from stack.paths import SCRIPTS

VIDEO = {"video": ("talk.mp4", b"no video")}


@pytest.fixture(scope="module")
def http(stack):
    with httpx2.Client(base_url=stack.url("api"), trust_env=False, timeout=60) as own:
        yield own


@pytest.fixture
def caller(http, servers):
    """Makes a new user, and gives a function that sends their requests."""

    def make(secret=None, max_bytes=None, max_queued=None):
        if not secret:
            with servers.database.begin() as connection:
                secret = tokens.create(connection, uuid.uuid4().hex, False, max_bytes, max_queued)

        def ask(method, path="/v1/jobs", headers=(), **request):
            headers = {"Authorization": f"Bearer {secret}", **dict(headers)}
            return http.request(method, path, headers=headers, **request)

        return ask

    return make


@pytest.fixture
def user(caller):
    return caller()


@pytest.fixture
def admin(caller, stack):
    return caller(stack.secret("admin"))


def submit(user, **request):
    reply = user("POST", **{"files": VIDEO} | request)
    assert reply.status_code == 201, reply.text
    return f"/v1/jobs/{reply.json()['id']}"


def failed(user, job):
    return until(lambda: (found := user("GET", job).json())["state"] == "failed" and found)


def routes(http, job_id="0" * 32):
    names = {"job_id": job_id, "name": "dub.mp4", "model": "cospeech-speech"}
    paths = http.get("/openapi.json").json()["paths"]
    return [(verb.upper(), path.format(**names)) for path in paths for verb in paths[path]]


@pytest.mark.parametrize("header", [None, "Bearer", "Bearer cospeech_unknown", "Basic YTpi"])
def test_all_but_the_probes_need_a_token(http, header):
    headers = {"Authorization": header} if header else {}
    found = {route: http.request(*route, headers=headers).status_code for route in routes(http)}
    assert found.pop(("GET", "/healthz")) == found.pop(("GET", "/readyz")) == 200
    assert len(found) == 16 and set(found.values()) == {401}


def test_a_token_is_stored_hashed_and_its_successor_keeps_its_jobs(stack, servers, caller):
    def token(*words):
        command = [SCRIPTS / "cospeech-server", "token", *words]
        env = os.environ | stack.environment()
        return subprocess.run(command, env=env, capture_output=True, text=True)

    name = uuid.uuid4().hex
    secret = token("create", name, "--max-queued", "7").stdout.strip()
    job = submit(first := caller(secret))
    assert first("GET", "/v1/token").json()["max_queued"] == 7
    [(row,)] = sql(servers, "SELECT tokens::text FROM tokens WHERE name = :name", name=name)
    assert secret not in row and hashlib.sha256(secret.encode()).hexdigest() in row
    assert secret not in stack.log("api")
    assert token("create", name).stderr.startswith("error: there is a token named")
    assert token("revoke", name).returncode == 0
    assert first("GET", job).status_code == 401
    assert caller(token("create", name).stdout.strip())("GET", job).status_code == 200


def test_a_token_sees_only_its_own_jobs(http, user, admin, batch):
    own = [route for route in routes(http, batch[0].id) if batch[0].id in route[1]]
    assert len(own) == 6 and {user(*route).status_code for route in own} == {404}
    assert user("GET").json() == {"jobs": [], "next": None}
    assert admin("GET", f"/v1/jobs/{batch[0].id}").json()["state"] == "succeeded"
    assert admin("GET", submit(user)).status_code == 404


def test_only_an_admin_changes_the_models(user, admin):
    assert [one["name"] for one in user("GET", "/v1/models").json()] == [
        "cospeech-speech",
        "cospeech-lm",
    ]
    for verb in ("promotions", "rollback"):
        assert user("POST", f"/v1/models/cospeech-speech/{verb}").status_code == 403
    assert admin("POST", "/v1/models/cospeech-speech/rollback").status_code == 409
    for name in ("../talk.mp4", "/talk.mp4"):
        sent = {"file": (name, b"no video")}
        assert admin("POST", "/v1/models/cospeech-lm/promotions", files=sent).status_code == 422


@pytest.mark.parametrize("length_is_told", [True, False])
def test_an_upload_over_the_quota_is_refused_and_leaves_nothing(servers, caller, length_is_told):
    user = caller(max_bytes=100_000)
    head = b'--x\r\nContent-Disposition: form-data; name="video"; filename="a.mp4"\r\n\r\n'
    pieces = [head, *[b"0" * 10_000] * 11, b"\r\n--x--\r\n"]
    content = b"".join(pieces) if length_is_told else iter(pieces)
    reply = user(
        "POST", headers={"Content-Type": "multipart/form-data; boundary=x"}, content=content
    )
    assert reply.status_code == 413 and "100,000 bytes" in reply.json()["detail"]
    own = "SELECT 1 FROM jobs JOIN tokens ON token_id = tokens.id WHERE tokens.name = :name"
    name = user("GET", "/v1/token").json()["name"]
    until(lambda: not sql(servers, own, name=name))


def test_a_full_queue_and_cancelling_and_retrying(stack, servers, caller, request):
    until(lambda: not sql(servers, "SELECT 1 FROM tasks"))
    stack.stop("keeper")  # so that the jobs stay queued
    request.addfinalizer(lambda: stack.start("keeper"))
    user, key = caller(max_queued=2), {"Idempotency-Key": "first"}
    first, second = submit(user, headers=key), submit(user)
    full = user("POST", files=VIDEO)
    assert full.status_code == 429 and int(full.headers["Retry-After"]) > 0
    assert user("POST", files=VIDEO, headers=key).status_code == 200
    assert user("POST", f"{first}/retry").status_code == 409
    assert user("GET", f"{first}/files").status_code == 409

    assert [user("POST", f"{first}/cancel").json()["state"] for _ in "ab"] == ["cancelled"] * 2
    submit(user)
    assert user("POST", f"{first}/retry").status_code == 429
    assert user("DELETE", second).status_code == 204
    assert user("GET", second).status_code == 404
    assert user("POST", f"{first}/retry").json()["state"] == "queued"
    stack.start("keeper")
    assert failed(user, first)["error"].startswith("talk.mp4 ")
    assert user("POST", f"{first}/cancel").status_code == 409


def test_one_key_is_one_job_of_one_token(caller):
    user, key = caller(), {"Idempotency-Key": "'; --"}
    job = submit(user, headers=key)
    again = user("POST", files=VIDEO, headers=key)
    assert again.status_code == 200 and job.endswith(again.json()["id"])
    assert user("POST", files=VIDEO, data={"lang": "es"}, headers=key).status_code == 409
    assert len(user("GET", params={"key": "'; --"}).json()["jobs"]) == 1
    assert submit(caller(), headers=key) != job
    user("DELETE", job)
    assert submit(user, headers=key) != job


def test_pages_hold_every_job_once_while_more_arrive(user):
    jobs, seen, query = [submit(user) for _ in range(5)], [], {"limit": 2}
    while query.get("cursor", True):
        page = user("GET", params=query).json()
        seen += [f"/v1/jobs/{job['id']}" for job in page["jobs"]]
        query["cursor"] = page["next"]
        submit(user)
    assert seen == jobs[::-1]
    assert user("GET", params={"state": "succeeded"}).json()["jobs"] == []
    for bad in ({"limit": 0}, {"limit": 1001}, {"state": "deleted"}, {"cursor": "x"}):
        assert user("GET", params=bad).json()["detail"].startswith(f"{min(bad)}: ")


def test_downloads_have_ranges(admin, batch):
    folder = f"/v1/jobs/{batch[0].id}/files"
    listed = {one["name"]: one for one in admin("GET", folder).json()}
    whole = admin("GET", f"{folder}/dub.mp4").content
    assert hashlib.sha256(whole).hexdigest() == listed["dub.mp4"]["sha256"]
    size = len(whole)
    for asked, start, stop in [("10-19", 10, 20), ("-7", size - 7, size), ("5-99999999", 5, size)]:
        part = admin("GET", f"{folder}/dub.mp4", {"Range": f"bytes={asked}"})
        assert (part.status_code, part.content) == (206, whole[start:stop])
        assert part.headers["Content-Range"] == f"bytes {start}-{stop - 1}/{size}"
    assert admin("GET", f"{folder}/dub.mp4", {"Range": f"bytes={size}-"}).status_code == 416
    assert admin("GET", f"{folder}/dub.html").headers["Content-Disposition"].startswith("attach")
    assert admin("GET", f"{folder}/..%2Fin%2F0").status_code == 404


def test_no_url_is_fetched(user):
    with socket.create_server(("127.0.0.1", 0)) as own:
        url = f"http://127.0.0.1:{own.getsockname()[1]}/talk.mp4"
        assert user("POST", json={"video": url}).status_code == 415
        for field in ("script", "voice", "background", "model"):
            assert user("POST", files=VIDEO, data={field: url}).status_code == 422
        assert user("POST", files={"video": (None, url)}).status_code == 422
        playlist = f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{url}\n#EXT-X-ENDLIST\n"
        failed(user, submit(user, files={"video": ("talk.m3u8", playlist)}))
        own.setblocking(False)
        with pytest.raises(BlockingIOError):
            own.accept()


@pytest.mark.parametrize(
    ("sent", "cause"),
    [
        ({"files": {"script": ("a.srt", b"1")}}, "no video was sent"),
        ({"files": [*VIDEO.items()] * 2}, "sent twice"),
        ({"data": {"translator": "models/mine"}}, "does not offer"),
        ({"data": {"glossary": "terms.txt"}}, "as a file"),
        ({"data": {"speakers": "0"}}, "from 1 to"),
        ({"data": {"verify": "perhaps"}}, "on or off"),
        ({"data": {"langauge": "es"}}, "no field 'langauge'"),
        ({"data": {"lang": "tlh"}}, "tlh"),
        ({"data": {"gestures": "maybe"}}, "on or off"),
        ({"data": {"voice": "nobody"}}, "no stock voice"),
        ({"data": {"model": "99"}}, "99"),
        ({"data": {"lang": "a\0b"}}, "not a short line of text"),
        ({"files": {"video": ("..", b"1")}}, "cannot be named"),
    ],
)
def test_a_bad_form_is_refused_with_its_cause(user, sent, cause):
    reply = user("POST", **{"files": VIDEO} | sent)
    assert reply.status_code == 422 and cause in reply.json()["detail"]
    assert user("GET").json()["jobs"] == []


@pytest.mark.parametrize(
    "content",
    [b"", b"--x\r\nnonsense", b'--x\r\nContent-Disposition: form-data; name="lang"\r\n\r\ne'],
)
def test_a_body_that_is_cut_short_is_refused(user, content):
    kind = {"Content-Type": "multipart/form-data; boundary=x"}
    assert user("POST", headers=kind, content=content).status_code == 400


def test_forms_as_people_fill_them_in(user):
    files = {"video": ("C:\\Meine Vorträge\\Süß & <b>.MP4", b"1"), "script": ("", b"")}
    typed = {"lang": " ES ", "gestures": "False", "voice": "EF_Dora", "model": ""}
    job = failed(user, submit(user, files=files, data=typed))
    assert job["name"] == "Süß & <b>.MP4" and re.match(r"Süß & <b>\.MP4 ", job["error"])
    assert job["options"] == {"lang": "es", "gestures": "off", "voice": "ef_dora"}
