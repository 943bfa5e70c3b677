"""Where the large networks run."""

from functools import cache

import torch


@cache
def device() -> torch.device:
    """The GPU if there is one, which is then set up to repeat itself and to agree with a CPU."""
    if not torch.cuda.is_available():
        return torch.device("cpu")
    # By default cuDNN rounds to 10 bits, where a CPU keeps 23.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.deterministic = True
    return torch.device("cuda")
