"""A course as a Ray Train job, which outlives the loss of a worker."""

import tempfile
import uuid
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import ray
from ray import train
from ray.train.collective import broadcast_from_rank_zero
from ray.train.v2.api.data_parallel_trainer import DataParallelTrainer
from torch import Tensor, distributed

from cospeech.device import device
from cospeech.errors import CospeechError, OptionError
from cospeech.memory import TRAINING_KERNELS
from cospeech.training import checkpoint
from cospeech.training.course import Course
from cospeech.training.journal import Listener, following, note
from cospeech.training.local_ray import own_signals, ray_session
from cospeech.training.loop import State, fit

RESTARTS = 3
_JOURNAL = "journal.jsonl"


def run_job(
    make_course: Callable[[], Course[Any]], workers: int, folder: Path, listener: Listener
) -> dict[str, Tensor]:
    """The weights that validated best. Every worker must see the folder, which gets checkpoints."""
    folder = folder.resolve()
    # Ray Train trips over Ray's own deprecations, and Feast has turned their display on.
    hushed = warnings.catch_warnings(action="ignore", category=DeprecationWarning)
    with hushed, ray_session(), following(folder / _JOURNAL, listener), own_signals():
        each = share([node["Resources"] for node in ray.nodes() if node["Alive"]], workers)
        trainer = DataParallelTrainer(
            lambda: _work(make_course(), folder),
            scaling_config=train.ScalingConfig(
                num_workers=workers, use_gpu="GPU" in each, resources_per_worker=each
            ),
            run_config=train.RunConfig(  # type: ignore[call-arg]
                name="checkpoints",
                storage_path=str(folder),
                failure_config=train.FailureConfig(max_failures=RESTARTS),
                checkpoint_config=train.CheckpointConfig(num_to_keep=1),
                worker_runtime_env={"env_vars": TRAINING_KERNELS},
            ),
        )
        try:
            result = trainer.fit()
        except SystemExit:  # Ray Train's answer to Ctrl-C, with the status of a success
            raise KeyboardInterrupt from None
        except train.WorkerGroupError as error:
            failure = next(iter(error.worker_failures.values()), error)
            cause = f"{type(failure).__name__}: {failure}".splitlines()[0]
            raise CospeechError(
                f"the training failed {RESTARTS + 1} times, last with: {cause.rstrip('.')}. If "
                "memory ran out, use fewer --workers or a smaller model."
            ) from error
    assert result.checkpoint
    return checkpoint.best_weights(Path(result.checkpoint.path))


def share(nodes: Sequence[dict[str, float]], workers: int) -> dict[str, float]:
    """What each worker gets: a GPU if there are any, and as many cores as lets all of them fit."""
    gpus = sum(int(node.get("GPU", 0)) for node in nodes)

    def room(cores: int) -> int:
        return sum(
            int(min(node.get("CPU", 0) // cores, node.get("GPU", 0) if gpus else workers))
            for node in nodes
        )

    if room(1) < workers:
        raise OptionError(
            f"each worker needs {'a GPU' if gpus else 'a core'}, and Ray has {room(1)} for "
            f"{workers}. Use fewer --workers."
        )
    most = max(int(node.get("CPU", 0)) for node in nodes)
    cores = max(count for count in range(1, most + 1) if room(count) >= workers)
    return {"CPU": cores, "GPU": 1} if gpus else {"CPU": cores}


def _work(course: Course[Any], folder: Path) -> None:
    rank, size = train.get_context().get_world_rank(), train.get_context().get_world_size()
    if size > 1:
        # They meet in a file. TorchTrainer's meeting place is a port, open on every interface.
        meeting = folder / broadcast_from_rank_zero(uuid.uuid4().hex)
        distributed.init_process_group(
            "nccl" if device().type == "cuda" else "gloo",
            store=distributed.FileStore(str(meeting), size),
            rank=rank,
            world_size=size,
        )
    state = State.begin(course)
    if saved := train.get_checkpoint():
        checkpoint.restore(state, Path(saved.path))

    def keep(state: State) -> None:
        if rank:
            train.report({})
            return
        with tempfile.TemporaryDirectory(dir=folder) as draft:
            checkpoint.save(state, Path(draft))
            note(folder / _JOURNAL, len(state.history), state.history[-1])
            train.report({}, train.Checkpoint.from_directory(draft))

    if not rank:
        note(folder / _JOURNAL, len(state.history), None)
    fit(course, state, keep)
