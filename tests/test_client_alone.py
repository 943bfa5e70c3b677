"""What the client settles with no server."""

import socket
import subprocess
import sys
import tracemalloc
from pathlib import Path

import httpx2
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plans import make_line, make_plan

from cospeech import Client, CospeechError
from cospeech.client import ServerError, WaitError
from cospeech.client.download import locate, own_name
from cospeech.client.upload import Form, Part, Reader
from cospeech.gestures import Gestures
from cospeech.options import Options
from cospeech.outputs import Outputs
from cospeech.report import renamed, to_html

PIECES = ["dub.parts", "dub.mp4", "/", "\\", "..", ".", "0001", ".flac", "\0", "\n", "~"]
names = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@pytest.fixture
def silent():
    """An address that this test holds, where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_the_client_loads_no_model_and_no_server():
    heavy = {"torch", "mediapipe", "av", "scipy", "mlflow", "fastapi", "cospeech_services"}
    code = f"import sys; from cospeech import Client; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@given(name=names | names.map("dub.parts/{}.flac".format))
def test_no_name_from_a_server_leaves_the_folder(name):
    outputs = Outputs.of(Path("out/talk.mp4"))
    place = locate(name, outputs)
    assert place in (None, outputs.video, outputs.scene) or (
        place.parent == outputs.parts and place.stem.isalnum()
    )
    own = own_name(name).with_suffix(".dub.mp4")
    assert own.parts == (own.name,)
    assert own.name.isprintable()


@settings(max_examples=15)
@given(name=st.text(alphabet="a <>&\"'%#{}é\udce9", min_size=1))
def test_a_renamed_report_is_the_one_that_dub_writes(name):
    plan = make_plan([make_line(0, 1, "This browser cannot play <h1>dub.mp4")], 2)
    served, wanted = (to_html(plan, Gestures.none(2), one) for one in ("dub.mp4", f"{name}.mp4"))
    assert renamed(served, "dub.mp4", f"{name}.mp4") == wanted


def test_a_key_follows_contents_and_options_but_not_the_folder(tmp_path):
    def key(folder, content=b"video", salt="", **options):
        (tmp_path / folder).mkdir(exist_ok=True)
        (video := tmp_path / folder / "talk.mp4").write_bytes(content)
        return Form.of_dub(video, Options(**options)).key(salt)

    assert key("a", lang="Spanish") == key("b", lang="es")
    changes = [{}, {"content": b"other"}, {"salt": "2"}, {"gestures": False}, {"model": "none"}]
    assert len({key("a", **change) for change in changes}) == len(changes)


def test_an_upload_is_streamed_and_can_be_sent_again(tmp_path, silent):
    with (video := tmp_path / "talk.mp4").open("wb") as file:
        file.truncate(200 * 10**6)
    moved = []
    files = {"video": ("talk.mp4", Reader(Part.of("video", video), moved.append))}
    request = httpx2.Request("POST", silent, files=files)
    tracemalloc.start()
    sizes = [sum(map(len, request.stream)) for _ in range(2)]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sizes == [int(request.headers["Content-Length"])] * 2
    assert sum(moved) == 200 * 10**6
    assert peak < 10**7
    video.write_bytes(b"recorded over")
    with pytest.raises(CospeechError, match="still changing"):
        list(request.stream)


def test_an_absent_server_is_given_up_on(silent):
    with pytest.raises(ServerError, match="does not answer") as caught:
        Client(silent, "secret", patience_s=0.2).job("a")
    assert caught.value.repeated
    with pytest.raises(WaitError):
        Client(silent, "secret").wait("a", timeout_s=0.2)


@pytest.mark.parametrize(
    ("url", "token", "cause"),
    [
        ("127.0.0.1:{port}", "secret", "not an address"),
        ("http://me:secret@127.0.0.1:{port}", "secret", "more than an address"),
        ("http://127.0.0.1:{port}", "secret\nsecret", "Copy it again"),
    ],
)
def test_a_bad_setting_is_named_without_the_token(silent, url, token, cause):
    with pytest.raises(CospeechError, match=cause) as caught:
        Client(url.format(port=silent.rpartition(":")[2]), token)
    assert "secret" not in str(caught.value)
