"""Stretches of video, and how they nest."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

SHORTEST = 0.5  # seconds; a shorter remainder joins the span before it


class Span(NamedTuple):
    vid: str
    start: float
    end: float  # infinite when the span runs to the end of the video
    text: str = ""
    sids: Sequence[str] = ()  # the segments whose feature files make it up
    predicted: Sequence[str] | None = None  # what its annotation file says that a model wrote at the level below

    @property
    def middle(self) -> float:
        return (self.start + self.end) / 2


def grid(vid: str, duration: float, length: float) -> list[Span]:
    """Cuts a video into spans of one length, as recap does. The last ends with the video."""
    starts = [n * length for n in range(max(1, math.floor((duration - SHORTEST) / length) + 1))]
    return [Span(vid, start, end) for start, end in pairwise([*starts, duration])]


def by_video(spans: Iterable[Span]) -> dict[str, list[Span]]:
    """Groups spans, each video's in the order of their middles."""
    groups = defaultdict(list)
    for span in sorted(spans, key=lambda span: (span.vid, span.middle)):
        groups[span.vid].append(span)
    return dict(groups)


def inside(parts: Sequence[Span], whole: Span) -> Sequence[Span]:
    """Picks, from one video's ordered spans, those whose middle is in `whole`."""
    first, last = (bisect_left(parts, time, key=lambda part: part.middle) for time in (whole.start, whole.end))
    return parts[first:last]
