"""Captions whole videos level by level, as recap does, and keeps the results in the cache."""

import hashlib
import json
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from .config import CLIP_SECONDS, SEGMENT_SECONDS, LevelName
from .data.features import cut, read_rows
from .data.footage import Footage
from .data.spans import Span, grid, inside
from .errors import InputError
from .examples import Feed
from .files import digest, replacing, write_json
from .inputs import Below
from .model import Model
from .network.captioner import Inputs
from .world import World

log = logging.getLogger(__name__)
T = TypeVar("T")

DECODED_AT_ONCE = 225
PIXELS_AT_ONCE = 32 * 224 * 224  # sets the batch of clips
SPANS_AT_ONCE = 32


def pieces(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[at : at + size] for at in range(0, len(items), size))


@torch.no_grad()
def caption_clips(model: Model, footage: Footage, clips: Sequence[Span], keep: bool) -> tuple[Tensor, list[str]]:
    """Gives the CLS rows and the captions of one video's clips. With `keep`, their frames stay in the cache."""
    shape, rows, texts = model.config.encoder, [], []
    for piece in pieces(clips, DECODED_AT_ONCE):
        frames = torch.from_numpy(np.load(footage.kept(piece, shape)) if keep else footage.clips(piece, shape))
        for batch in frames.split(max(1, PIXELS_AT_ONCE // shape.image_size**2)):
            tokens = model.encoder(batch.to(model.device))
            rows.append(tokens[:, 0].cpu().clone())
            texts += model.write("clip", Inputs(tokens))
    return torch.cat(rows), texts


def describe(model: Model, feed: Feed, level: LevelName, spans: Sequence[Span]) -> list[str]:
    """Writes segment descriptions or summaries."""
    batches = ([feed.below(level, span) for span in piece] for piece in pieces(spans, SPANS_AT_ONCE))
    return [text for batch in batches for text in model.write(level, model.inputs(level, batch))]


class Predicted:
    """Feeds the upper levels with what a model makes of the videos.

    Results are filed under a hash of the weights that made them, so they are never stale and runs can share them.
    """

    def __init__(self, footage: Footage, keep_frames: bool = False) -> None:
        self.footage, self.keep_frames = footage, keep_frames
        self.width = 0
        self.files: dict[tuple[LevelName, str], Path] = {}

    def prepare(self, model: Model, level: LevelName, vids: Iterable[str], world: World) -> None:
        """Captions videos at the clip level, or at the segment level once their clips are done."""
        if level not in model.config.levels:
            raise InputError(f"the model has no {level} level, whose captions the next level reads")
        self.width, made_by = model.config.encoder.width, _fingerprint(model, level)
        vids = sorted(set(vids))
        for vid in vids:
            source = self.footage.key(vid) if level == "clip" else self.files["clip", vid].name
            self.files[level, vid] = self.footage.cache / level / f"{digest(made_by, source)}.json"
        mine = [vid for vid in world.share(vids) if not self.files[level, vid].exists()]
        for done, vid in enumerate(mine):
            if done % 50 == 0:
                log.info("%s: captioning video %d of %d", level, done + 1, len(mine))
            write_json(self.files[level, vid], self._caption(model, level, vid))
        world.meet()

    def _caption(self, model: Model, level: LevelName, vid: str) -> list[tuple[str, float, float, str]]:
        spans = grid(vid, self.footage.duration(vid), CLIP_SECONDS if level == "clip" else SEGMENT_SECONDS)
        if level == "clip":
            rows, texts = caption_clips(model, self.footage, spans, self.keep_frames)
            with replacing(self._rows_file(vid)) as part:
                np.save(part, rows.numpy())
        else:
            texts = describe(model, self, level, spans)
        return [(vid, span.start, span.end, text) for span, text in zip(spans, texts, strict=True)]

    def _rows_file(self, vid: str) -> Path:
        return self.files["clip", vid].with_suffix(".npy")

    def rows(self, vid: str) -> Tensor:
        return read_rows(self._rows_file(vid), self.width)

    def captions(self, level: LevelName, vid: str) -> list[Span]:
        """Gives none when the level has not been prepared."""
        path = self.files.get((level, vid))
        return [Span(*row) for row in json.loads(path.read_bytes())] if path else []

    def below(self, level: LevelName, span: Span) -> Below:
        captions = self.captions("clip" if level == "segment" else "segment", span.vid)
        # A span too short to hold a caption gets the one that it lies in.
        parts = inside(captions, span) or [part for part in captions if part.start <= span.middle][-1:]
        return Below(cut(self.rows(span.vid), span), [part.text for part in parts])


def _fingerprint(model: Model, level: LevelName) -> str:
    content = hashlib.sha256(model.tokenizer.to_str().encode())
    for part in (model.encoder, model.captioner(level)):
        for weight in part.state_dict().values():
            content.update(weight.cpu().numpy().tobytes())
    return digest(content.hexdigest(), model.config.levels[level].model_dump())
