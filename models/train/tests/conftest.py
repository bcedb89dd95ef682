import json
import subprocess

import pytest
import torch
from recap_train import cli

torch.set_num_threads(1)

COLOURS = ["red", "blue", "lime", "yellow"]
QUICK = ["--preset", "tiny", "--set", "*.steps=2", "--set", "*.batch=4", "--set", "*.max_tokens=10"]


def ffmpeg(*arguments):
    subprocess.run(["ffmpeg", "-v", "error", *map(str, arguments)], check=True)


def write(path, value):
    path.write_text(json.dumps(value))
    return path


def train(data, out, *flags):
    cli.run(["train", str(data), str(out), "--cache", str(data.parent / "cache"), *QUICK, *map(str, flags)])
    return out


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """Two videos of two colours each, laid out as `recap export` does it."""
    folder = tmp_path_factory.mktemp("set") / "data"
    (folder / "videos").mkdir(parents=True)
    clips, segments, summaries = [], [], []
    for vid, colours in {"a": COLOURS[:2], "b": COLOURS[2:]}.items():
        graph = "".join(f"color={c}:48x32:2:4[{c}];" for c in colours) + "".join(f"[{c}]" for c in colours) + "concat"
        ffmpeg("-filter_complex", graph, folder.parent / f"{vid}.mkv")
        (folder / "videos" / f"{vid}.mkv").symlink_to(folder.parent / f"{vid}.mkv")
        rows = [[vid, 4 * n, 4 * n + 4, f"A {colour} wall."] for n, colour in enumerate(colours)]
        span, text = {"vid": vid, "start_sec": 0, "end_sec": 8}, " then ".join(colours)
        clips += rows
        segments.append(span | {"sid": f"{vid}_0", "captions_pred": rows, "segment_description": text})
        summaries.append(span | {"segment_descriptions_pred": [text], "video_summary": f"It ends {colours[1]}."})
    for stem, rows in {"clips": clips, "segments": segments, "videos": summaries}.items():
        write(folder / f"{stem}_train.json", rows)
    return folder


@pytest.fixture(scope="session")
def trained(data):
    steps = ["--set", "*.steps=40", "--set", "clip.steps=60"]
    return train(data, data.parent / "model", *steps)
