"""BlazePose's two networks, run by LiteRT: one finds people, the other one person's landmarks.

They hold nothing from frame to frame, so the caller chooses which frames are worth their cost.
"""

import zipfile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cospeech import c_stderr, hub
from cospeech.graphics import require_libraries
from cospeech_models import landmarks
from cospeech_models.body import LANDMARKS, OPPOSITES, Floats
from cospeech_models.landmarks import Square

_MIN_PRESENCE = 0.5
_PLACES, _PRESENCE, _MASK, _HEATMAP = range(4)  # the landmark network's outputs


class Look(NamedTuple):
    pose: NDArray[np.float32]  # as in ``cospeech_models.body``; the visibility is the glimpse
    square: Square  # where to look next


def load_runtime() -> None:
    """Imported late: a dub without gestures needs none of it, nor OpenCV's system library."""
    require_libraries("libGL.so.1")
    import ai_edge_litert.interpreter  # noqa: F401
    import cv2  # noqa: F401


class BlazePose:
    """For one thread."""

    def __init__(self) -> None:
        with zipfile.ZipFile(hub.fetch("pose") / "pose_landmarker.task") as task:
            self._detector = _Network(task.read("pose_detector.tflite"))
            self._landmarker = _Network(_without_mask(task.read("pose_landmarks_detector.tflite")))

    def find(self, rgb: NDArray[np.uint8]) -> Square | None:
        """Where the likeliest person in the picture is."""
        whole = Square.around(rgb.shape[1] / rgb.shape[0])
        boxes, scores = self._detector.run(rgb, whole, low=-1, extend=False)
        points = landmarks.best_detection(boxes, scores[:, 0])
        return None if points is None else Square.of_body(whole.to_frame(points))

    def look(self, rgb: NDArray[np.uint8], square: Square, mirror: bool = False) -> Look | None:
        """The person in the square, if any. In a mirror, the network makes other mistakes."""
        square = square.mirrored() if mirror else square
        outputs = self._landmarker.run(rgb, square, low=0, extend=True)
        if outputs[_PRESENCE][0] < _MIN_PRESENCE:
            return None
        points, visibility = landmarks.refined(outputs[_PLACES], outputs[_HEATMAP])
        points = square.to_frame(points)
        pose = np.column_stack([points, visibility, visibility]).astype(np.float32)
        return Look(
            pose[OPPOSITES] if mirror else pose[:LANDMARKS], Square.of_body(points[LANDMARKS:])
        )


class _Network:
    def __init__(self, model: bytes) -> None:
        from ai_edge_litert.interpreter import Interpreter

        with c_stderr.muted():
            self._interpreter = Interpreter(model_content=model, num_threads=1)
            self._interpreter.allocate_tensors()
        (picture,) = self._interpreter.get_input_details()
        self._input, self._side_px = picture["index"], int(picture["shape"][1])
        self._outputs = [one["index"] for one in self._interpreter.get_output_details()]

    def run(self, rgb: NDArray[np.uint8], square: Square, low: int, extend: bool) -> list[Floats]:
        """The outputs for a square of the picture, whose values are scaled from ``low`` to 1."""
        from cospeech.pictures import cut_out

        values = cut_out(rgb, square, self._side_px, extend).astype(np.float32)
        values *= (1 - low) / 255
        values += low
        self._interpreter.set_tensor(self._input, values[None])
        self._interpreter.invoke()
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


def _without_mask(network: bytes) -> bytes:
    """The person's outline is over a quarter of the work. LiteRT skips what no output needs."""
    from ai_edge_litert.schema_py_generated import Model

    edited = bytearray(network)
    outputs: Any = Model.GetRootAs(edited).Subgraphs(0).OutputsAsNumpy()  # a view of ``edited``
    outputs[_MASK] = outputs[_PRESENCE]
    return bytes(edited)
