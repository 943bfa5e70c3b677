"""Running a stage over its pieces in threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

from cospeech.memory import release_memory, share_one_heap

THREADS = 2  # each holds hundreds of megabytes, and a dub must stay under 2 GB


def in_threads[Piece, Result](
    stage: Callable[[Piece], Result],
    pieces: Sequence[Piece],
    threads: int = THREADS,
    set_up: Callable[[], None] | None = None,
) -> Generator[Result]:
    """The results in order, with only a few made ahead. ``set_up`` runs in each thread."""
    share_one_heap()
    pool = ThreadPoolExecutor(threads, initializer=set_up)
    pending: deque[Future[Result]] = deque()
    try:
        for piece in pieces:
            pending.append(pool.submit(stage, piece))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
                release_memory()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def sharing_cores[Piece, Result](
    stage: Callable[[Piece], Result], pieces: Sequence[Piece]
) -> Iterator[Result]:
    """The same for a stage that runs networks, whose threads split PyTorch's cores between them.

    Much of a line's work is steps too small to share, which would leave the other cores idle.
    """
    import torch

    cores = torch.get_num_threads()
    threads = min(THREADS, cores, len(pieces))
    if threads < 2:
        yield from map(stage, pieces)
        return
    try:
        yield from in_threads(
            stage, pieces, threads, lambda: torch.set_num_threads(cores // threads)
        )
    finally:
        torch.set_num_threads(cores)  # it is also the setting that later threads start with


def one_ahead[Item](items: Iterator[Item]) -> Iterator[Item]:
    """The next item is made in a thread while the caller uses the last. None may be None."""
    with ThreadPoolExecutor(1) as pool:
        coming = pool.submit(lambda: next(items, None))
        while (item := coming.result()) is not None:
            coming = pool.submit(lambda: next(items, None))
            yield item


@contextmanager
def meanwhile[Item, Result](
    gather: Callable[[Iterator[Item]], Result], items: Iterator[Item]
) -> Iterator[Future[Result]]:
    """Run ``gather(items)`` beside the block. If the block ends first, it gets no more items."""
    ended = Event()

    def until_ended() -> Iterator[Item]:
        for item in items:
            if ended.is_set():
                raise InterruptedError
            yield item

    pool = ThreadPoolExecutor(1)
    try:
        yield pool.submit(gather, until_ended())
    finally:
        ended.set()
        pool.shutdown(wait=False)
