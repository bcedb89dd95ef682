"""Runs ffmpeg and ffprobe."""

import json
import math
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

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


def duration(path: Path) -> float:
    """How long the picture lasts, in seconds."""
    asked = ["-select_streams", "V:0", "-show_entries", "stream=duration:format=duration", "-of", "json"]
    probe = subprocess.run(["ffprobe", *_input(path), *asked], capture_output=True, check=False)
    if probe.returncode:
        raise _unreadable(path, probe.stderr)
    facts = json.loads(probe.stdout)
    if not facts["streams"]:
        raise InputError(f"{path} has no picture; take its rows out of the training set")
    seconds = facts["streams"][0].get("duration") or facts["format"].get("duration")
    if not seconds:
        raise InputError(f"{path} does not say how long it is; copy it with `ffmpeg -i IN -c copy OUT.mkv`")
    return float(seconds)


def frames(path: Path, times: Sequence[float], rate: float, size: int, crop: str = CENTRE) -> Pixels:
    """Gives the frames on show at `times`, [times, size, size, 3], from one pass that looks `rate` times a second."""
    start = min(times) - math.floor(min(*times, LEAD_SECONDS) * rate) / rate
    ticks = np.rint((np.array(times) - start) * rate).astype(int)
    order = np.argsort(ticks)
    filters = f"fps={rate}:round=up:start_time=0,{crop},scale={size}:{size}:flags=bilinear"
    command = ["ffmpeg", "-nostdin", "-ss", f"{max(start, 0):f}", *_input(path), "-map", "0:V:0", "-vf", filters]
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
        raise _unreadable(path, complaint or f"it has no picture at {min(times):g} s".encode())
    return pixels


def _unreadable(path: Path, log: bytes) -> InputError:
    reason = log.decode(errors="replace").strip().rpartition("\n")[2].removeprefix(f"file:{path}: ")
    return InputError(f"cannot decode {path}: {reason}")
