"""MediaPipe's own BlazePose tracker, which defines the apexes and so is no part of a dub."""

from contextlib import ExitStack

import numpy as np
from numpy.typing import NDArray

from cospeech import c_stderr, hub
from cospeech.graphics import require_libraries


class Tracker:
    """Looks near the last pose, and over the whole frame once that is lost. Close it after use."""

    def __init__(self) -> None:
        require_libraries("libEGL.so.1", "libGLESv2.so.2", "libGL.so.1")
        import mediapipe

        self._mediapipe = mediapipe
        tasks = self._mediapipe.tasks
        model = hub.fetch("pose") / "pose_landmarker.task"
        options = tasks.vision.PoseLandmarkerOptions(
            tasks.BaseOptions(model_asset_path=str(model)), tasks.vision.RunningMode.VIDEO
        )
        self._last_ms = -1
        with ExitStack() as muted:
            muted.enter_context(c_stderr.muted())
            self._landmarker = tasks.vision.PoseLandmarker.create_from_options(options)
            # MediaPipe chatters until its first pose. What it says after that is worth reading.
            self._muted = muted.pop_all()

    def track(self, time_s: float, rgb: NDArray[np.uint8]) -> NDArray[np.float32] | None:
        """A pose as in ``cospeech_models.body`` but with no glimpse, or None if nobody is found."""
        self._last_ms = max(round(time_s * 1000), self._last_ms + 1)
        image = self._mediapipe.Image(self._mediapipe.ImageFormat.SRGB, rgb)
        poses = self._landmarker.detect_for_video(image, self._last_ms).pose_landmarks
        if not poses:
            return None
        self._muted.close()
        x, y, visibility = np.array([(point.x, point.y, point.visibility) for point in poses[0]]).T
        aspect = rgb.shape[1] / rgb.shape[0]
        return np.column_stack([x * aspect, y, visibility]).astype(np.float32)

    def close(self) -> None:
        with self._muted:
            self._landmarker.close()
