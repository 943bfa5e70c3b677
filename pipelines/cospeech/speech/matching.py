"""Matching a voice to a recording of someone talking, and speaking in it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from cospeech import timbre_model
from cospeech.errors import MediaError
from cospeech.hearing import RATE_HZ as HEARD_RATE_HZ
from cospeech.hearing.speaker import embed, speaker_encoder
from cospeech.language import language, pronounce
from cospeech.plan import MatchedVoice, Span
from cospeech.speech.casting import Speaker, hear_speaker, nearest_voice
from cospeech.speech.reading import VOICED_HZ, read
from cospeech.speech.synthesis import vocode
from cospeech_models.denoising import without_steady_noise
from cospeech_models.envelope import Envelope, fit_envelope, reshape
from cospeech_models.kokoro import RATE_HZ
from cospeech_models.timbre import fit_timbre

LEAST_SPEECH_S = 2.5
# It has most of the sounds of English, which cover the kinds that the filter tells apart.
PROBE = (
    "Joe should buy the young girls a few more red books, as we think they see how each one was "
    "made."
)


class UnmatchableError(MediaError):
    """The message says what the recording lacks, in words that follow its name."""

    def __init__(self, lack: str, speaker: Speaker | None = None) -> None:
        super().__init__(lack)
        self.speaker = speaker  # what little could be heard


def match_voice(recording: Path, speech: Sequence[Span]) -> MatchedVoice:
    """First the vocoder's timbre, then a filter for what a trial sentence in it still lacks."""
    if not (speaker := hear_speaker(recording, speech)):
        raise UnmatchableError("has no speech")
    if (heard_s := len(speaker.sound) / HEARD_RATE_HZ) < LEAST_SPEECH_S:
        raise UnmatchableError(f"has only {heard_s:.1f} s of speech", speaker)
    # Otherwise both searches would imitate the noise, with a breathy or a shrill voice.
    sound = without_steady_noise(torch.tensor(speaker.sound)).numpy()
    sound *= speaker.sound.std() / sound.std()
    speaker = speaker._replace(embedding=embed(sound), sound=sound)
    pitch_hz, embedding = speaker.pitch_hz, speaker.embedding
    timbre = fit_timbre(timbre_model.load().network, torch.tensor(embedding), pitch_hz).numpy()
    with torch.inference_mode(False), torch.enable_grad():
        probe = torch.tensor(_probe(speaker, timbre))
        envelope = fit_envelope(speaker_encoder(), probe, torch.tensor(sound), pitch_hz)
    return MatchedVoice(
        heard_s=round(heard_s, 1),
        pitch_hz=pitch_hz,
        embedding=_numbers(embedding),
        timbre=_numbers(timbre),
        kinds=_numbers(envelope.kinds.numpy()),
        gains_db=_numbers(envelope.gains_db.numpy()),
    )


def with_timbre(style: np.ndarray, timbre: Sequence[float] | np.ndarray) -> np.ndarray:
    """A stock voice's style vector, of which only the manner is kept."""
    return np.concatenate([timbre, style[len(timbre) :]])


def filtered(sound: np.ndarray, voice: MatchedVoice) -> np.ndarray:
    envelope = Envelope(torch.tensor(voice.kinds), torch.tensor(voice.gains_db), voice.pitch_hz)
    return reshape(torch.from_numpy(sound), envelope).numpy()


def _probe(speaker: Speaker, timbre: np.ndarray) -> np.ndarray:
    english = language("en")
    reading = read(pronounce(PROBE, english), nearest_voice(speaker, english).name)
    voiced = reading.pitch_hz >= VOICED_HZ
    pitch_hz = voiced * reading.pitch_hz * speaker.pitch_hz / np.median(reading.pitch_hz[voiced])
    style = with_timbre(reading.style, timbre)
    wave = vocode(reading.encoding, reading.frames, pitch_hz, reading.energy, style, seed=0)
    return np.concatenate(
        [wave[round(one.start_s * RATE_HZ) : round(one.end_s * RATE_HZ)] for one in reading.phrases]
    )


def _numbers(values: np.ndarray) -> Any:
    return values.astype(float).round(5).tolist()
