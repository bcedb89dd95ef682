"""The recap-train command."""

import argparse
import logging
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from . import captions, settings
from .arguments import parser
from .config import LEVELS
from .curriculum import Run
from .data import corpus
from .data.footage import Footage
from .errors import InputError
from .model import Model, load
from .pseudo.annotate import Teacher, annotate, lessons
from .pseudo.endpoint import Endpoint
from .world import World, join


def chosen_settings(args: argparse.Namespace) -> settings.Settings:
    flags = {name: value for name, value in vars(args).items() if name in settings.Settings.model_fields and value}
    if args.only:
        flags |= {f"{level}.video": "none" for level in LEVELS[1:] if args.only == "text"}
        flags |= {f"{level}.text_tokens": 0 for level in LEVELS[1:] if args.only == "video"}
    return settings.build(args.preset, flags | settings.parse(args.set))


def train(args: argparse.Namespace, world: World) -> None:
    Run(chosen_settings(args), args.data, args.out, cache(args), world, args.workers).train()


def caption(args: argparse.Namespace, world: World) -> None:
    captions.write_all(loaded(args, world), Footage(args.videos, cache(args)), args.out, world)


def predict(args: argparse.Namespace, world: World) -> None:
    model = loaded(args, world)
    for level in args.levels or model.config.levels:
        if level not in model.config.levels:
            raise InputError(f"{args.model} has no {level} level")
        spans = corpus.require(args.data, level, args.split)[:: args.clip_stride if level == "clip" else 1]
        if args.features and level != "clip":
            written = captions.predict_from_files(model, level, spans, args.data)
        else:
            written = captions.predict(model, level, spans, Footage(args.data / "videos", cache(args)), world)
        if world.rank == 0:
            print(*captions.write_pair(args.out, level, written, spans))


def pseudo(args: argparse.Namespace, world: World) -> None:
    out = args.out or args.data
    course = lessons(args.data, out)
    teacher: Teacher
    if args.url:
        teacher = Endpoint(args.url, args.model, os.environ.get("RECAP_TEACHER_KEY", ""), course.examples)
    else:
        from .pseudo.t5 import T5  # transformers is optional, and slow to import

        teacher = T5(args.model or "google/flan-t5-small", world)
        teacher.tune(course.examples, args.epochs, args.seed, out / "cache")
    if world.rank == 0:
        annotate(course, teacher, out)


def loaded(args: argparse.Namespace, world: World) -> Model:
    model = load(args.model)
    model.parts().to(world.device)
    return model


def cache(args: argparse.Namespace) -> Path:
    return args.cache or args.out / "cache"


def run(argv: Sequence[str] | None = None) -> None:
    args = parser().parse_args(argv)
    if args.command == "settings":
        print(chosen_settings(args).model_dump_json(indent=2))
        return
    with join(args.device) as world:
        log_progress(world.rank == 0)
        {"train": train, "caption": caption, "predict": predict, "pseudo": pseudo}[args.command](args, world)


def log_progress(shown: bool) -> None:
    logging.basicConfig(format="%(message)s")
    logging.getLogger("recap_train").setLevel(logging.INFO if shown else logging.WARNING)


def guarded(command: Callable[[], None]) -> None:
    """Turns what the user can put right into one line and an exit status."""
    try:
        command()
    except (InputError, OSError) as error:
        sys.exit(f"recap-train: {error}")
    except KeyboardInterrupt:
        print("recap-train: stopped; the same command carries on from here", file=sys.stderr)
        sys.exit(130)


def main() -> None:
    guarded(run)
