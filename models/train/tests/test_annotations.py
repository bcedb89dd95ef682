import json
import math
import os
import pickle
import random

import numpy as np
import pytest
from conftest import write
from recap_train.data import corpus
from recap_train.data.spans import Span
from recap_train.errors import InputError

CLIP = Span("v", 0.5, 2, "#C C pours café")


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickles_with_numpy_numbers(tmp_path, protocol):
    rows = [(np.str_("v"), np.float32(0.5), np.int64(2), CLIP.text)]
    (tmp_path / "clips_train.pkl").write_bytes(pickle.dumps(rows, protocol))
    assert corpus.read(tmp_path, "clip", "train") == [CLIP]


def test_pickled_code_is_not_run(tmp_path):
    class Call:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "clips_train.pkl").write_bytes(pickle.dumps([Call()]))
    with pytest.raises(InputError, match=r"asks to run \w+\.mkdir"):
        corpus.read(tmp_path, "clip", "train")
    assert not (tmp_path / "made").exists()


def test_a_cut_pickle_is_an_input_error(tmp_path):
    whole = pickle.dumps([("v", np.float64(0.5), 2, "text")])
    for length in random.Random(0).sample(range(len(whole)), 30):
        (tmp_path / "clips_train.pkl").write_bytes(whole[:length])
        with pytest.raises(InputError, match="cannot read"):
            corpus.read(tmp_path, "clip", "train")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_as_people_save_it(tmp_path, encoding):
    rows = [["v", "0.5", 2, f" {CLIP.text}\n"], ["v", 2, 3, " "]]
    (tmp_path / "clips_train.json").write_text(json.dumps(rows, ensure_ascii=False, indent=1), encoding, newline="\r\n")
    assert corpus.read(tmp_path, "clip", "train") == [CLIP]


def test_summaries_of_version_one(tmp_path):
    segments = [
        {"vid": "v", "sid": n, "start_sec": n, "end_sec": n + 180, "segment_description": "s"} for n in (10, 190)
    ]
    write(tmp_path / "segments_val.json", segments)
    printed = str(["C cooks, then eats", "C's dog runs"])
    row = {"vid": "v", "version": "v1", "segment_descriptions_pred": printed, "video_summary": "t"}
    write(tmp_path / "videos_val.json", [row | {"sids": [10, 190]}, row])
    assert corpus.read(tmp_path, "summary", "val") == [
        Span("v", 10, 370, "t", ["10", "190"], ["C cooks, then eats", "C's dog runs"]),
        Span("v", 0, math.inf, "t", [], ["C cooks, then eats", "C's dog runs"]),
    ]


@pytest.mark.parametrize(
    ("level", "rows", "message"),
    [
        ("clip", {"v": []}, "a list of rows"),
        ("clip", [], "no clips_train.json"),
        ("clip", [["v", 0, 1, "a"], ["v", 0, 1]], r"row 2, should be \[vid"),
        ("clip", [["v", 2, 1, "a"]], "before it starts"),
        ("clip", [["v", 0, math.nan, "a"]], "finite"),
        ("clip", [["../v", 0, 1, "a"]], "name of a file"),
        ("segment", [{"vid": "v", "video_summary": "a"}], "row 1: should be a dict with"),
        ("segment", [{"vid": "v", "end_sec": "3:00", "segment_description": "a"}], "row 1: end_sec"),
    ],
)
def test_bad_files(tmp_path, level, rows, message):
    write(tmp_path / f"{level}s_train.json", rows)
    with pytest.raises(InputError, match=message):
        corpus.require(tmp_path, level, "train")
