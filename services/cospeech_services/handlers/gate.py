"""A promotion, in two pieces, so that one that is cancelled while it measures crowns nobody."""

from pathlib import Path

from cospeech import wire
from cospeech.errors import ModelError, OptionError
from cospeech.registry import names
from cospeech.registry.champion import champion, crown
from cospeech.registry.gate import MARGINS
from cospeech_services.records import Result, Task
from cospeech_services.servers import Servers
from cospeech_services.stages import MEASURE


def load(servers: Servers) -> None:
    """Nothing: promotions are rare, and their judges are large."""


def handle(servers: Servers, task: Task, folder: Path) -> Result:
    if task.piece == MEASURE:
        return Result({"contest": _measure(servers, task, folder)})
    contest, model = task.facts.contest, task.options["model"]
    assert contest
    if not (contest.comparisons and all(one.passed for one in contest.comparisons)):
        return Result()
    if str(champion(model)) != contest.candidate:  # else an earlier attempt got this far
        beaten = names.lookup(contest.champion, model) if contest.champion else None
        crown(names.lookup(contest.candidate, model), beaten)
    return Result({"contest": contest.model_copy(update={"promoted": True})})


def _measure(servers: Servers, task: Task, folder: Path) -> wire.Contest:
    from cospeech.registry.promotion import compare

    clips = folder / "the evaluation set"
    for given in task.inputs.values():
        servers.bucket.download(given.stored.key, clips / given.name)
    try:
        contest = compare(task.options["version"], clips, task.options["model"])
    except ModelError as error:
        raise OptionError(str(error)) from error  # the candidate's fault: no attempt will differ
    measures = {margin: name for name, margin in MARGINS.items()}
    return wire.Contest(
        candidate=str(contest.candidate),
        champion=str(contest.champion) if contest.champion else None,
        promoted=False,
        videos=contest.videos,
        skipped={name: why.replace(f"{clips}/", "") for name, why in contest.skipped.items()},
        comparisons=tuple(
            wire.Comparison(
                measure=measures[check.margin],
                champion=check.champion,
                candidate=check.candidate,
                passed=check.passed,
            )
            for check in contest.verdict.checks
        ),
    )
