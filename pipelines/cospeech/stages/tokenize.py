"""The tokenize stage: the speaker's grid labels, hand speed and strokes, from the keypoints."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cospeech.gestures import SPEED_STEP_S, Gestures, step_count
from cospeech.keypoints import Keypoints
from cospeech.media.probe import Media
from cospeech.plan import Stroke
from cospeech.sightings import Reel, Sighting, sight
from cospeech.turns import of_speakers
from cospeech_models.body import Floats
from cospeech_models.hands import Hands
from cospeech_models.shots import find_cuts
from cospeech_models.skeleton import JOINTS
from cospeech_models.strokes import Movement, find_strokes

# A chunk takes over this long before its start, where both it and the last one see to either side.
_HANDOVER_S = 0.3


class Speaker(NamedTuple):
    times_s: Floats  # [frames]
    labels: NDArray[np.uint8]  # [frames]
    body_labels: NDArray[np.uint8]  # [frames]
    middle_x: NDArray[np.float32]  # [frames]
    joints: NDArray[np.float16]  # [frames, joints, 3]
    crops: NDArray[np.uint8] | None  # [frames, side, side, 3]
    person: NDArray[np.bool_]  # [steps]
    quiet: NDArray[np.bool_]  # [steps]
    hands: Hands


def tokenize(media: Media, keypoints: Iterable[Keypoints]) -> Gestures:
    """Read the chunks' keypoints, which come in order and are let go one by one."""
    speaker = follow_speaker(media, keypoints)
    hands = speaker.hands
    return Gestures(
        times_s=speaker.times_s.astype(np.float64),
        labels=speaker.labels,
        body_labels=speaker.body_labels,
        middle_x=speaker.middle_x,
        joints=speaker.joints,
        crops=speaker.crops,
        strokes=tuple(map(_in_seconds, find_strokes(hands))),
        speed=hands.faster().mean(axis=1),
        person=speaker.person,
        quiet=speaker.quiet,
        hands=np.logical_not(np.isnan(hands.speeds).all(axis=(1, 2))),
    )


def follow_speaker(media: Media, keypoints: Iterable[Keypoints]) -> Speaker:
    """Whoever has the turn in each shot, laid end to end."""
    times_s, shots = _gather(media, keypoints)
    labels, body_labels = np.zeros((2, len(times_s)), np.uint8)
    middle_x = np.zeros(len(times_s), np.float32)
    joints, crops = np.zeros((len(times_s), len(JOINTS), 3), np.float16), None
    person, quiet = np.zeros((2, step_count(media.duration_s)), np.bool_)
    hands = Hands.unseen(len(person))
    for shot in shots:
        for sighting in of_speakers(shot, times_s):
            frames = slice(sighting.first_frame, sighting.end_frame)
            labels[frames], body_labels[frames] = sighting.labels, sighting.body_labels
            middle_x[frames], joints[frames] = sighting.middle_x, sighting.joints
            if sighting.crops is not None:
                if crops is None:
                    crops = np.zeros((len(times_s), *sighting.crops.shape[1:]), np.uint8)
                crops[frames] = sighting.crops
            steps = hands.paste(sighting.first_step, sighting.hands)
            person[steps], quiet[steps] = True, sighting.quiet[: len(quiet[steps])]
    return Speaker(times_s, labels, body_labels, middle_x, joints, crops, person, quiet, hands)


def _gather(media: Media, keypoints: Iterable[Keypoints]) -> tuple[Floats, list[list[Sighting]]]:
    """Every frame's time, and each shot's sightings."""
    times_s = [np.zeros(0)]
    shots: dict[int, list[Sighting]] = defaultdict(list)
    frame_count = shot = 0
    for seen in keypoints:
        end_s = seen.chunk.end_s - (_HANDOVER_S if seen.chunk.end_s < media.duration_s else 0)
        own = range(*seen.times_s.searchsorted([seen.chunk.start_s - _HANDOVER_S, end_s]))
        cuts = find_cuts(seen.change)
        shot_of_frame = cuts.searchsorted(np.arange(len(seen.times_s)), side="right")
        shot_of_frame += shot - cuts.searchsorted(own.start)
        reel = Reel(seen.times_s, shot_of_frame, frame_count - own.start, own, media.height)
        for track in seen.tracks:
            for sighting in sight(track, reel):
                shots[sighting.shot].append(sighting)
        times_s.append(seen.times_s[own.start : own.stop])
        frame_count += len(own)
        shot += int(cuts.searchsorted(own.stop) - cuts.searchsorted(own.start))
    return np.concatenate(times_s), list(shots.values())


def _in_seconds(stroke: Movement) -> Stroke:
    return Stroke(
        start_s=round(stroke.start * SPEED_STEP_S, 2),
        apex_s=round(stroke.apex * SPEED_STEP_S, 2),
        end_s=round(stroke.end * SPEED_STEP_S, 2),
        hand="right" if stroke.hand else "left",
        size=round(stroke.size, 3),
        confidence=round(stroke.confidence, 3),
        salience=round(stroke.salience, 3),
    )
