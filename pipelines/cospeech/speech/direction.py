"""The decoder's two passes over a line: it proposes the times, and intones those that are set."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import torch

from cospeech.device import device
from cospeech.gestures import Gestures
from cospeech.prosody_model.describe import motion_of, spoken_edges_s, text_of
from cospeech.prosody_model.file import ProsodyModel
from cospeech.prosody_model.pieces import align_pieces
from cospeech.speech.phrasing import Delivery
from cospeech.speech.reading import VOICED_HZ, Reading
from cospeech_models.melody import STEP_S
from cospeech_models.prosody.inputs import Batch, Text
from cospeech_models.prosody.tokens import DURATION, ENERGY, PITCH, changes_of
from cospeech_models.slots import SLACK_S, Slot


@dataclass(frozen=True, eq=False)
class Style:
    """A line's style tokens, and the rest of what the decoder attends to."""

    tokens: dict[str, np.ndarray]  # [tokens, width], for "speech", "video" and "global"
    load: dict[str, np.ndarray]  # [experts], how many tokens each took
    model: ProsodyModel
    gestures: Gestures
    slot: Slot
    seed: int


def propose(style: Style, reading: Reading) -> Delivery:
    """The decoder's own timing, from the slot's start, and squeezed if it would overrun."""
    text, changes = _decode(style, reading, slice(None), None)
    lengths_s = text.length_s.numpy() * np.exp(changes[:, DURATION])
    room_s = style.slot.end_s - style.slot.start_s - SLACK_S
    heard_s = np.append(0, lengths_s.cumsum().astype(float)) * min(1, room_s / lengths_s.sum())
    edges_s = spoken_edges_s(reading)
    read_s = np.concatenate(
        [np.unique(edges_s.clip(phrase.start_s, phrase.end_s)) for phrase in reading.phrases]
    )
    return Delivery(
        reading, read_s, style.slot.start_s + np.interp(read_s, edges_s, heard_s), (), 0
    )


def intone(style: Style, delivery: Delivery, strokes: Collection[int]) -> Delivery:
    """The delivery with the decoder's pitch and energy. It sees only the ``strokes`` followed."""
    reading = delivery.reading
    edges_s = spoken_edges_s(reading)
    heard_s = np.interp(edges_s, delivery.read_s, delivery.heard_s) - style.slot.start_s
    text, changes = _decode(style, reading, np.array(sorted(strokes), int), heard_s)

    spoken = text.length_s.numpy() > 0
    anchors_s = (edges_s[:-1] + (text.anchor * text.length_s).numpy())[spoken]
    times_s = (np.arange(len(reading.pitch_hz)) + 0.5) * STEP_S
    rise_st, swell = (np.interp(times_s, anchors_s, changes[spoken, i]) for i in (PITCH, ENERGY))
    raised_hz = np.maximum(reading.pitch_hz * 2 ** (rise_st / 12), VOICED_HZ)
    # Silences and breaths stay as they are.
    loudness = np.clip(reading.energy / max(reading.energy.max(), 1e-3), 0, 1)
    intoned = replace(
        reading,
        pitch_hz=np.where(reading.pitch_hz >= VOICED_HZ, raised_hz, reading.pitch_hz),
        energy=reading.energy + swell * loudness,
    )
    return replace(delivery, reading=intoned)


@torch.inference_mode()
def _decode(
    style: Style, reading: Reading, strokes: np.ndarray | slice, edges_s: np.ndarray | None
) -> tuple[Text, np.ndarray]:
    """What the decoder read, and its changes [phonemes, streams]."""
    model, slot = style.model, style.slot
    words = [token.text for token in reading.tokens]
    text = text_of(reading, align_pieces(model.pieces, words, reading.firsts))
    motion = motion_of(style.gestures, slot.start_s, slot.end_s, False, strokes)
    batch = Batch.of([text], [motion], [style.seed], device())
    tokens = torch.tensor(np.concatenate([*style.tokens.values()])[None], device=device())
    memory = model.network.memory(batch, tokens, torch.ones_like(tokens[..., 0], dtype=torch.bool))
    settled = None if edges_s is None else batch.slot_s.new_tensor(edges_s[None])
    decoded = model.network.decoder.generate(batch, memory, model.temperature, settled)
    return text, changes_of(decoded.tokens[0]).cpu().numpy()
