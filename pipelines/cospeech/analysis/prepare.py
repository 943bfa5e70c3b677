"""``cospeech prepare``: a folder of videos or PATS intervals, as a corpus and training examples."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import regex

from cospeech import examples, gesture_lm, plan
from cospeech.analysis.record import Analysis
from cospeech.analysis.run import describe
from cospeech.analysis.sources import Item, Source, find_sources, pictureless
from cospeech.analysis.workshop import Workshop, foreign
from cospeech.corpus import METADATA, CorpusError, Utterance, Video, write_corpus
from cospeech.dataset import SUMMARY, Entry
from cospeech.errors import MediaError
from cospeech.gesture_lm.training import BODY_CORPUS
from cospeech.progress import track
from cospeech.stages.score import score
from cospeech.staging import check_is_file, staged_files

ANALYSES = "analyses"

# Corpora hold bare words, so that "hands," and "hands" are one.
_BARE = regex.compile(r"[\p{L}\p{N}\p{Sc}](?:.*[\p{L}\p{M}\p{N}\p{Sc}%])?")
_MAX_NAME_BYTES = 200


@dataclass
class Prepared:
    """The summary. A clip goes by its path in the folder, and a sample by its name."""

    videos: dict[str, str] = field(default_factory=dict)  # each clip's name in the data set
    words: int = 0  # in the corpus
    lines: int = 0  # that the speech model can train on
    estimated: dict[str, int] = field(default_factory=dict)  # lines with only estimated word times
    gestures_only: dict[str, str] = field(default_factory=dict)  # clips with no such line, and why
    skipped: dict[str, str] = field(default_factory=dict)  # and why
    examples_version: int = field(default_factory=lambda: examples.VERSION)
    samples: dict[str, dict[str, Any]] = field(default_factory=dict)  # each an ``Entry``


def prepare(folder: Path, dataset: Path) -> Prepared:
    """Each clip's results are kept as soon as they are made, so another run goes on from there."""
    sources, done = find_sources(folder, dataset), Prepared()
    inputs = [path for one in sources for path in (one.path, one.script) if path]
    final = [dataset / name for name in ("videos", BODY_CORPUS, ANALYSES, SUMMARY)]
    with staged_files(final, inputs, _check_replaceable) as stage, ExitStack() as stack:
        items = []
        for source, name in track(
            "Reading", zip(sources, _names(sources), strict=True), len(sources)
        ):
            try:
                items.append(Item.of(source, name))
            except MediaError as error:
                done.skipped[source.name] = str(error)
        workshop = Workshop(dataset, stack, done.skipped)
        items = workshop.follow_hands(workshop.time_words(items))
        for item in items:
            if not workshop.gestures(item).person.any():
                done.skipped[item.source.name] = "nobody is in view."
        items = workshop.measure_speech([x for x in items if x.source.name not in done.skipped])
        done.skipped = dict(sorted(done.skipped.items()))
        if not items:
            first, cause = next(iter(done.skipped.items()))
            raise CorpusError(f"no clip in {folder} can be used. The first is {first}: {cause}")
        (stage / ANALYSES).mkdir()
        for item in track("Writing", items, len(items)):
            _add(item, workshop, stage, done)
        workshop.keep_only(items)
        (stage / SUMMARY).write_text(json.dumps(asdict(done), indent=2) + "\n")
    return done


def _add(item: Item, workshop: Workshop, stage: Path, done: Prepared) -> None:
    source, words = item.source, workshop.words(item)
    media = pictureless(source.path, item.sha256, words.duration_s)
    video = plan.Video.of(media, workshop.dataset / ANALYSES)
    gestures = score(workshop.gestures(item), gesture_lm.load())
    analysis = describe(video, item.script_sha256, gestures, words.lines, source.tracker)
    (stage / ANALYSES / f"{item.name}.json").write_text(analysis.model_dump_json() + "\n", "utf-8")
    corpus = _video(item.name, analysis, "label")
    if any(corpus.labels):
        write_corpus(stage, [corpus])
        write_corpus(stage / BODY_CORPUS, [_video(item.name, analysis, "body_label")])
        done.words += len(corpus.labels)
    if count := sum(line.timed_by == "estimate" for line in analysis.lines):
        done.estimated[source.name] = count
    if count := len(workshop.recording(item).lines):
        done.lines += count
    elif not words.has_sound:
        done.gestures_only[source.name] = source.no_sound
    else:
        unmatched = "its words could not be matched to speech in a language that cospeech measures."
        done.gestures_only[source.name] = unmatched if words.lines else "nobody speaks in it."
    done.videos[source.name] = item.name
    entry = Entry(features=item.features, examples=workshop.examples_key(item))
    done.samples[item.name] = entry.model_dump()


def _video(name: str, analysis: Analysis, kind: str) -> Video:
    lines = (
        [(bare[0], getattr(w, kind)) for w in line.words if (bare := _BARE.search(w.text))]
        for line in analysis.lines
    )
    return Video(name, tuple(Utterance(*zip(*pairs, strict=True)) for pairs in lines if pairs))


def _names(clips: Sequence[Source]) -> list[str]:
    """File names in one folder, which differ even where case does not count."""
    stems = ["-".join(Path(clip.name).with_suffix("").parts) for clip in clips]
    stems = [os.fsencode(stem)[:_MAX_NAME_BYTES].decode(errors="ignore") for stem in stems]
    uses = Counter(map(str.casefold, stems))
    return [
        stem
        if stem and uses[stem.casefold()] == 1
        else f"{stem}-{hashlib.sha256(os.fsencode(clip.name)).hexdigest()[:8]}"
        for stem, clip in zip(stems, clips, strict=True)
    ]


def _check_replaceable(path: Path) -> None:
    if path.name == SUMMARY:
        check_is_file(path)
        return
    files = [file for file in path.rglob("[!.]*") if file.is_file()]
    suffix = ".json" if path.name == ANALYSES else ".txt"
    known = all(file.suffix == suffix or file.name == METADATA for file in files)
    if not (path.is_dir() and known and (path.parent / SUMMARY).is_file()):
        raise foreign(path)
