"""Running a stage over its pieces in threads."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from cospeech.memory import release_memory, share_one_heap

THREADS = 2  # each holds 300 to 550 MB of trackers and frames, and a dub must stay under 2 GB


def in_threads[Piece, Result](
    stage: Callable[[Piece], Result], pieces: Sequence[Piece]
) -> Iterator[Result]:
    """The results in order, with only a few made ahead.

    The first piece starts at once, beside whatever the caller does before asking for results.
    """
    share_one_heap()
    pool = ThreadPoolExecutor(THREADS)
    pending = deque(pool.submit(stage, piece) for piece in pieces[:1])

    def results() -> Iterator[Result]:
        try:
            for piece in pieces[1:]:
                pending.append(pool.submit(stage, piece))
                if len(pending) > 2 * THREADS:
                    yield pending.popleft().result()
                    release_memory()
            while pending:
                yield pending.popleft().result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    return results()
