"""What the demo and the study share: their data, and recap as their judge."""

import json
import subprocess
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from ..errors import InputError
from .videos import generate

TRAINING, ANNOTATED, UNSEEN = 160, 100, 32


def parser(description: str | None) -> ArgumentParser:
    arguments = ArgumentParser(description=description)
    arguments.add_argument("folder", type=Path, help="where everything goes; what is already there is not made again")
    arguments.add_argument("--recap", default="recap", help="the program")
    return arguments


def training_set(folder: Path) -> Path:
    generate(folder / "data", "train", TRAINING, ANNOTATED)
    generate(folder / "data", "test", UNSEEN, UNSEEN)
    return folder / "data"


def ask(recap: str, *arguments: object) -> list[dict[str, Any]]:
    """Runs a command of recap's, and gives the objects that it prints."""
    done = subprocess.run([recap, "--json", *map(str, arguments)], stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise InputError(f"{recap} failed with status {done.returncode}")
    return [json.loads(line) for line in done.stdout.splitlines()]


def score(recap: str, predictions: Path, references: Path) -> dict[str, float]:
    """CIDEr and the paper's ROUGE-L, times 100."""
    (report,) = ask(recap, "eval", "captions", "--predictions", predictions, "--references", references)
    return {"CIDEr": 100 * report["cider"], "ROUGE-L": 100 * report["rouge_lsum"]}
