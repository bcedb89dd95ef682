"""What happens in a generated video, and how it is told.

A clip shows one coloured shape that moves one way. A segment is six shots of several clips: three of its lead act,
two of a second act and one of a third. A video is three segments, whose leads each differ from its theme in another
respect, so that no segment gives the summary away. Every fact is both in the pixels and in the texts below it, and
none depends on order, so neither input is favoured by design.
"""

from typing import NamedTuple

import numpy as np

from ..config import CLIP_SECONDS, SEGMENT_SECONDS

COLOURS = {"red": (230, 50, 40), "green": (50, 200, 60), "blue": (60, 90, 240), "yellow": (235, 215, 50)}
SHAPES = ("square", "ring", "cross")
WAYS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
CHOICES = (tuple(COLOURS), SHAPES, tuple(WAYS))
CLIPS = SEGMENT_SECONDS // CLIP_SECONDS


class Act(NamedTuple):
    colour: str
    shape: str
    way: str

    @property
    def text(self) -> str:
        return f"A {self.colour} {self.shape} moves {self.way}."


class Segment(NamedTuple):
    clips: list[Act]
    text: str


class Story(NamedTuple):
    segments: list[Segment]
    text: str


def invent(random: np.random.Generator) -> Story:
    theme = _act(random)
    leads = [_vary(random, theme, int(respect)) for respect in random.permutation(len(theme))]
    text = f"The theme is {theme.colour}, with a {theme.shape} that heads {theme.way}."
    return Story([_segment(random, lead) for lead in leads], text)


def _act(random: np.random.Generator, *but: Act) -> Act:
    act = Act(*(str(random.choice(choices)) for choices in CHOICES))
    return _act(random, *but) if act in but else act


def _vary(random: np.random.Generator, act: Act, respect: int) -> Act:
    other = str(random.choice([choice for choice in CHOICES[respect] if choice != act[respect]]))
    return act._replace(**{Act._fields[respect]: other})


def _segment(random: np.random.Generator, lead: Act) -> Segment:
    second = _act(random, lead)
    shots = [lead, lead, lead, second, second, _act(random, lead, second)]
    lengths = CLIPS // len(shots) + random.permutation([0, 0, 0, 1, 1, 1])
    clips = [shots[n] for n in random.permutation(len(shots)) for _ in range(lengths[n])]
    text = f"Mostly a {lead.colour} {lead.shape} moves {lead.way}, and often a {second.colour} {second.shape}."
    return Segment(clips, text)
