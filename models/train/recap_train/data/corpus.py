"""A training set's folder."""

from collections.abc import Iterable
from pathlib import Path

from ..config import LevelName
from ..errors import InputError
from ..files import write_json
from . import annotations
from .spans import Span

PSEUDO = "train_pseudo"


def read(folder: Path, level: LevelName, split: str) -> list[Span]:
    """Gives no spans when the folder has no such file."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    path = annotations.find(folder, level, split)
    spans = annotations.read(path, level) if path else []
    if level == "summary" and any(span.sids for span in spans):
        segments = {sid: span for span in read(folder, "segment", split) for sid in span.sids}
        return [_timed(span, segments) for span in spans]
    return spans


def require(folder: Path, level: LevelName, split: str) -> list[Span]:
    spans = read(folder, level, split)
    if not spans:
        raise InputError(f"{folder} has no {annotations.STEMS[level]}_{split}.json or .pkl with a row of text in it")
    return spans


def write(folder: Path, level: LevelName, split: str, spans: Iterable[Span]) -> None:
    write_json(folder / f"{annotations.STEMS[level]}_{split}.json", [annotations.row(level, span) for span in spans])


def _timed(summary: Span, segments: dict[str, Span]) -> Span:
    """A summary that names its segments in place of an end runs from the first of them to the last."""
    if not summary.sids or not all(sid in segments for sid in summary.sids):
        return summary
    parts = [segments[sid] for sid in summary.sids]
    return summary._replace(start=min(part.start for part in parts), end=max(part.end for part in parts))
