"""The style stage: one line's style tokens, from its speaker and their motion in its slot."""

import torch

from cospeech.device import device
from cospeech.gestures import Gestures
from cospeech.lines import ScriptLine
from cospeech.prosody_model.describe import motion_of
from cospeech.prosody_model.file import ProsodyModel
from cospeech.speech.direction import Style
from cospeech_models.prosody.inputs import Motion


@torch.inference_mode()
def style(line: ScriptLine, gestures: Gestures, model: ProsodyModel) -> Style | None:
    """None if nobody is in view."""
    slot = line.slot
    first, stop = gestures.times_s.searchsorted([slot.start_s, slot.end_s])
    if not gestures.labels[first:stop].any():
        return None
    motion = motion_of(gestures, slot.start_s, slot.end_s, model.network.shape.motion == "crops")
    styled = model.network.style(
        torch.tensor(line.timbre[None], dtype=torch.float32, device=device()),
        Motion(*(column[None].to(device()) for column in motion)),
        torch.ones(1, len(motion.frames), dtype=torch.bool, device=device()),
        [line.seed],
    )
    return Style(
        {kind: tokens[0].cpu().numpy() for kind, tokens in styled.tokens.items()},
        {kind: load.cpu().numpy() for kind, load in styled.load.items()},
        model,
        gestures,
        slot,
        line.seed,
    )
