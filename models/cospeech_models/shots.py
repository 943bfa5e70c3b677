"""Where one shot of a video ends and the next begins."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter

from cospeech_models.body import Floats

# Wide enough to look past the repeated frames of a video whose rate was raised.
_NEIGHBOURS = np.array([1, 1, 1, 0, 1, 1, 1])


def find_cuts(change: Floats) -> NDArray[np.intp]:
    """The frames that open a shot: those that change far more than their neighbours."""
    usual = maximum_filter(change, footprint=_NEIGHBOURS, mode="constant")
    return np.flatnonzero(change > _bar(usual))


def may_be_cut(change: Sequence[float]) -> bool:
    """Whether ``find_cuts`` could choose the last of these frames, whatever follows it."""
    *earlier, last = change[-1 - len(_NEIGHBOURS) // 2 :]
    return bool(last > _bar(np.max(earlier, initial=0)))


def _bar(usual: Floats | float) -> Floats:
    # The second is the lower among restless frames, where no picture could pass the first.
    return np.minimum(0.005 + 3 * usual, 0.03 + 1.4 * usual)
