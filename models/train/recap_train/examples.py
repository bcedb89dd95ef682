"""Batches of annotated spans, and the loss on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .config import Config, LevelName
from .data import ffmpeg
from .data.footage import Footage
from .data.spans import Span, by_video
from .inputs import Below, Picked, collate, pick
from .model import Model
from .network.captioner import Inputs
from .vocabulary import encode
from .world import World

FEW_SPANS = 512  # a set this small stays in memory, since reading it would take as long as training on it


class Feed(Protocol):
    def below(self, level: LevelName, span: Span) -> Below: ...


class Batch(NamedTuple):
    targets: Tensor
    inputs: Inputs = Inputs()
    frames: Tensor | None = None  # a clip's input, which the encoder has yet to see


@dataclass
class Examples:
    config: Config
    tokenizer: Tokenizer
    level: LevelName
    spans: Sequence[Span]

    def targets(self, numbers: list[int]) -> Tensor:
        """A text that is too long loses its end token, so that it does not teach stopping in mid-sentence."""
        end, limit = self.config.decoder.end_token, self.config.levels[self.level].max_tokens - 1
        rows = [torch.tensor([*encode(self.tokenizer, self.spans[n].text), end][:limit]) for n in numbers]
        return pad_sequence(rows, batch_first=True, padding_value=-1)


@dataclass
class Upper(Examples):
    feed: Feed
    kept: dict[int, Picked] = field(default_factory=dict)

    def __call__(self, numbers: list[int], _: np.random.Generator) -> Batch:
        return Batch(self.targets(numbers), collate([self.kept.get(n) or self._pick(n) for n in numbers]))

    def _pick(self, number: int) -> Picked:
        below = self.feed.below(self.level, self.spans[number])
        picked = pick(self.tokenizer, self.level, self.config.levels[self.level], below)
        if len(self.spans) <= FEW_SPANS:
            self.kept[number] = picked
        return picked


@dataclass
class CroppedClips(Examples):
    """Decodes a clip anew, with another crop, each time that it is drawn."""

    footage: Footage
    crop: float

    def __call__(self, numbers: list[int], random: np.random.Generator) -> Batch:
        shape = self.config.encoder
        clips = [self.footage.clips([self.spans[n]], shape, ffmpeg.random_crop(random, self.crop)) for n in numbers]
        return Batch(self.targets(numbers), frames=torch.from_numpy(np.concatenate(clips)))


@lru_cache(maxsize=128)  # each holds a file open
def _mapped(path: Path) -> ffmpeg.Pixels:
    return np.load(path, mmap_mode="r")


class KeptClips(Examples):
    """Decodes each video once, into the cache."""

    def __init__(self, model: Model, spans: Sequence[Span], footage: Footage, world: World) -> None:
        videos, shape = list(by_video(spans).values()), model.config.encoder
        super().__init__(model.config, model.tokenizer, "clip", [span for clips in videos for span in clips])
        for clips in world.share(videos):
            footage.kept(clips, shape)
        world.meet()
        self.places: list[tuple[Path, int]] = []
        for clips in videos:
            path = footage.kept(clips, shape)
            self.places += [(path, n) for n in range(len(clips))]

    def __call__(self, numbers: list[int], _: np.random.Generator) -> Batch:
        clips = [_mapped(path)[n] for path, n in map(self.places.__getitem__, numbers)]
        return Batch(self.targets(numbers), frames=torch.from_numpy(np.stack(clips)))
