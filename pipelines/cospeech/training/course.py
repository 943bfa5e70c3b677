"""What the training loop needs to know of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor, nn

from cospeech_models.lm.presets import Recipe


@dataclass(frozen=True)
class Course[Batch]:
    model: nn.Module
    batches: Callable[[int, np.random.Generator], Sequence[Batch]]  # of the epoch with that number
    loss: Callable[[Batch], dict[str, Tensor]]  # its terms, which are summed
    validate: Callable[[], float]
    recipe: Recipe
    seed: int = 0
    halved: bool = True  # whether bfloat16 is precise enough for it
    max_norm: float | None = None  # of the gradient
