"""One stack for all the cluster's tests. See docs/stack.md."""

import os

import pytest
import torch
from clips import write_clip
from dubs import write_srt
from filming import presenter
from watching import Talk, client_of, ended, settings_of

import cospeech
from cospeech_services.servers import Servers
from stack import Stack
from stack.paths import JARS

SETTINGS = {"COSPEECH_LEASE_S": 6, "COSPEECH_LONG_S": 30, "COSPEECH_KAFKA_PARTITIONS": 2}
STAGES = {
    "pose": {"max_replicas": 2, "lag_per_replica": 5, "upscale_delay_s": 1, "downscale_delay_s": 4},
    "style": {"batch": 2},
    "speak": {"batch": 2, "threads": torch.get_num_threads()},  # as many as a local dub has
}


@pytest.fixture(scope="session")
def stack(own_servers, tmp_path_factory):
    if not JARS.exists():
        pytest.skip("needs the servers: run make stack-install")
    kept = os.environ.get("COSPEECH_TEST_STACK")
    own = Stack(kept or tmp_path_factory.mktemp("stack"), SETTINGS, STAGES).up()
    yield own
    if not kept:
        own.down()


@pytest.fixture(scope="session")
def servers(stack):
    """The services' own connections, to see what they have stored."""
    own = Servers(settings_of(stack))
    yield own
    own.database.dispose()


@pytest.fixture(scope="session")
def client(stack):
    """With the admin's token."""
    with client_of(stack) as own:
        yield own


@pytest.fixture(scope="session")
def talk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talk")
    video = write_clip(folder / "talk.mp4", presenter(1.8, (1.0,), fps=12), fps=12)
    return Talk(video, write_srt(folder / "talk.srt", [(0.2, 1.7, "The river runs.")]))


@pytest.fixture(scope="session")
def local(talk):
    """What `cospeech dub` makes of the talk."""
    return cospeech.dub(*talk)


@pytest.fixture(scope="session")
def batch(client, talk):
    """Three ended jobs: a first dub, a second of the same video, and one of a corrupt file."""
    corrupt = talk.video.with_name("corrupt.mp4")
    corrupt.write_bytes(talk.video.read_bytes()[:3000])
    new = talk.anew()
    first, bad = ended(client, [client.submit(*new), client.submit(corrupt, talk.script)])
    [second] = ended(client, [client.submit(*new)])
    return first, second, bad
