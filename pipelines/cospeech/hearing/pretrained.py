"""Loading a Transformers model from a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers.utils import logging

from cospeech.device import device
from cospeech.hub import fetch


def load_pretrained(kind: Any, model: str | Path) -> Any:
    """A model by its name or its folder, ready to run. No code of its own is run."""
    folder = model if isinstance(model, Path) else fetch(model)
    with quietly():
        loaded = kind.from_pretrained(
            folder, local_files_only=True, trust_remote_code=False, weights_only=True
        )
    return loaded.to(device()).requires_grad_(False)


@contextmanager
def quietly() -> Iterator[None]:
    """Without Transformers' progress bars, or its notes on unused weights and settings."""
    showed_bars, verbosity = logging.is_progress_bar_enabled(), logging.get_verbosity()
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if showed_bars:
            logging.enable_progress_bar()
