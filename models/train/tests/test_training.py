import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from conftest import QUICK, train, write
from recap_train import cli, loop, settings
from recap_train.errors import InputError
from recap_train.model import load, read_tensors, under


def weights(folder):
    return (folder / "model.safetensors").read_bytes()


def test_learns_all_three_levels_from_scratch(data, trained, tmp_path):
    cli.run(["caption", str(trained), str(data / "videos"), str(tmp_path), "--cache", str(data.parent / "cache")])

    def written(name):
        return json.loads((tmp_path / name).read_text())

    assert written("all_captions.json")["b"] == [["b", 0, 4, "A lime wall."], ["b", 4, 8, "A yellow wall."]]
    assert written("all_segments.json") == {"a": ["red then blue"], "b": ["lime then yellow"]}
    assert written("all_summaries.json") == {"a": "It ends blue.", "b": "It ends yellow."}
    assert np.load(tmp_path / "features/videos/a.npy").shape == (2, 64)

    cli.run(
        ["predict", str(trained), str(data), str(tmp_path), "--split", "train", "--cache", str(data.parent / "cache")]
    )
    for level in ["clip", "segment", "summary"]:
        assert {id: [text] for id, text in written(f"{level}_predictions.json").items()} == written(
            f"{level}_references.json"
        )


@pytest.mark.parametrize("flags", [[], ["--unified"]])
def test_a_resumed_run_equals_an_unbroken_one(data, tmp_path, monkeypatch, flags):
    flags = [
        *flags,
        "--set",
        "dropout=0.2",
        "--set",
        "*.steps=3",
        "--set",
        "*.checkpoint_steps=2",
        "--set",
        "*.batch=3",
    ]
    whole = train(data, tmp_path / "whole", *flags)

    calls, rate = [], loop.rate

    def interrupting(schedule, progress):
        calls.append(progress)
        if len(calls) % 3 == 0:
            raise KeyboardInterrupt
        return rate(schedule, progress)

    monkeypatch.setattr(loop, "rate", interrupting)
    stops = 0
    while not (tmp_path / "broken/config.json").exists():
        try:
            train(data, tmp_path / "broken", *flags)
        except KeyboardInterrupt:
            stops += 1
            assert stops < 20
    assert stops >= 3
    assert weights(tmp_path / "broken") == weights(whole)


def test_two_processes_train_as_one_does(data, tmp_path, trained):
    """Summaries are of equal length here, so the mean over two halves of a batch is the mean over the whole."""
    flags = [*QUICK, "--init", str(trained), "--stages", "summary", "--set", "summary.start=fresh"]
    one = train(data, tmp_path / "one", *flags)
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    command += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "-m", "recap_train", "train", "--device=cpu"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    package = Path(cli.__file__).parents[1]
    subprocess.run([*command, data, tmp_path / "two", *flags], check=True, cwd=package, env=os.environ | loopback)

    name = "summary.text_decoder.transformer.h.0.mlp.c_fc.weight"
    assert (read_tensors(tmp_path / "two")[name] - read_tensors(one)[name]).abs().mean() < 1e-6


def test_a_stage_starts_from_the_one_before(data, trained, tmp_path):
    still = ["--set", "*.rate=1e-9", "--set", "*.first_rate=0", "--set", "*.last_rate=0"]
    out = train(data, tmp_path, "--init", trained, "--stages", "segment", "--set", "segment.video_queries=2", *still)
    before, after = read_tensors(trained), read_tensors(out)
    clip = under("clip.", before)
    torch.testing.assert_close(after["segment.video_queries"], clip.pop("video_queries")[[1, 2]])
    for name, value in clip.items():
        torch.testing.assert_close(after[f"segment.{name}"], value)
    assert all(torch.equal(after[name], value) for name, value in before.items() if not name.startswith("segment."))


@pytest.mark.parametrize(("only", "absent"), [("video", "text"), ("text", "video")])
def test_one_modality(data, trained, tmp_path, only, absent):
    model = load(train(data, tmp_path, "--init", trained, "--stages", "segment", "summary", "--only", only))
    for level in ["segment", "summary"]:
        assert hasattr(model.captioner(level), f"{only}_mapper")
        assert not hasattr(model.captioner(level), f"{absent}_mapper")


def test_unified_has_one_set_of_weights(data, trained, tmp_path):
    out = train(data, tmp_path, "--init", trained, "--stages", "segment", "summary", "--unified", "--set", "*.draws=8")
    assert {name.split(".")[0] for name in read_tensors(out)} == {"vision_model", "unified"}
    assert [level.weights for level in load(out).config.levels.values()] == ["unified"] * 3


def test_random_crops_in_worker_processes(data, tmp_path):
    flags = ["--stages", "clip", "--set", "crop=0.5", "--set", "clip.batch=1"]
    assert weights(train(data, tmp_path / "a", *flags)) == weights(train(data, tmp_path / "b", *flags, "--workers", 1))


def test_feature_files_need_no_videos(data, trained, tmp_path):
    bare = shutil.copytree(data, tmp_path / "bare", ignore=shutil.ignore_patterns("videos"))
    for name in ["segments/a_0", "segments/b_0", "videos/a", "videos/b"]:
        (bare / "features" / name).parent.mkdir(parents=True, exist_ok=True)
        np.save(bare / "features" / name, np.ones((2, 64), np.float16))
    flags = ["--init", trained, "--stages", "segment", "summary", "--features"]
    assert weights(train(bare, tmp_path / "out", *flags)) != weights(trained)

    np.save(bare / "features/videos/b", np.ones((2, 768)))
    with pytest.raises(InputError, match=r"b.npy is \[2, 768\], but .* \[clips, 64\]"):
        train(bare, tmp_path / "other", *flags)
    (bare / "features/videos/b.npy").unlink()
    with pytest.raises(InputError, match=r"lacks videos/b\.npy"):
        train(bare, tmp_path / "other", *flags)


def test_pseudo_annotations_are_mixed_in(data, trained, tmp_path):
    write(tmp_path / "videos_train_pseudo.json", [{"vid": "a", "video_summary": "Walls."}])
    flags = ["--init", trained, "--stages", "summary"]
    plain, mixed = train(data, tmp_path / "a", *flags), train(data, tmp_path / "b", *flags, "--pseudo", tmp_path)
    assert weights(plain) != weights(mixed)


def test_no_folder_is_overwritten(data, trained):
    with pytest.raises(InputError, match="differs in seed"):
        train(data, trained, "--seed", 1)
    with pytest.raises(InputError, match="not empty"):
        train(data, data)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--preset", "paper"], "pass --encoder"),
        (["--stages", "summary"], "builds on clip"),
        (["--features"], "encoder that made them"),
        (["--pseudo", "."], "no pseudo-annotations"),
        (["--set", "clip.bach=1"], "no setting clip.bach"),
        (["--set", "clip.batch=0"], "clip.batch: Input should be greater than 0"),
        (["--set", "encoder.heads=5"], "not a multiple of 5 heads"),
        (["--set", "segment.text_tokens=2000"], "1024 positions"),
        (["--set", "clip.rate=1e30", "--set", "clip.steps=5"], "diverged"),
    ],
)
def test_refusals(data, tmp_path, flags, message):
    with pytest.raises(InputError, match=message):
        train(data, tmp_path, *flags)


def test_the_papers_schedule():
    paper = settings.build("paper", {})
    assert [loop.rate(paper.clip, at) for at in (0, 0.2, 1)] == pytest.approx([1e-6, 3e-5, 1e-5])
    # Segments take epochs 5 to 15 of a curve whose cosine starts after the first.
    assert loop.rate(paper.segment, 0) == pytest.approx(1e-5 + 1e-5 * (1 + np.cos(np.pi * 4 / 14)))
