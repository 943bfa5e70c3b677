"""``cospeech train`` on a data set in the bucket, as the chart's RayJob runs it."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cospeech.errors import CospeechError, OptionError
from cospeech_services.servers.bucket import Bucket
from cospeech_services.servers.outage import OUTAGES, cause, patiently
from cospeech_services.settings import read_settings

_USAGE = "usage: python -m cospeech_services.training lm|speech DATASET [OPTION...]"
_WAIT_S = 600  # the first install starts the bucket's server beside this


def fetch(bucket: Bucket, name: str, folder: Path) -> Path:
    """A copy of the data set, under its own name, which MLflow records."""
    prefix, dataset = f"datasets/{name}/", folder / name
    # Some clients store a folder as an empty object.
    keys = [key for key in bucket.keys(prefix) if not key.endswith("/")]
    if not keys:
        raise OptionError(
            f"the bucket {bucket.name} has nothing under {prefix}. Copy a data set there."
        )
    for key in keys:
        path = dataset / key.removeprefix(prefix)
        if not path.resolve().is_relative_to(dataset.resolve()):
            raise OptionError(f"the object {key} is no file of a data set. Delete it.")
        bucket.download(key, path)
    return dataset


def train(model: str, name: str, *options: str) -> int:
    """The exit status. Only the driver reads the data set, so the workers need no copy."""
    bucket = Bucket(read_settings())
    with TemporaryDirectory() as folder:
        dataset = patiently(lambda: fetch(bucket, name, Path(folder)), limit_s=_WAIT_S)
        command = Path(sys.executable).with_name("cospeech")
        return subprocess.call([command, "train", model, dataset, *options])


if __name__ == "__main__":
    try:
        sys.exit(train(*sys.argv[1:]) if len(sys.argv) > 2 else _USAGE)
    except CospeechError as error:
        sys.exit(f"error: {error}")
    except OUTAGES as error:
        sys.exit(f"error: the bucket cannot be read ({cause(error)}). Check COSPEECH_S3_*.")
