"""Running a step of ``prepare`` over many clips on Ray, where one clip's failure is its own."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from typing import Any

import ray
from ray.exceptions import OutOfMemoryError, RayError, RayTaskError, WorkerCrashedError

from cospeech.errors import CospeechError, MediaError, ScriptError
from cospeech.memory import release_memory

WORKER_BYTES = 2 * 10**9


class Failure(str):
    """Why a clip cannot be used."""


def in_workers[Name, Result](
    jobs: Mapping[Name, Callable[[], Result]],
) -> Iterator[tuple[Name, Result | Failure]]:
    """Results as they come. An error that no clip caused, such as a missing model, ends them."""
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    # A task that asks for more memory than any node has would wait for ever.
    memory = min(WORKER_BYTES, max(int(node.get("memory", 0)) for node in nodes))
    # The second try is for a worker that was killed for its neighbours' memory.
    task: Any = ray.remote(num_cpus=1, memory=memory, max_retries=1)(_work)
    waiting = iter(jobs.items())
    running: dict[Any, Name] = {}
    try:
        while True:
            # Only a few run ahead, so that results do not pile up in memory.
            room = max(0, int(ray.cluster_resources().get("CPU", 0)) + 1 - len(running))
            running |= {task.remote(job): name for name, job in islice(waiting, room)}
            if not running:
                return
            (done,), _ = ray.wait(list(running))
            yield running.pop(done), _result(done)
    finally:
        for reference in running:
            ray.cancel(reference)


def _work[Result](job: Callable[[], Result]) -> Result:
    import cv2
    import torch

    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    try:
        return job()
    finally:
        release_memory()


def _result(done: Any) -> Any:
    try:
        return ray.get(done)
    except OutOfMemoryError:
        return Failure("the machine ran out of memory on it. Close other programs, or split it.")
    except WorkerCrashedError:
        return Failure("it crashed its worker twice. Check that it plays, or encode it again.")
    except RayTaskError as error:
        cause = error.cause
        if isinstance(cause, MediaError | ScriptError):
            return Failure(cause)
        if isinstance(cause, CospeechError):
            raise cause from None
        return Failure(f"it could not be read ({type(cause).__name__}: {cause}).")
    except RayError as error:
        raise CospeechError(
            f"Ray failed ({type(error).__name__}). Run the command again to go on from here."
        ) from error
