"""A filter that gives the vocoder's speech one speaker's spectral envelope, frame by frame.

Each frame is softly sorted among a few kinds of sound, such as open vowels and hisses, and each
kind has its own smooth gain curve. The filter has no delay and adds nothing, so it moves no
syllable, and cannot copy a recording's noise or echo.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from cospeech_models.speaker import PIECE_FRAMES, SpeakerEncoder, mel_filters

KINDS, CEPSTRA, BANDS = 6, 7, 32
MOST_GAIN_DB = 30
RATE_HZ = 24_000
_WINDOW, _HOP = 600, 240  # the speaker encoder's 25 and 10 ms, so that their bins are the same
_BIN_HZ, _HEARD_BINS = 40, 201  # up to 8 kHz
_TOP_HZ = 7000  # many recordings end soon after
_SORTING_BANDS, _SOFTNESS = 20, 10.0
_LOUD_POWER = 400.0  # of the loud frames of speech at about -24 dB
# How much of the measured difference the search starts from: overall, and for each kind.
_SHARES, _LIMITS_DB = (0.8, 0.3), (12, 5)
_STEPS, _STEP_DB, _PIECES, _SCRAP_FRAMES = 16, 7.0, 7, 40
_KIND_FREEDOM, _STIFFNESS = 0.8, 1e-3


class Envelope(NamedTuple):
    kinds: Tensor  # [KINDS, CEPSTRA], each kind's centre
    gains_db: Tensor  # [KINDS, BANDS]
    pitch_hz: float  # the bands start just below it


def reshape(sound: Tensor, envelope: Envelope) -> Tensor:
    """[samples] at ``RATE_HZ`` to as many."""
    spectrum = _spectrum(sound, RATE_HZ)
    shares = _sort(_cepstra(_power(spectrum)), envelope.kinds)
    gains = 10 ** (shares @ envelope.gains_db @ _voice_bands(envelope.pitch_hz) / 20)
    window = torch.hann_window(_WINDOW)
    return torch.istft((spectrum * gains).T, _WINDOW, _HOP, window=window, length=len(sound))


def fit_envelope(encoder: SpeakerEncoder, probe: Tensor, real: Tensor, pitch_hz: float) -> Envelope:
    """The filter that takes ``probe``, at ``RATE_HZ``, towards the speech ``real``, at 16 kHz."""
    ours, theirs = _power(_spectrum(probe, RATE_HZ)), _power(_spectrum(real, 16_000))
    bands = _voice_bands(pitch_hz)[:, :_HEARD_BINS]
    kinds = _cluster(_cepstra(ours)[_sounding(ours)])
    shares = _sort(_cepstra(ours), kinds)

    def filtered(gains_db: Tensor) -> Tensor:
        return ours * 10 ** (shares @ gains_db @ bands / 10)

    start_db = _difference_db(ours, theirs, kinds, pitch_hz)
    gains_db = _search(encoder, filtered, theirs, start_db)
    gains_db -= 10 * (filtered(gains_db).sum() / ours.sum()).log10()
    return Envelope(kinds, gains_db.clamp(-MOST_GAIN_DB, MOST_GAIN_DB), pitch_hz)


def _difference_db(ours: Tensor, theirs: Tensor, kinds: Tensor, pitch_hz: float) -> Tensor:
    """[KINDS, BANDS], from the two voices' mean spectra."""
    hz = _BIN_HZ * torch.arange(_HEARD_BINS)
    bands = _voice_bands(pitch_hz)[:, :_HEARD_BINS] * ((hz > 0.6 * pitch_hz) & (hz < 7400))
    own, other = _cepstra(ours), _cepstra(theirs)
    # Their sounds are sorted as if their voice had our mean and spread.
    known, new = own[_sounding(ours)], other[_sounding(theirs)]
    other = (other - new.mean(0)) / (new.std(0) + 1e-3) * known.std(0) + known.mean(0)

    def levels_db(power: Tensor, cepstra: Tensor) -> Tensor:
        weights = functional.pad(_sort(cepstra, kinds), (1, 0), value=1) + 1e-6
        amplitudes = (power @ bands.T + 1e-9).sqrt()
        return 20 * (weights.T @ amplitudes / weights.sum(0)[:, None]).log10()

    overall, each = (levels_db(theirs, other) - levels_db(ours, own)).split([1, KINDS])
    each = each - overall - (each - overall).mean(1, keepdim=True)
    parts = zip((overall, each), _SHARES, _LIMITS_DB, strict=True)
    overall, each = ((share * part).clamp(-limit, limit) for part, share, limit in parts)
    return (overall + each) @ functional.normalize(_smoothing(), p=1, dim=0)


def _search(
    encoder: SpeakerEncoder, filtered: Callable[[Tensor], Tensor], theirs: Tensor, start_db: Tensor
) -> Tensor:
    """Smooth changes to the gains that bring the two voices' embeddings nearer."""
    filters, smoothing = mel_filters().T, functional.normalize(_smoothing(), dim=0)
    target = encoder.embed_mel(theirs @ filters)
    random = torch.Generator().manual_seed(0)
    change, heading = torch.zeros(2, 1 + KINDS, BANDS)

    def gains_db(change: Tensor) -> Tensor:
        return start_db + (change[:1] + _KIND_FREEDOM * change[1:]) @ smoothing

    for step in range(_STEPS):
        change = change.clone().requires_grad_()
        power = filtered(gains_db(change))
        mel = power @ filters * theirs.mean() / power.mean()
        # Each step hears other scraps of the probe, so that the filter suits more than its words.
        firsts = torch.randint(len(mel), (_PIECES, PIECE_FRAMES // _SCRAP_FRAMES), generator=random)
        firsts[:, -1] = firsts[0, 0] + torch.arange(_PIECES) * len(mel) // _PIECES
        frames = (firsts[..., None] + torch.arange(_SCRAP_FRAMES)).flatten(1) % len(mel)
        loss = _STIFFNESS * change.square().sum() / BANDS - encoder.embed(mel[frames]) @ target
        (slope,) = torch.autograd.grad(loss, change)
        heading = heading.lerp(slope / (slope.norm() + 1e-12), 0.4)
        change = change.detach() - _STEP_DB * min(1, 1.5 * (1 - step / _STEPS)) * heading
    return gains_db(change)


def _spectrum(sound: Tensor, rate_hz: int) -> Tensor:
    """[frames, bins]."""
    size, hop = _WINDOW * rate_hz // RATE_HZ, _HOP * rate_hz // RATE_HZ
    window = torch.hann_window(size)
    return torch.stft(sound, size, hop, window=window, pad_mode="constant", return_complex=True).T


def _power(spectrum: Tensor) -> Tensor:
    """Up to 8 kHz, at a level that depends neither on the recording's nor on its pauses."""
    power = spectrum[:, :_HEARD_BINS].abs().square()
    totals = power.sum(1)
    return power * (_LOUD_POWER * totals.sum() / (totals.square().sum() + 1e-30))


def _sounding(power: Tensor) -> Tensor:
    return power.sum(1) > 1e-3 * power.sum(1).mean()


def _triangles(count: int, low_hz: float, top_hz: float) -> Tensor:
    """[count, bins], on a mel scale. They sum to 1, and the outer two run on to the ends."""
    mels = torch.log1p((_BIN_HZ * torch.arange(_WINDOW // 2 + 1.0)).clamp(low_hz, top_hz) / 500)
    places = (count - 1) * (mels - mels[0]) / (mels[-1] - mels[0])
    return (1 - (places - torch.arange(count)[:, None]).abs()).relu()


def _voice_bands(pitch_hz: float) -> Tensor:
    """A band below the voice would be raised to match a recording's rumble."""
    return _triangles(BANDS, 0.7 * pitch_hz, _TOP_HZ)


def _smoothing() -> Tensor:
    bands = torch.arange(BANDS)
    return torch.exp(-((bands[:, None] - bands) ** 2) / 2)


def _cepstra(power: Tensor) -> Tensor:
    bands = functional.normalize(_triangles(_SORTING_BANDS, 0, 8000)[:, :_HEARD_BINS], p=1)
    angles = torch.pi * (torch.arange(_SORTING_BANDS) + 0.5) / _SORTING_BANDS
    cosines = torch.cos(angles[:, None] * torch.arange(CEPSTRA)) / _SORTING_BANDS
    return 10 * (power @ bands.T + 1e-6).log10() @ cosines


def _nearness(cepstra: Tensor, kinds: Tensor, softness: float) -> Tensor:
    return (-(cepstra[:, None] - kinds).square().sum(2) / softness).softmax(1)


def _cluster(cepstra: Tensor) -> Tensor:
    """Soft k-means, from frames of evenly spread tilt."""
    ranks = torch.linspace(0, len(cepstra) - 1, 2 * KINDS + 1)[1::2].long()
    kinds = cepstra[cepstra[:, 1].argsort()[ranks]]
    for _ in range(20):
        kinds = functional.normalize(_nearness(cepstra, kinds, 1).T, p=1) @ cepstra
    return kinds


def _sort(cepstra: Tensor, kinds: Tensor) -> Tensor:
    """Each frame's share in each kind, [frames, KINDS], smoothed so that no gain jumps."""
    shares = functional.pad(_nearness(cepstra, kinds, _SOFTNESS).T, (2, 2), "replicate")
    return (shares.unfold(1, 5, 1) @ torch.tensor([1, 2, 3, 2, 1.0]) / 9).T
