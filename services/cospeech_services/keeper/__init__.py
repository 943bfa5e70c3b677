"""The keeper: what has to be done for all jobs at once. Jobs only slow down while it is away."""

import time
from collections.abc import Callable
from functools import partial
from threading import Event, Thread

from cospeech_services.keeper import metrics
from cospeech_services.keeper.tidying import tidy
from cospeech_services.keeper.upkeep import Upkeep
from cospeech_services.keeper.watch import Watch
from cospeech_services.logs import log
from cospeech_services.servers import Servers
from cospeech_services.servers.outage import cause, is_outage
from cospeech_services.work.outbox import publish


def keep(servers: Servers, host: str, port: int, stop: Event) -> None:
    watch = Watch(servers)
    upkeep = Upkeep(servers, watch)
    chores: list[tuple[Callable[[], object], float]] = [
        (partial(publish, servers), 0.25),
        (upkeep.run, 1),
        (partial(tidy, servers), 1),
        (watch.look_at_kafka, 3),
        (watch.look_at_servers, 10),
    ]
    for chore, every_s in chores:
        Thread(target=_repeat, args=(chore, every_s), daemon=True).start()
    metrics.serve(servers, watch, host, port)
    stop.wait()


def _repeat(chore: Callable[[], object], every_s: float) -> None:
    """A chore that returns true may have more to do at once."""
    while True:
        try:
            if not chore():
                time.sleep(every_s)
        except Exception as error:
            trace = None if is_outage(error) else error
            log.warning("a chore failed", extra={"cause": cause(error)}, exc_info=trace)
            time.sleep(max(every_s, 2))
