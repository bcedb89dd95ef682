"""The command line's grammar."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from .config import LEVELS
from .settings import PRESETS

DATA = "a training set: what `recap export` writes, or Ego4D-HCap"
FEATURES = "feed the upper levels from DATA's feature files and predicted captions, not from its videos"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("should be 1 or more")
    return int(text)


def parser() -> ArgumentParser:
    root = ArgumentParser("recap-train", description="Trains Video ReCap models that recap serves.")
    commands = root.add_subparsers(dest="command", required=True)
    for name, summary, groups in [
        ("train", "train a model, or carry on with one that was stopped", [_train, _settings, _device, _cache]),
        ("settings", "print the settings that train would use", [_settings]),
        ("pseudo", "have a language model annotate the spans that have only clip captions", [_pseudo, _device]),
        ("caption", "write the paper's caption and feature files for a folder of videos", [_caption, _device, _cache]),
        ("predict", "caption annotated spans, for `recap eval captions` to score", [_predict, _device, _cache]),
    ]:
        command = commands.add_parser(name, help=summary, description=summary)
        for add in groups:
            add(command)
    return root


def _train(command: ArgumentParser) -> None:
    command.add_argument("data", metavar="DATA", type=Path, help=DATA)
    command.add_argument("out", metavar="OUT", type=Path, help="the model folder to write")
    command.add_argument("--workers", type=positive, default=0, metavar="N", help="processes that prepare batches")


def _settings(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--preset", choices=PRESETS, default="paper", help="small and tiny train from scratch (default: paper)")
    add("--encoder", dest="encoder_from", metavar="FILE|DIR", help="LaViLa's checkpoint, or a model folder")
    add("--mapper", dest="mapper_from", metavar="NAME|DIR", help="a DistilBERT for the alignment modules")
    add("--decoder", dest="decoder_from", metavar="NAME|DIR", help="a GPT-2 for the decoder")
    add("--init", metavar="DIR", help="a model folder to carry on from")
    add("--stages", nargs="+", choices=LEVELS, help="the levels to train (default: all)")
    add("--unified", action="store_true", help="train -U: one set of weights for all levels")
    add("--only", choices=["video", "text"], help="let segments and summaries read just this")
    add("--pseudo", metavar="DIR", help="mix in the pseudo-annotations of this folder")
    add("--features", action="store_true", help=FEATURES)
    add("--seed", type=int)
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="change a setting, such as clip.batch=32")


def _pseudo(command: ArgumentParser) -> None:
    add = command.add_argument
    add("data", metavar="DATA", type=Path, help=DATA)
    add("--out", metavar="DIR", type=Path, help="where the pseudo-annotations go (default: DATA)")
    add("--model", metavar="NAME|DIR", help="a T5 (default: google/flan-t5-small), or the model at --url")
    add("--url", help="an OpenAI-compatible endpoint to ask instead; its key is read from RECAP_TEACHER_KEY")
    add("--epochs", type=float, default=3, help="of fine-tuning T5 on the annotated spans; 0 for none (default: 3)")
    add("--seed", type=int, default=0)


def _caption(command: ArgumentParser) -> None:
    command.add_argument("model", metavar="MODEL", type=Path, help="a model folder")
    command.add_argument("videos", metavar="VIDEOS", type=Path, help="a folder of videos")
    command.add_argument("out", metavar="OUT", type=Path, help="the folder to write to")


def _predict(command: ArgumentParser) -> None:
    add = command.add_argument
    add("model", metavar="MODEL", type=Path, help="a model folder")
    add("data", metavar="DATA", type=Path, help=DATA)
    add("out", metavar="OUT", type=Path, help="the folder to write to")
    add("--split", default="val", help="(default: val)")
    add("--levels", nargs="+", choices=LEVELS, help="(default: all that the model has)")
    add("--clip-stride", type=positive, default=1, metavar="N", help="take every Nth clip; the paper takes 100")
    add("--features", action="store_true", help=FEATURES)


def _device(command: ArgumentParser) -> None:
    command.add_argument("--device", choices=["auto", "cpu", "cuda"], default="auto")


def _cache(command: ArgumentParser) -> None:
    command.add_argument("--cache", metavar="DIR", type=Path, help="for frames and features (default: OUT/cache)")
