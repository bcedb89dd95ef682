"""Generates videos, trains a tiny model on them from scratch, and has recap caption and score unseen ones."""

from pathlib import Path

from .. import cli
from ..captions import write_pair
from ..config import LEVELS
from ..data import corpus
from ..data.spans import Span
from . import judge


def served(recap: str, folder: Path, vid: str) -> dict[str, list[Span]]:
    """Gives recap's captions of a video, by level."""
    library, video = ["--data", folder / "library"], folder / "data" / "videos" / f"{vid}.mp4"
    judge.ask(recap, *library, "add", "--captioner", (folder / "model").resolve(), video)
    captions = judge.ask(recap, *library, "show", "--level", ",".join(LEVELS), video)
    return {
        level: [Span(vid, each["start"], each["end"], each["text"]) for each in captions if each["level"] == level]
        for level in LEVELS
    }


def main() -> None:
    parser = judge.parser(__doc__)
    parser.add_argument("--videos", type=int, default=2, choices=range(2, judge.UNSEEN + 1), metavar="N")
    args = parser.parse_args()
    data = judge.training_set(args.folder)
    cli.run(["train", str(data), str(args.folder / "model"), "--preset", "tiny", "--cache", str(args.folder / "cache")])

    vids = [span.vid for span in corpus.read(data, "summary", "test")[: args.videos]]
    videos = [served(args.recap, args.folder, vid) for vid in vids]
    for level in LEVELS:
        truth = [span for span in corpus.read(data, level, "test") if span.vid in vids]
        # recap stores a run of equal captions as one, so each true span takes the caption that covers it.
        written = [
            span._replace(text=next(c.text for c in videos[vids.index(span.vid)][level] if span.middle < c.end))
            for span in truth
        ]
        scores = judge.score(args.recap, *write_pair(args.folder / "captions", level, written, truth))
        print(f"{level}: {len(truth)} captions,", ", ".join(f"{name} {value:.1f}" for name, value in scores.items()))
        print(f"  recap: {written[0].text}\n  truth: {truth[0].text}")


if __name__ == "__main__":
    cli.guarded(main)
