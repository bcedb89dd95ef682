"""Ego4D-HCap's feature files, with the predicted captions in its annotation files."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ..config import CLIP_SECONDS, Config, LevelName
from ..errors import InputError
from ..inputs import Below
from .spans import Span


def read_rows(path: Path, width: int) -> Tensor:
    try:
        rows = np.load(path, allow_pickle=False).astype(np.float32)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"cannot read the features in {path}: {error}") from error
    if rows.ndim != 2 or rows.shape[1] != width or not len(rows):
        raise InputError(f"{path} is {list(rows.shape)}, but this encoder's features are [clips, {width}]")
    if not np.isfinite(rows).all():
        raise InputError(f"{path} holds numbers that are not finite")
    return torch.from_numpy(rows)


def cut(rows: Tensor, span: Span) -> Tensor:
    """Takes a span from a whole video's rows. As in the authors' code, the row in which it ends is included."""
    first = min(int(span.start // CLIP_SECONDS), len(rows) - 1)
    return rows[first : None if math.isinf(span.end) else int(span.end // CLIP_SECONDS) + 1]


class Given:
    """Feeds the upper levels from the training set's own files, so no video is needed."""

    def __init__(self, folder: Path, config: Config) -> None:
        self.folder, self.config = folder / "features", config

    def check(self, level: LevelName, spans: Iterable[Span]) -> None:
        """Finds what is missing before hours are spent."""
        reading = self.config.levels[level]
        for span in spans:
            row = f"the {level} of {span.vid} at {span.start:g} s"
            if reading.text_tokens and span.predicted is None:
                key = "captions_pred" if level == "segment" else "segment_descriptions_pred"
                raise InputError(f"{row} has no {key}; leave out --features to have them predicted from its video")
            if reading.video != "none" and not self._own(span) and not self._whole(span).exists():
                wanted = f"segments/<sid>.npy for {', '.join(span.sids)}" if span.sids else f"videos/{span.vid}.npy"
                raise InputError(f"{row} has no features: {self.folder} lacks {wanted}")

    def below(self, level: LevelName, span: Span) -> Below:
        width = self.config.encoder.width
        if self.config.levels[level].video == "none":
            rows = torch.empty(0)
        elif own := self._own(span):
            rows = torch.cat([read_rows(path, width) for path in own])
        else:
            rows = cut(read_rows(self._whole(span), width), span)
        return Below(rows, span.predicted or ())

    def _own(self, span: Span) -> list[Path]:
        paths = [self.folder / "segments" / f"{sid}.npy" for sid in span.sids]
        return paths if all(path.exists() for path in paths) else []

    def _whole(self, span: Span) -> Path:
        return self.folder / "videos" / f"{span.vid}.npy"
