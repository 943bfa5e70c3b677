"""Who speaks each sentence: by the script's tags, and where it has none, by ear."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from cospeech.errors import OptionError
from cospeech.hearing.stretches import UNHEARD, Stretch, hear_stretches
from cospeech.media.probe import Media
from cospeech.options import Options
from cospeech.plan import Span
from cospeech.script import Cue, Script
from cospeech.script.handover import Turn, hand_over
from cospeech.script.sentences import opens_turn
from cospeech.script.speakers import identity
from cospeech_models.diarization import Sample, attribute, find_people, pooled


def with_speakers(
    options: Options, media: Media, speech: Sequence[Span], script: Script, sentences: Sequence[Cue]
) -> Sequence[Cue]:
    """A lone speaker with no tag stays None. A line in two voices may come back as two."""
    tags = list(dict.fromkeys(cue.speaker for cue in sentences if cue.speaker))
    if options.speakers and options.speakers < len(tags):
        raise OptionError(
            f"the script names {len(tags)} speakers, but --speakers is {options.speakers}. "
            "Leave it out, or use 1 for one voice."
        )
    if all(cue.speaker for cue in sentences):
        return sentences
    heard = list(hear_stretches(media.path, speech, sentences))
    opens = opens_turn(script, sentences)
    people = _people(sentences, heard, opens, tags, options.speakers)
    if len(people) < 2 and not tags:
        return sentences
    numbers = {tag: number for number, tag in enumerate(tags)}
    rows = [
        (stretch.sample, numbers.get(cue.speaker or ""), is_turn and not at)
        for cue, stretches, is_turn in zip(sentences, heard, opens, strict=True)
        for at, stretch in enumerate(stretches)
    ]
    samples, given, starts_turn = zip(*rows, strict=True)
    speakers = iter(attribute(samples, people, given, starts_turn))
    turns = [[Turn(one.start_s, next(speakers)) for one in stretches] for stretches in heard]
    lines = hand_over(script, sentences, turns, script.word_timed or not options.script)
    found = dict.fromkeys(number for _, number in lines if number >= len(tags))
    if len(found) < 2 and not tags:
        return sentences
    taken = set(map(identity, tags))
    free = (name for n in count(1) if identity(name := f"Speaker {n}") not in taken)
    names = dict(enumerate(tags)) | dict(zip(found, free, strict=False))
    return [replace(cue, speaker=names[number]) for cue, number in lines]


def _people(
    sentences: Sequence[Cue],
    heard: list[list[Stretch]],
    opens: list[bool],
    tags: list[str],
    wanted: int | None,
) -> list[Sample]:
    """Each tag's voice, and then the others."""
    samples: dict[str | None, list[Sample]] = defaultdict(list)
    for cue, stretches in zip(sentences, heard, strict=True):
        samples[cue.speaker or None] += [stretch.sample for stretch in stretches]
    known = [pooled(samples[tag]) for tag in tags]
    others = wanted - len(tags) if wanted else None
    if any(sample.heard_s for sample in samples[None]):
        return known + find_people(samples[None], known, others)
    if others is None and not any(sample.heard_s for sample in known):
        # A tag says that someone else starts, and so does a turn after the only one who has a tag.
        answered = any(turn and not cue.speaker for cue, turn in zip(sentences, opens, strict=True))
        others = int(not sentences[0].speaker or (len(tags) == 1 and answered))
    return known + [UNHEARD] * (others or 0)
