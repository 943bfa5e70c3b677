"""Measuring a candidate and the champion on one evaluation set, and crowning the candidate."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from cospeech import gesture_lm, prosody_model
from cospeech.clips import find_clips
from cospeech.errors import MediaError, ModelError, OptionError
from cospeech.gesture_lm.training import bits_a_gesture, read_videos
from cospeech.registry import LM, SPEECH, names
from cospeech.registry.champion import champion, crown
from cospeech.registry.gate import Verdict, gate
from cospeech.registry.versions import Version


@dataclass(frozen=True)
class Contest:
    candidate: Version
    champion: Version | None  # None is the shipped model
    verdict: Verdict
    videos: int
    skipped: dict[str, str]  # the clips that played no part, with the cause


Measured = tuple[Verdict, int, dict[str, str]]


def promote(name: str, folder: Path, model: str = SPEECH) -> Contest:
    """Makes the version the champion, if the verdict is that it passed."""
    contest = compare(name, folder, model)
    if contest.verdict.passed:
        crown(contest.candidate, contest.champion)
    return contest


def compare(name: str, folder: Path, model: str) -> Contest:
    candidate = names.lookup(name, model)
    holder = champion(candidate.model)
    if holder and holder.number == candidate.number:
        raise OptionError(f"{candidate} is the champion already. Choose another version.")
    measure = _predict if candidate.model == LM else _dub
    measured = measure(names.weights(candidate), names.weights(holder) if holder else None, folder)
    return Contest(candidate, holder, *measured)


def _dub(candidate: Path, holder: Path | None, folder: Path) -> Measured:
    from cospeech.evaluation.run import evaluate

    prosody_model.load(str(candidate))  # weights of the wrong shape are refused before any dub
    with tempfile.TemporaryDirectory(prefix="cospeech-") as scratch:
        output = Path(scratch)
        clips = find_clips(folder, output)
        held = str(holder) if holder else None
        theirs = evaluate(clips, output / "a", model=held, conditions=("on",))
        if "offset_s" not in theirs.conditions["on"].measures:
            raise MediaError(
                f"no clip in {folder} shows a clear stroke, so timing cannot be compared. Add "
                "clips with hands in view."
            )
        clips = [clip for clip in clips if clip.name not in theirs.skipped]
        ours = evaluate(clips, output / "b", model=str(candidate), conditions=("on",))
    for name, cause in ours.skipped.items():
        raise ModelError(f"only the champion can dub {name}, so it stays. The candidate: {cause}")
    values = [
        {name: estimate.value for name, estimate in results.conditions["on"].measures.items()}
        for results in (ours, theirs)
    ]
    return gate(*values), len(clips), theirs.skipped


def _predict(candidate: Path, holder: Path | None, folder: Path) -> Measured:
    """The gesture LM moves too few accents for dubs to tell two apart. Its own loss can."""
    videos = read_videos(folder)
    if not videos:
        raise MediaError(f"{folder} holds no gestures. Give a data set with hands in view.")
    values = [
        {"bits": bits_a_gesture(gesture_lm.read(path).network, videos)}
        for path in (candidate, holder or gesture_lm.SHIPPED)
    ]
    return gate(*values), len(videos), {}
