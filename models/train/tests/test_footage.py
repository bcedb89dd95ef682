import numpy as np
import pytest
from conftest import ffmpeg
from recap_train.config import EncoderShape
from recap_train.data.footage import Footage
from recap_train.data.spans import Span
from recap_train.errors import InputError

SHAPE = EncoderShape(image_size=16)


def counter(path, first=0):
    """Eight seconds at 10 frames a second, each as bright as its number, between white margins."""
    source = f"color=s=16x16:r=10:d=8,format=gray,geq=lum=N+{first},format=rgb24,pad=48:16:16:0:white"
    ffmpeg("-f", "lavfi", "-i", source, "-c:v", "png", f"file:{path}")


def numbers(footage, *spans):
    pixels = footage.clips([Span("-a: b", *span) for span in spans], SHAPE)
    assert np.ptp(pixels, axis=(2, 3, 4)).max() == 0, "the margins are cropped"
    return pixels[:, :, 0, 0, 0].tolist()


def test_frames_are_the_middles_of_four_bins(tmp_path):
    counter(tmp_path / "-a: b.mov")
    footage = Footage(tmp_path, tmp_path / ".cache")
    assert numbers(footage, (0, 4), (4, 8)) == [[5, 15, 25, 35], [45, 55, 65, 75]]
    assert numbers(footage, (5.02, 6.62)) == [[52, 56, 60, 64]]
    assert numbers(footage, (7, 11)) == [[75, 75, 75, 75]]
    with pytest.raises(InputError, match=r"starts at 60 s, but .* lasts 8 s"):
        footage.check([Span("-a: b", 60, 64)])


def test_a_clip_across_the_authors_chunks(tmp_path):
    (folder := tmp_path / "-a: b.mp4").mkdir()
    counter(folder / "0.mov")
    counter(folder / "8.mov", first=80)
    assert numbers(Footage(tmp_path, tmp_path / ".cache"), (6, 10)) == [[65, 75, 85, 95]]


def test_bad_videos(tmp_path):
    (tmp_path / "text.mp4").write_text("not a video")
    (tmp_path / "gone.mp4").symlink_to("elsewhere.mp4")
    footage = Footage(tmp_path, tmp_path / ".cache")
    for vid, message in {
        "text": "cannot decode",
        "gone": "elsewhere.mp4, which is gone",
        "x": "no video named x",
    }.items():
        with pytest.raises(InputError, match=message):
            footage.check([Span(vid, 0, 4)])


def test_a_truncated_video_is_not_padded(tmp_path):
    counter(path := tmp_path / "cut.mkv")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="cannot decode"):
        Footage(tmp_path, tmp_path / ".cache").clips([Span("cut", 0, 4), Span("cut", 4, 8)], SHAPE)
