"""Room tone: seeded noise with the spectrum of the steady sound in the original's pauses."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, repeat

import numpy as np
from scipy import fft

from cospeech.media.fades import Fades
from cospeech.media.sound import BLOCK_S, TRACK_RATE_HZ

REACH = 3  # blocks on either side that a place's room is measured in
_BLOCK = BLOCK_S * TRACK_RATE_HZ
_FRAME = 2000
_STILL = 4  # frames in a measurement, 0.17 s, which fits in the shortest pause
_ALIKE = 2  # measurements within this factor of the quietest's power are of the same room
_DIP = 3  # how far under its mean the power of steady noise falls in a narrow band
_SILENCE = 1e-9  # in power
_TAPER = np.hanning(_FRAME).astype(np.float32)
_TAPER *= (2 / _FRAME / np.square(_TAPER).sum()) ** 0.5  # so that the bins add up to the power
# Sixths of an octave, in bins, and never under 48 Hz: too coarse to hold a voice's harmonics well.
_EDGES = np.unique(np.geomspace(1, _FRAME // 4, 55).round().astype(int)) * 2 - 1
_CENTRES_HZ = (_EDGES[:-1] + _EDGES[1:]) / 2 * TRACK_RATE_HZ / _FRAME
_AUDIBLE = _CENTRES_HZ**2 / (_CENTRES_HZ**2 + 100**2)  # rumble counts for little
_RISE = np.sin(np.pi / 2 * (np.arange(_BLOCK, dtype=np.float32) + 0.5) / _BLOCK)


@dataclass(frozen=True)
class Room:
    """A block of the original, and the tone that can stand in for it."""

    sound: np.ndarray  # [samples, channels]
    tone: np.ndarray  # [samples, channels]
    shares: tuple[float, float]  # the tone's amplitude over the speech's, at the block's two ends


@dataclass(frozen=True)
class _Measured:
    sound: np.ndarray
    quietest: np.ndarray | None  # [bands, channels, channels], the covariance in each band
    pause: np.ndarray | None  # the same, where nobody speaks
    speech_power: float  # the mean, up to here


def with_room_tone(blocks: Iterable[np.ndarray], speech: Fades) -> Iterator[Room]:
    """The tone depends on the original and the time alone. ``speech`` is 0 where there is any."""
    near: deque[_Measured | None] = deque([None] * REACH, 2 * REACH)
    pause: np.ndarray | None = None
    before: tuple[np.ndarray, float] | None = None
    for index, ahead in enumerate(chain(_measure(blocks, speech), repeat(None, REACH)), 1 - REACH):
        near.append(ahead)
        if index < 0 or not (known := [one for one in near if one]):
            continue
        # The room at the start of block ``index``. Through unbroken speech, the last pause holds.
        if pauses := [one.pause for one in known if one.pause is not None]:
            pause = _steadiest(pauses)
        room = _no_louder(pause, [one.quietest for one in known if one.quietest is not None])
        noise = _noise(room, index, known[0].sound.shape[1])
        speech_power = known[-1].speech_power
        share = float(_power(room) / speech_power) ** 0.5 if speech_power else np.inf
        if before and (ending := near[REACH - 1]):
            tone = before[0] * _RISE[::-1] + noise[:, :_BLOCK] * _RISE
            yield Room(ending.sound, tone.T[: len(ending.sound)], (before[1], share))
        before = noise[:, _BLOCK:], share


def _measure(blocks: Iterable[np.ndarray], speech: Fades) -> Iterator[_Measured]:
    energy, spoken_frames = 0.0, 0
    for index, sound in enumerate(blocks):
        count = len(sound) // _FRAME
        quietest = pause = None
        if count >= _STILL:
            bands = _bands(sound[: count * _FRAME])
            centres_s = index * BLOCK_S + (np.arange(count) + 0.5) * _FRAME / TRACK_RATE_HZ
            spoken = speech.at(centres_s) == 0
            energy += float(_power(bands[spoken]).sum())
            spoken_frames += int(spoken.sum())
            starts = range(count - _STILL + 1)
            stills = np.mean([bands[shift:][: len(starts)] for shift in range(_STILL)], axis=0)
            order = np.argsort(_power(stills))
            quietest = stills[order[0]]
            pause = next((stills[i] for i in order if not spoken[i : i + _STILL].any()), None)
        yield _Measured(sound, quietest, pause, energy / max(1, spoken_frames))


def _bands(sound: np.ndarray) -> np.ndarray:
    """[frames, bands, channels, channels]"""
    frames = np.ascontiguousarray(sound.T).reshape(sound.shape[1], -1, _FRAME)
    offsets = frames @ (_TAPER / _TAPER.sum())
    bins = fft.rfft((frames - offsets[..., None]) * _TAPER)[..., : _EDGES[-1]]
    products = (bins[:, None] * bins.conj()).real
    return np.add.reduceat(products, _EDGES[:-1], axis=-1).transpose(2, 3, 0, 1)


def _traces(bands: np.ndarray) -> np.ndarray:
    return np.trace(bands, axis1=-2, axis2=-1) + 1e-20


def _power(bands: np.ndarray) -> np.ndarray:
    return _traces(bands) @ _AUDIBLE


def _sounding(found: list[np.ndarray]) -> np.ndarray:
    """A little digital silence is an editor's splice. Mostly silence is a clean recording."""
    stills = np.stack(found)
    sounding = _power(stills) > _SILENCE
    return stills[sounding] if sounding.mean() > 0.5 else stills


def _steadiest(pauses: list[np.ndarray]) -> np.ndarray:
    powers = _power(stills := _sounding(pauses))
    return stills[powers <= powers.min() * _ALIKE].mean(0)


def _no_louder(pause: np.ndarray | None, quietest: list[np.ndarray]) -> np.ndarray:
    """What a pause holds and the speech beside it lacks is music or applause, not the room."""
    if pause is None or not quietest:
        return np.zeros((len(_CENTRES_HZ), 1, 1), np.float32)
    floor = _DIP * _traces(_sounding(quietest)).min(0)
    return pause * np.minimum(1, floor / _traces(pause))[:, None, None]


def _noise(room: np.ndarray, seed: int, channels: int) -> np.ndarray:
    """[channels, two blocks], with the room's power and its channels' likeness in each band."""
    if not room.any():
        return np.zeros((channels, 2 * _BLOCK), np.float32)
    values, vectors = np.linalg.eigh(room)
    roots = vectors * np.sqrt(values.clip(0))[:, None] @ vectors.mT
    edges = _EDGES * (2 * _BLOCK // _FRAME)
    widths = np.diff(edges)
    # Uniform numbers are the cheapest, and thousands of them add up to a Gaussian. A bin of two
    # has a power of 1/6, and the transform doubles that.
    draws = np.random.default_rng(seed).random((channels, 2 * widths.sum()), np.float32) - 0.5
    weights = np.repeat((roots.T * np.sqrt(3 / widths)).astype(np.float32), widths, axis=-1)
    bins = np.zeros((channels, _BLOCK + 1), np.complex64)
    for weight, draw in zip(weights, draws.view(np.complex64), strict=True):
        bins[:, edges[0] : edges[-1]] += weight * draw
    return fft.irfft(bins, norm="forward")
