"""Whom the review's server answers, and with what."""

import subprocess
import sys
from http.client import HTTPConnection
from json import dumps
from urllib.parse import urlsplit

import psutil
import pytest

from cospeech.errors import OptionError, OutputError
from cospeech.review.journal import Journal
from cospeech.review.server import listen


def ask(review, path, body=None, **headers):
    """The path is sent as it is written. One with no leading slash follows the secret."""
    address = urlsplit(review.address)
    if body is not None:
        headers = {"Origin": f"http://{address.netloc}"} | headers
    connection = HTTPConnection(address.netloc, timeout=120)
    connection.request(
        "GET" if body is None else "POST",
        path if path.startswith("/") else address.path + path,
        None if body is None else dumps(body),
        {name: value for name, value in headers.items() if value},
    )
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def revise(review, **fields):
    return ask(review, "action", {"name": "revise", "revision": 0, "lines": {"0001": fields}})


def test_it_listens_on_loopback_only(review):
    sockets = psutil.Process(review.process.pid).net_connections()
    assert [one.laddr.ip for one in sockets if one.status == "LISTEN"] == ["127.0.0.1"]


def test_nothing_is_served_without_the_secret(review):
    secret = urlsplit(review.address).path.strip("/")
    for path in ("/", "/state", "/video", f"/{secret[:-1]}/state", f"/{secret}x/", "/%C3%A9/"):
        answer = ask(review, path)
        assert answer.status == 403 and secret.encode() not in answer.body


def test_other_sites_are_refused_even_with_the_secret(review):
    port, undo = urlsplit(review.address).port, {"name": "undo", "revision": 0}
    assert ask(review, "state", Host=f"localhost:{port}").status == 200
    assert ask(review, "state", Host=f"other.test:{port}").status == 403
    for origin in ("http://other.test", f"http://127.0.0.1:{port + 1}", "null"):
        assert ask(review, "state", Origin=origin).status == 403
        assert ask(review, "action", undo, Origin=origin).status == 403
    assert ask(review, "action", undo, Origin=None).status == 403
    for path in ("", "video", "absent", "/"):
        headers = ask(review, path).headers
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
        assert not {"set-cookie", "access-control-allow-origin"} & {*map(str.lower, headers)}


def test_it_serves_the_dub_in_ranges_and_no_other_file(review, dubbed):
    answer = ask(review, "video", Range="bytes=100-199")
    assert (answer.status, answer.body) == (206, dubbed.with_name("out.mp4").read_bytes()[100:200])
    for path in ("out.plan.json", "talk.srt", "../routes.py", "..%2Froutes.py", "page.py"):
        assert ask(review, path).status == 404


def test_a_voice_never_names_a_file(review, dubbed):
    for voice in ("talk.avi", str(dubbed.with_name("talk.avi")), str(dubbed)):
        answer = revise(review, voice=voice)
        assert answer.status == 422 and answer.body.startswith(b"line 0001, voice: ")


def test_bad_requests_get_one_line(review):
    answers = [
        (400, ask(review, "sound/dub?start_s=nan")),
        (400, ask(review, "sound/dub?start_s=-1")),
        (400, ask(review, "sound/other?start_s=0")),
        (400, ask(review, "action", {"name": "_push", "revision": 0})),
        (400, ask(review, "action", [])),
        (409, ask(review, "action", {"name": "undo", "revision": 7})),
        (422, revise(review, speed=9)),
        (422, revise(review, text=" ")),
        (422, revise(review, colour="red")),
    ]
    for status, answer in answers:
        assert answer.status == status and len(answer.body.splitlines()) == 1


def test_a_plan_or_a_port_in_use_is_refused(review, dubbed):
    with pytest.raises(OutputError, match="open in another review"), Journal(dubbed).held():
        pass
    with pytest.raises(OptionError, match="is taken"):
        listen(urlsplit(review.address).port)


def test_the_commands_import_no_server():
    code = "import sys, cospeech.cli; print({'starlette', 'uvicorn'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
