"""Runs the paper's comparisons on generated videos, and prints them as a table of means and deviations."""

import json
import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import torch

from .. import captions, cli, settings
from ..config import LEVELS, LevelName
from ..curriculum import Run
from ..data import corpus
from ..data.footage import Footage
from ..files import write_json
from ..model import load
from ..settings import Changes
from ..world import World
from . import judge

TEACHER_EPOCHS = {"tuned": 1, "untuned": 0}
Scores = dict[str, float]


@dataclass
class Study:
    folder: Path
    recap: str
    seed: int
    world: World

    def train(self, name: str, level: LevelName, init: Path | None, changes: Changes) -> Path:
        """Trains one stage. Conditions share the stages before the one in which they differ."""
        out = self.folder / f"seed-{self.seed}" / f"{name}-{level}"
        chosen = changes | {"seed": self.seed, "stages": [level], "init": init and str(init)}
        Run(settings.build("tiny", chosen), self.folder / "data", out, self.folder / "cache", self.world).train()
        return out

    def score(self, model: Path, level: LevelName) -> Scores:
        """Captions the unseen videos from their pixels up."""
        path, data = model / f"{level}_scores.json", self.folder / "data"
        if not path.exists():
            truth, footage = corpus.read(data, level, "test"), Footage(data / "videos", self.folder / "cache")
            written = captions.predict(load(model), level, truth, footage, self.world, keep_frames=True)
            write_json(path, judge.score(self.recap, *captions.write_pair(model, level, written, truth)))
        return json.loads(path.read_bytes())

    def results(self) -> Iterator[tuple[str, LevelName, Scores]]:
        clip = self.train("full", "clip", None, {})
        yield "full", "clip", self.score(clip, "clip")

        video: Changes = {"segment.text_tokens": 0, "summary.text_tokens": 0}
        fresh: Changes = {"segment.start": "fresh", "summary.start": "fresh"}
        conditions: dict[str, Changes] = {
            "full": {},
            "flat": video | fresh,
            "no-curriculum": fresh,
            "video-only": video,
            "text-only": {"segment.video": "none", "summary.video": "none"},
            "unified": {"unified": True},
            **{f"pseudo-{teacher}": {"pseudo": str(self.folder / teacher)} for teacher in TEACHER_EPOCHS},
        }
        segments = {}
        for name, changes in conditions.items():
            segments[name] = self.train(name, "segment", clip, changes)
            whole = self.train(name, "summary", segments[name], changes)
            for level in LEVELS if name == "unified" else LEVELS[1:]:
                yield name, level, self.score(whole, level)
        skipping = self.train("two-stages", "summary", segments["full"], {"summary.start": "clip"})
        yield "two-stages", "summary", self.score(skipping, "summary")


def annotate(folder: Path) -> None:
    """Each teacher annotates once, for all seeds."""
    for teacher, epochs in TEACHER_EPOCHS.items():
        if not (folder / teacher / f"videos_{corpus.PSEUDO}.json").exists():
            cli.run(["pseudo", str(folder / "data"), "--out", str(folder / teacher), "--epochs", str(epochs)])


def chance(folder: Path, recap: str, level: LevelName) -> Scores:
    """Scores the true texts of the wrong videos: what fluency alone earns."""
    truth = corpus.read(folder / "data", level, "test")
    texts, shift = [span.text for span in truth], len(truth) // judge.UNSEEN
    runs = [captions.retold(truth, texts[n * shift :] + texts[: n * shift]) for n in range(1, 9)]
    scores = [judge.score(recap, *captions.write_pair(folder / "chance", level, run, truth)) for run in runs]
    return {metric: statistics.mean(each[metric] for each in scores) for metric in scores[0]}


def table(results: dict[str, dict[LevelName, list[Scores]]], metric: str) -> str:
    def cell(runs: list[Scores]) -> str:
        values = [run[metric] for run in runs]
        spread = f" ± {statistics.stdev(values):.1f}" if len(values) > 1 else ""
        return f"{statistics.mean(values):.1f}{spread}" if values else ""

    rows = [[name, *(cell(levels[level]) for level in LEVELS)] for name, levels in results.items()]
    return "".join(f"| {' | '.join(row)} |\n" for row in [[metric, *LEVELS], ["---"] * 4, *rows])


def main() -> None:
    parser = judge.parser(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2])
    args = parser.parse_args()
    cli.log_progress(True)
    judge.training_set(args.folder)
    annotate(args.folder)
    results: dict[str, dict[LevelName, list[Scores]]] = defaultdict(lambda: defaultdict(list))
    for seed in args.seeds:
        for name, level, scores in Study(args.folder, args.recap, seed, World(torch.device("cpu"))).results():
            results[name][level].append(scores)
    results["chance"] = {level: [chance(args.folder, args.recap, level)] for level in LEVELS}
    print(table(results, "CIDEr"), table(results, "ROUGE-L"), sep="\n")


if __name__ == "__main__":
    cli.guarded(main)
