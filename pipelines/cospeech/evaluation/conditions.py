"""The ways in which one clip is dubbed, and the speaker beside them."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cospeech.errors import ScriptError
from cospeech.evaluation.own_words import OwnWords, own_words, same_text
from cospeech.evaluation.subject import Subject
from cospeech.evaluation.tally import Tally, tally_sound, with_errors
from cospeech.gestures import SPEED_STEP_S, Gestures
from cospeech.stages.ingest import Ingested

CONTROLLED = ("on", "off", "shuffled")  # each clip's script, or its own words if it has none
BY_TEXT = ("new_text", "same_text", "original")
CONDITIONS = (*CONTROLLED, *BY_TEXT)


@dataclass(frozen=True)
class Version:
    video: Path
    tally: Tally


def measure_clip(
    subject: Subject, conditions: Collection[str], stem: Path
) -> tuple[dict[str, Version], str | None]:
    """Each condition that the clip allows, and why it has no same-text dub if so."""
    scripted = subject.options.script is not None
    own = own_words(subject) if scripted and set(conditions) & set(BY_TEXT) else None

    def dubbed(name: str, ingested: Ingested, gestures: Gestures | None, same: bool) -> Version:
        out = stem.with_name(f"{stem.name}.{name}.mp4")
        return Version(out, subject.measure(out, subject.dub(ingested, gestures, out), same))

    media, seen = subject.media, subject.gestures
    wrong = shuffled(seen, media.duration_s, zlib.crc32(media.sha256.encode()))
    # Unless its script only repeats the speaker, the dub "on" is one of the two kinds of text.
    kind = "same_text" if not scripted else "new_text" if own and not own.script else "on"
    versions, lack = {}, None
    for name, gestures in zip(CONTROLLED, (seen, None, wrong), strict=True):
        if name in conditions or (name == "on" and kind in conditions):
            versions[name] = dubbed(name, subject.ingested, gestures, not scripted)
    if kind in conditions:
        versions[kind] = versions["on"]
    if own and "same_text" in conditions:
        try:
            versions["same_text"] = dubbed("same_text", same_text(subject, own), seen, True)
        except ScriptError as error:
            lack = str(error)
    if subject.original and "original" in conditions:
        versions["original"] = Version(media.path, measure_original(subject, own))
    return {name: versions[name] for name in conditions if name in versions}, lack


def measure_original(subject: Subject, own: OwnWords | None) -> Tally:
    """The speaker's own sound. Its errors count only against a text that is not Whisper's."""
    original = subject.original
    assert original
    counted = tally_sound(
        original.sound, original.pitch, subject.reference, subject.media.duration_s
    )
    return with_errors(counted, own.script, own.heard, own.lang) if own and own.script else counted


def shuffled(gestures: Gestures, duration_s: float, seed: int) -> Gestures:
    """The same gestures at the wrong times: shifted round by a quarter to three quarters."""
    shift_s = round(np.random.default_rng(seed).uniform(0.25, 0.75) * duration_s, 2)
    strokes = []
    for stroke in gestures.strokes:
        moved_s = (stroke.apex_s + shift_s) % duration_s - stroke.apex_s
        times = {k: round(getattr(stroke, k) + moved_s, 2) for k in ("start_s", "apex_s", "end_s")}
        strokes.append(stroke.model_copy(update=times))
    steps = round(shift_s / SPEED_STEP_S)
    # The model sees the frames, so they move too. Their times stay.
    frames = len(gestures.times_s) - gestures.times_s.searchsorted(duration_s - shift_s)
    return replace(
        gestures,
        strokes=tuple(sorted(strokes, key=lambda stroke: stroke.apex_s)),
        labels=np.roll(gestures.labels, frames),
        body_labels=np.roll(gestures.body_labels, frames),
        middle_x=np.roll(gestures.middle_x, frames),
        joints=np.roll(gestures.joints, frames, axis=0),
        crops=None if gestures.crops is None else np.roll(gestures.crops, frames, axis=0),
        speed=np.roll(gestures.speed, steps),
        person=np.roll(gestures.person, steps),
        hands=np.roll(gestures.hands, steps),
        quiet=np.roll(gestures.quiet, steps),
    )
