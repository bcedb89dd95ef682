"""Runs ffmpeg and ffprobe."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError

Pixels: TypeAlias = NDArray[np.uint8]

CENTRE = "crop='min(iw,ih/sar)':'min(ih,iw*sar)'"
LEAD_SECONDS = 2  # decoding starts this early, to find the frame that is on show at the first time


def random_crop(random: np.random.Generator, least: float) -> str:
    """A crop of at least `least` of the area, between 3:4 and 4:3."""
    area, ratio = random.uniform(least, 1), (4 / 3) ** random.uniform(-1, 1)
    width, height = f"min(iw,sqrt(iw*ih*{area * ratio}/sar))", f"min(ih,sqrt(iw*ih*{area / ratio}*sar))"
    return f"crop='{width}':'{height}':(iw-ow)*{random.random():f}:(ih-oh)*{random.random():f}"


def _input(path: Path) -> list[str]:
    return ["-v", "error", "-protocol_whitelist", "file", "-i", f"file:{path}"]


def _probe(path: Path, entries: str) -> dict[str, Any]:
    asked = ["-select_streams", "V", "-show_entries", entries, "-of", "json"]
    probe = subprocess.run(["ffprobe", *_input(path), *asked], capture_output=True, check=False)
    if probe.returncode:
        raise _unreadable(path, probe.stderr)
    return json.loads(probe.stdout)


def duration(path: Path) -> float:
    """When the picture ends, in seconds from the file's start."""
    facts = _probe(path, "stream=start_time,duration:format=start_time")
    ends = [float(one.get("start_time", 0)) + float(one["duration"]) for one in facts["streams"] if "duration" in one]
    if facts["streams"] and not ends:  # Matroska gives only the whole file's length, if that
        packets = _probe(path, "packet=pts_time,duration_time")["packets"]
        ends = [float(one["pts_time"]) + float(one.get("duration_time", 0)) for one in packets if "pts_time" in one]
    if not ends:
        raise InputError(f"{path} has no picture with times; take it out of the set")
    return round(max(ends) - float(facts["format"].get("start_time", 0)), 3)


def frames(path: Path, times: Sequence[float], rate: float, size: int, crop: str = CENTRE) -> Pixels:
    """Gives the frames on show at `times`, [times, size, size, 3], from one pass that looks `rate` times a second."""
    first, lead = min(times), min(*times, LEAD_SECONDS)
    ticks = np.rint((np.array(times) - first) * rate).astype(int)
    order = np.argsort(ticks)
    filters = f"setpts=PTS-{lead:f}/TB,fps={rate}:round=up:start_time=0,{crop},scale={size}:{size}:flags=bilinear"
    command = ["ffmpeg", "-nostdin", "-ss", f"{first - lead:f}", *_input(path), "-vf", filters]
    command += ["-frames:v", str(ticks.max() + 1), "-pix_fmt", "rgb24", "-f", "rawvideo", "-"]

    pixels = np.empty((len(times), size, size, 3), np.uint8)
    seen, frame = 0, b""
    with tempfile.TemporaryFile() as log, subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log) as process:
        assert process.stdout
        for at in order:
            while seen <= ticks[at] and len(data := process.stdout.read(pixels[at].size)) == pixels[at].size:
                seen, frame = seen + 1, data
            if frame:  # past the end, the last frame seen is repeated
                pixels[at] = np.frombuffer(frame, np.uint8).reshape(size, size, 3)
        failed = process.wait()
        log.seek(0)
        complaint = log.read()
    # ffmpeg ends a truncated file with a complaint, but with status 0.
    if failed or not frame or (complaint and seen <= ticks.max()):
        raise _unreadable(path, complaint or f"it has no picture at {first:g} s".encode())
    return pixels


def _unreadable(path: Path, log: bytes) -> InputError:
    reason = log.decode(errors="replace").strip().rpartition("\n")[2].removeprefix(f"file:{path}: ")
    return InputError(f"cannot decode {path}: {reason}")
