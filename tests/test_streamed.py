"""A video that is read from elsewhere, a block at a time."""

from dataclasses import replace

import numpy as np
import pytest
from clips import steady, write_clip
from hypothesis import given
from hypothesis import strategies as st

from cospeech.media.frames import frames
from cospeech.media.probe import probe
from cospeech.media.streamed import streamed

NOISE = np.random.default_rng(0).bytes(2**21 + 5)


def reading(content, fetched):
    def fetch(offset, length):
        fetched.append(length)
        return content[offset : offset + length]

    return fetch


@pytest.fixture(scope="module", params=[".mp4", ".mkv"])
def media(request, tmp_path_factory):
    random = np.random.default_rng(0)
    noise = ((t, random.integers(256, size=(180, 320, 3), dtype=np.uint8)) for t in steady(12))
    path = tmp_path_factory.mktemp("noise") / f"noise{request.param}"
    return probe(write_clip(path, noise, codec_options={"g": "25", "preset": "ultrafast"}))


@given(st.lists(st.tuples(st.integers(0, 2**21 + 9), st.integers(0, 2**21 + 9)), max_size=4))
def test_any_reads_give_the_files_bytes(reads):
    with streamed("noise", len(NOISE), reading(NOISE, [])) as path, path.open("rb") as file:
        for offset, length in reads:
            file.seek(offset)
            assert file.read(length) == NOISE[offset : offset + length]


def test_a_chunk_has_the_same_frames_and_needs_only_its_part_of_the_file(media):
    content, fetched = media.path.read_bytes(), []
    with streamed(media.path.name, len(content), reading(content, fetched)) as path:
        found = list(frames(replace(media, path=path), 9, 10))
    np.testing.assert_equal(found, list(frames(media, 9, 10)))
    assert len(found) == 25 and sum(fetched) < len(content) / 2


def test_a_failed_fetch_is_not_taken_for_the_end_of_the_video(media):
    content = media.path.read_bytes()

    def fetch(offset, length):
        if len(content) / 3 < offset < len(content) / 2:
            raise ConnectionError
        return content[offset : offset + length]

    with pytest.raises(ConnectionError), streamed(media.path.name, len(content), fetch) as path:
        list(frames(replace(media, path=path), 0, 12))
