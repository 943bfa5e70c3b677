"""Read speech whose words are known."""

import csv
from functools import cache

from cospeech.media.sound import read_sound


def reading(data, index):
    """One recording at 16 kHz, and its text."""
    table = (data / "voices/transcripts.tsv").read_text().splitlines()
    row = list(csv.DictReader(table, delimiter="\t"))[index]
    return read_sound(data / "voices" / row["file"], 16_000), row["text"]


def long_reading(data):
    """A man who reads for 10 s, which is enough to match."""
    return data / "voices" / "1089-134686-0000.flac"


@cache
def matched_voice(data):
    from cospeech.speech.choice import match_recording

    return match_recording(long_reading(data))
