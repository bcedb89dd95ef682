"""Draws stories as videos, and writes them as a training set."""

import subprocess
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..config import CLIP_SECONDS, LEVELS, SEGMENT_SECONDS, LevelName
from ..data import corpus
from ..data.ffmpeg import Pixels
from ..data.spans import Span
from ..files import replacing
from .story import COLOURS, WAYS, Act, Story, invent

SIZE, SPRITE, RATE = 32, 12, 2


def sprite(shape: str) -> NDArray[np.bool_]:
    y, x = np.abs(np.mgrid[:SPRITE, :SPRITE] - (SPRITE - 1) / 2)
    return {"square": np.maximum(x, y) < 5, "ring": abs(np.hypot(x, y) - 4.75) < 1.5, "cross": np.minimum(x, y) < 2}[
        shape
    ]


def draw(act: Act, random: np.random.Generator) -> Pixels:
    """One clip. Each passes near the centre, on a ground of its own shade."""
    frames = np.full((CLIP_SECONDS * RATE, SIZE, SIZE, 3), random.integers(10, 70), np.uint8)
    middle, mask = (SIZE - SPRITE) // 2 + random.integers(-2, 3, 2), sprite(act.shape)
    for n, frame in enumerate(frames):
        x, y = middle + np.array(WAYS[act.way]) * (2 * n - len(frames) + 1)
        frame[y : y + SPRITE, x : x + SPRITE][mask] = COLOURS[act.colour]
    return frames


def encode(frames: Pixels, path: Path) -> None:
    raw = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{SIZE}x{SIZE}", "-r", str(RATE), "-i", "-"]
    h264 = ["-c:v", "libx264", "-preset", "ultrafast", "-qp", "12", "-pix_fmt", "yuv420p", "-threads", "1"]
    with replacing(path) as part:
        subprocess.run(["ffmpeg", "-v", "error", *raw, *h264, f"file:{part}"], input=frames.tobytes(), check=True)


def spans(vid: str, story: Story, level: LevelName) -> list[Span]:
    texts, length = {
        "clip": ([act.text for segment in story.segments for act in segment.clips], CLIP_SECONDS),
        "segment": ([segment.text for segment in story.segments], SEGMENT_SECONDS),
        "summary": ([story.text], SEGMENT_SECONDS * len(story.segments)),
    }[level]
    return [Span(vid, n * length, (n + 1) * length, text) for n, text in enumerate(texts)]


def generate(folder: Path, split: str, count: int, annotated: int) -> None:
    """Every video has its clip captions, and the first `annotated` have the upper levels too."""
    stories = {}
    for n in range(count):
        vid = f"{split}-{n:03}"
        random = np.random.default_rng(list(vid.encode()))
        stories[vid] = story = invent(random)
        if not (path := folder / "videos" / f"{vid}.mp4").exists():
            encode(np.concatenate([draw(act, random) for segment in story.segments for act in segment.clips]), path)
    for level in LEVELS:
        told = list(stories.items())[: count if level == "clip" else annotated]
        corpus.write(folder, level, split, [span for vid, story in told for span in spans(vid, story, level)])
