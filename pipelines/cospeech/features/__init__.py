"""Keypoints and gesture tokens, kept in Feast so that a video is tracked only once."""

from typing import NamedTuple

from cospeech.errors import CospeechError

# Raise this when the same frames would give other joints, labels, speeds or strokes.
VERSION = 3


class FeatureError(CospeechError):
    """The feature store is damaged, or lacks what was asked for."""


class Key(NamedTuple):
    video: str  # the file's SHA-256
    extractor: str  # as ``extractor_version`` gives it


def extractor_version(tracker: str, crop_px: int = 0) -> str:
    """All that the features depend on besides the video. ``tracker`` is the pose model's version.

    The gesture model is no part of it: strokes are stored unscored, so a new one tracks nothing.
    """
    return f"v{VERSION}-{tracker}-crop{crop_px}"
