"""A script for a video that has none."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from cospeech.hearing import RATE_HZ
from cospeech.hearing.whisper import WINDOW_S, Whisper, Window, window_samples
from cospeech.media.sound import read_sound
from cospeech.plan import Span, Word
from cospeech.script.cues import Cue

_LONGEST_PAUSE_S = 3.0  # inside a window: over longer ones Whisper invents words, or stops
_MOST_UNREAD_S = 1.5  # speech left after a window's last word; more is read again
_LOOP_TOKENS, _LOOP_REPEATS = 24, 4  # a repetition must reach both to count as a loop
_LEAST_WINDOW_S = 4.0
# Whisper's own test for a window without words.
_NO_SPEECH, _UNSURE = 0.6, -1.0
_CUE_PAUSE_S = 0.7
_SENTENCE_ENDS = tuple(".?!…।。？！")


@dataclass(frozen=True)
class Transcript:
    lang: str  # Whisper's code, such as "en"; English when there is no speech
    cues: tuple[Cue, ...]


def transcribe(
    path: Path, speech: Sequence[Span], model: str = "whisper-base", lang: str | None = None
) -> Transcript:
    """The words said during ``speech``: a cue a sentence, with the time of each word."""
    if not speech:
        return Transcript("en", ())
    whisper = Whisper(model)
    # The first window may hold only a jingle or a greeting.
    longest = max(speech, key=lambda span: span.duration_s)
    lang = lang or whisper.language(whisper.encode(_next_window(path, speech, longest.start_s)[0]))
    cues: list[Cue] = []
    done_s, most_s = 0.0, float(WINDOW_S)
    while done_s < speech[-1].end_s:
        sound, spans = _next_window(path, speech, done_s, most_s)
        window = whisper.encode(sound)
        tokens, looped = _reading(whisper, window, lang)
        # A loop hides whatever was said after it, and seldom survives a shorter window.
        if looped and window.duration_s > _LEAST_WINDOW_S:
            most_s = window.duration_s / 2
            continue
        words = list(_words(whisper, window, lang, tokens, spans))
        cues += _cues(words)
        done_s, most_s = spans[-1].end_s, min(WINDOW_S, 2 * most_s)
        # Whisper can stop before the speech does.
        if words and _speech_s(spans, words[-1].end_s, done_s) > _MOST_UNREAD_S:
            done_s = max(words[-1].end_s, spans[0].start_s + 1)
    return Transcript(lang, tuple(cues))


def _next_window(
    path: Path, speech: Sequence[Span], done_s: float, most_s: float = WINDOW_S
) -> tuple[np.ndarray, list[Span]]:
    """The next speech after ``done_s``, with all else silenced, and the spans that it holds."""
    first = last = bisect_right(speech, done_s, key=lambda span: span.end_s)
    start_s = max(done_s, speech[first].start_s)
    while (
        last + 1 < len(speech)
        and speech[last + 1].start_s - speech[last].end_s <= _LONGEST_PAUSE_S
        and speech[last + 1].start_s < start_s + WINDOW_S
    ):
        last += 1
    end_s = min(speech[last].end_s, start_s + WINDOW_S + 1)
    heard = read_sound(path, RATE_HZ, start_s, end_s)
    sound = np.zeros(max(1, len(heard)), np.float32)
    for span in speech[first : last + 1]:
        begin, end = (
            min(len(heard), max(0, round((time_s - start_s) * RATE_HZ)))
            for time_s in (span.start_s, span.end_s)
        )
        sound[begin:end] = heard[begin:end]
    if (samples := window_samples(sound, most_s)) < len(sound):
        end_s = start_s + samples / RATE_HZ
    return sound[:samples], [
        Span(start_s=max(span.start_s, start_s), end_s=min(span.end_s, end_s))
        for span in speech[first : last + 1]
        if span.start_s < end_s
    ]


def _words(
    whisper: Whisper, window: Window, lang: str, tokens: Sequence[int], spans: Sequence[Span]
) -> Iterator[Word]:
    if not tokens:
        return
    times_s = spans[0].start_s + whisper.times_s(window, lang, tokens)
    pieces = [whisper.text([token]) for token in tokens]
    firsts = [index for index, piece in enumerate(pieces) if not index or piece[:1].isspace()]
    for first, stop in pairwise([*firsts, len(tokens)]):
        text = "".join(whisper.text(tokens[first:stop]).replace("\ufffd", "").split())
        # Punctuation is aligned to the pause that follows the word.
        while stop - 1 > first and pieces[stop - 1] in (",", *_SENTENCE_ENDS):
            stop -= 1
        start_s, end_s = times_s[first], times_s[stop]
        span = max(spans, key=lambda span: min(span.end_s, end_s) - max(span.start_s, start_s))
        start_s, end_s = np.clip([start_s, end_s], span.start_s, span.end_s).round(3)
        if text:
            yield Word(text=text, start_s=start_s, end_s=end_s)


def _reading(whisper: Whisper, window: Window, lang: str) -> tuple[list[int], bool]:
    """The window's tokens, and whether they were stopped in a loop."""
    tokens: list[int] = []
    total = 0.0
    for token, log_probability in whisper.tokens(window, lang):
        tokens.append(token)
        total += log_probability
        if repeated := looped_tokens(tokens):
            return tokens[:-repeated], True
    if total < _UNSURE * len(tokens) and whisper.no_speech_probability(window) > _NO_SPEECH:
        return [], False
    return tokens, False


def looped_tokens(tokens: Sequence[int]) -> int:
    """How many of the last tokens only repeat a phrase again and again; 0 if they do not."""
    for period in range(1, len(tokens) // _LOOP_REPEATS + 1):
        length = max(_LOOP_TOKENS, period * _LOOP_REPEATS)
        if length <= len(tokens) and tokens[-length:-period] == tokens[period - length :]:
            return length - period
    return 0


def _speech_s(spans: Sequence[Span], start_s: float, end_s: float) -> float:
    return sum(max(0, min(span.end_s, end_s) - max(span.start_s, start_s)) for span in spans)


def _cues(words: Sequence[Word]) -> Iterator[Cue]:
    first = 0
    for stop, word in enumerate(words, 1):
        if (
            stop == len(words)
            or word.text.endswith(_SENTENCE_ENDS)
            or words[stop].start_s - word.end_s > _CUE_PAUSE_S
        ):
            texts, starts_s = zip(*((w.text, w.start_s) for w in words[first:stop]), strict=True)
            yield Cue(" ".join(texts), starts_s[0], word.end_s, word_starts_s=starts_s)
            first = stop
