"""Writes a model's captions to files."""

import math
from pathlib import Path

import numpy as np

from .config import LEVELS, LevelName
from .data.features import Given
from .data.footage import Footage
from .data.spans import Span, by_video
from .errors import InputError
from .files import replacing, write_json
from .model import Model
from .recursion import Predicted, caption_clips, describe
from .world import World


def write_all(model: Model, footage: Footage, out: Path, world: World) -> None:
    """Writes the paper's caption and feature files for every video, and the summaries likewise."""
    vids, feed = list(footage.paths), Predicted(footage)
    if not vids:
        raise InputError(f"{footage.folder} has no videos")
    for level in LEVELS[: 2 if "segment" in model.config.levels else 1]:
        feed.prepare(model, level, vids, world)
    if world.rank:
        return
    for vid in vids:
        with replacing(out / "features" / "videos" / f"{vid}.npy") as part:
            np.save(part, feed.rows(vid).numpy())
    write_json(out / "all_captions.json", {vid: [span[:4] for span in feed.captions("clip", vid)] for vid in vids})
    if "segment" in model.config.levels:
        write_json(out / "all_segments.json", {vid: [s.text for s in feed.captions("segment", vid)] for vid in vids})
    if "summary" in model.config.levels:
        summaries = describe(model, feed, "summary", [Span(vid, 0, math.inf) for vid in vids])
        write_json(out / "all_summaries.json", dict(zip(vids, summaries, strict=True)))


def predict(
    model: Model, level: LevelName, spans: list[Span], footage: Footage, world: World, keep_frames: bool = False
) -> list[Span]:
    """Gives `spans` with the model's text in place of their own."""
    footage.check(spans)
    if level == "clip":
        videos = by_video(spans).values()
        spans = [span for clips in videos for span in clips]
        texts = [text for clips in videos for text in caption_clips(model, footage, clips, keep_frames)[1]]
    else:
        feed = Predicted(footage, keep_frames)
        for lower in LEVELS[: LEVELS.index(level) if model.config.levels[level].text_tokens else 1]:
            feed.prepare(model, lower, (span.vid for span in spans), world)
        texts = describe(model, feed, level, spans)
    return retold(spans, texts)


def predict_from_files(model: Model, level: LevelName, spans: list[Span], data: Path) -> list[Span]:
    feed = Given(data, model.config)
    feed.check(level, spans)
    return retold(spans, describe(model, feed, level, spans))


def retold(spans: list[Span], texts: list[str]) -> list[Span]:
    return [span._replace(text=text) for span, text in zip(spans, texts, strict=True)]


def write_pair(out: Path, level: LevelName, predictions: list[Span], references: list[Span]) -> tuple[Path, Path]:
    """Writes the two files that `recap eval captions` scores. Rows of one span become its several references."""
    truth: dict[str, list[str]] = {}
    for span in references:
        truth.setdefault(_id(span), []).append(span.text)
    paths = out / f"{level}_predictions.json", out / f"{level}_references.json"
    write_json(paths[0], {_id(span): span.text for span in predictions})
    write_json(paths[1], truth)
    return paths


def _id(span: Span) -> str:
    return f"{span.vid}@{span.start:.3f}-{span.end:.3f}"
