"""The part of some spans that falls between two times."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from cospeech.plan import Span


def within(spans: Sequence[Span], start_s: float, end_s: float) -> list[Span]:
    """The spans are in order, and do not overlap."""
    first = bisect_right(spans, start_s, key=lambda span: span.end_s)
    stop = bisect_left(spans, end_s, key=lambda span: span.start_s) if start_s < end_s else first
    return [
        Span(start_s=max(start_s, span.start_s), end_s=min(end_s, span.end_s))
        for span in spans[first:stop]
    ]
