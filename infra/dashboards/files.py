"""The dashboards as the chart holds them: `python -m dashboards.files` writes them."""

import json
from pathlib import Path

from dashboards import pages

FOLDER = Path(__file__).resolve().parents[2] / "helm/cospeech/files/dashboards"


def texts() -> dict[str, str]:
    """By file name."""
    made = (pages.jobs, pages.stages, pages.quality, pages.experts, pages.gpus)
    return {f"{page.__name__}.json": f"{json.dumps(page(), indent=2)}\n" for page in made}


if __name__ == "__main__":
    for name, text in texts().items():
        (FOLDER / name).write_text(text)
