"""Matching a voice to a recording of someone talking."""

from collections.abc import Sequence
from pathlib import Path

from cospeech.errors import MediaError
from cospeech.language import language
from cospeech.plan import MatchedVoice, Span
from cospeech.speech.casting import hear_speaker, nearest_voice
from cospeech.speech.voices import style


class UnmatchableError(MediaError):
    """The message says what the recording lacks, in words that follow its name."""


def match_voice(recording: Path, speech: Sequence[Span]) -> MatchedVoice:
    heard_s = sum(span.duration_s for span in speech)
    if not (speaker := hear_speaker(recording, speech)):
        raise UnmatchableError("has no speech")
    if heard_s < 2:
        raise UnmatchableError(f"has only {heard_s:.1f} s of speech")
    return MatchedVoice(
        heard_s=heard_s,
        pitch_hz=speaker.pitch_hz,
        embedding=speaker.embedding.tolist(),
        timbre=style(nearest_voice(speaker, language("en")).name, 60)[:128].tolist(),
    )
