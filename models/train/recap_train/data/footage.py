"""Finds a training set's videos, and takes clips from them."""

import statistics
from collections.abc import Iterable, Sequence
from itertools import groupby
from pathlib import Path

import numpy as np

from ..config import CLIP_SECONDS, EncoderShape
from ..errors import InputError
from ..files import digest, replacing
from . import ffmpeg
from .spans import Span

SIDECARS = {".ass", ".jpg", ".json", ".png", ".srt", ".txt", ".vtt"}
MAX_RATE = 30


class Footage:
    """A video is a file, <vid>.<ext>, or the authors' folder of chunks, <vid>.mp4/<start second>.mp4."""

    def __init__(self, folder: Path, cache: Path) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder; the videos go there, each as <vid>.<extension>")
        self.folder, self.cache = folder, cache
        self.paths: dict[str, Path] = {}
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path.suffix.lower() in SIDECARS:
                continue
            if (other := self.paths.setdefault(path.stem, path)) != path:
                raise InputError(f"both {other} and {path.name} could be the video {path.stem}; move one away")

    def chunks(self, vid: str) -> dict[int, Path]:
        """The video's files, by the second at which each starts."""
        path = self.paths.get(vid)
        if path is None:
            raise InputError(f"{self.folder} has no video named {vid}")
        if not path.exists():
            raise InputError(f"{path} is a link to {path.readlink()}, which is gone")
        if not path.is_dir():
            return {0: path}
        chunks = {int(chunk.stem): chunk for chunk in path.iterdir() if chunk.stem.isdecimal()}
        if 0 not in chunks:
            raise InputError(f"{path} is a folder, but has no first chunk, 0.mp4")
        return chunks

    def key(self, vid: str) -> str:
        """A name for the cache that changes when the video does."""
        files = [path.stat() for _, path in sorted(self.chunks(vid).items())]
        return digest(vid, [(file.st_size, file.st_mtime_ns) for file in files])

    def duration(self, vid: str) -> float:
        path = self.cache / "durations" / self.key(vid)
        if not path.exists():
            start, last = max(self.chunks(vid).items())
            with replacing(path) as part:
                part.write_text(str(start + ffmpeg.duration(last)))
        return float(path.read_text())

    def check(self, spans: Iterable[Span]) -> None:
        """Finds missing and mismatched videos before hours are spent."""
        for vid, start in {span.vid: span.start for span in sorted(spans, key=lambda span: span.start)}.items():
            if start > (seconds := self.duration(vid)) + ffmpeg.LEAD_SECONDS:
                raise InputError(f"a row starts at {start:g} s, but {self.paths[vid]} lasts {seconds:g} s")

    def clips(self, spans: Sequence[Span], shape: EncoderShape, crop: str = ffmpeg.CENTRE) -> ffmpeg.Pixels:
        """Takes the middle of each of equal bins from spans of one video: [spans, frames, size, size, 3]."""
        chunks, duration = self.chunks(spans[0].vid), self.duration(spans[0].vid)
        bins = (np.arange(shape.frames) + 0.5) / shape.frames
        times = np.minimum([span.start + (span.end - span.start) * bins for span in spans], duration).flatten()
        length = min(statistics.median(span.end - span.start for span in spans), CLIP_SECONDS)
        rate = 2 * shape.frames / max(length, 2 * shape.frames / MAX_RATE)
        parts = [
            ffmpeg.frames(chunks[start], [time - start for time in group], rate, shape.image_size, crop)
            for start, group in groupby(times, lambda time: max(start for start in chunks if start <= time))
        ]
        return np.concatenate(parts).reshape(len(spans), shape.frames, *parts[0].shape[1:])

    def kept(self, spans: Sequence[Span], shape: EncoderShape) -> Path:
        """An .npy file of `clips`, which is decoded only once."""
        times = [(float(span.start), float(span.end)) for span in spans]
        path = self.cache / "frames" / f"{digest(self.key(spans[0].vid), times, shape.frames, shape.image_size)}.npy"
        if not path.exists():
            with replacing(path) as part:
                np.save(part, self.clips(spans, shape))
        return path
