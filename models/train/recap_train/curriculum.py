"""A training run: clips, then segments, then summaries, each fed with what the stages before it predict."""

import json
import logging
import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from .assemble import add_level, first_model, trained_together
from .config import LEVELS, LevelName
from .data import corpus
from .data.features import Given
from .data.footage import Footage
from .data.spans import Span
from .errors import InputError
from .examples import CroppedClips, Feed, KeptClips, Upper
from .files import digest, write_json
from .loop import Batches, Source, fit
from .model import Model, load
from .objective import Objective
from .recursion import Predicted
from .settings import Settings
from .world import World

log = logging.getLogger(__name__)


@dataclass
class Run:
    """`out` ends as a model folder. Until then, out/work holds the stages that are done and a checkpoint."""

    settings: Settings
    data: Path
    out: Path
    cache: Path
    world: World
    workers: int = 0

    def train(self) -> None:
        """Starts the run, or carries it on from where it stopped."""
        work, record = self.out / "work", self._record()
        if (self.out / "config.json").exists():
            log.info("%s is already trained", self.out)
            return
        model = self._start()
        with self.world.leading() as leader:
            if leader:
                write_json(self.out / "training.json", record, indent=2)
        for level in self.settings.stages:
            if not (work / level / "config.json").exists():
                self._train_stage(model, level, work / level / "checkpoint.pt")
                with self.world.leading() as leader:
                    if leader:
                        model.save(work / level)
            model = load(work / level, self.settings.dropout)
        with self.world.leading() as leader:
            if leader:
                model.save(self.out)
                shutil.rmtree(work)

    @cached_property
    def spans(self) -> dict[LevelName, list[Span]]:
        used = {level for stage in self.settings.stages for level in trained_together(self.settings, stage)}
        pseudo = {
            level: corpus.read(Path(self.settings.pseudo), level, corpus.PSEUDO)
            for level in LEVELS[1:]
            if self.settings.pseudo
        }
        if pseudo and not any(pseudo.values()):
            raise InputError(f"{self.settings.pseudo} has no pseudo-annotations; `recap-train pseudo` writes them")
        return {
            level: corpus.read(self.data, level, "train") + pseudo[level]
            if pseudo.get(level)
            else corpus.require(self.data, level, "train")
            for level in LEVELS
            if level in used
        }

    @cached_property
    def footage(self) -> Footage:
        return Footage(self.data / "videos", self.cache)

    def _record(self) -> dict[str, object]:
        """Gives what defines the run, having checked that `out` holds nothing else."""
        record = self.settings.model_dump() | {"annotations": digest(self.spans)}
        path = self.out / "training.json"
        if path.exists():
            before = json.loads(path.read_bytes())
            changed = [name for name, value in record.items() if before.get(name) != value]
            if changed and any((self.out / name).exists() for name in ("work", "config.json")):
                raise InputError(f"{self.out} holds a run that differs in {', '.join(changed)}; choose another folder")
        elif self.out.exists() and set(self.out.iterdir()) - {self.cache}:
            raise InputError(f"{self.out} is not empty; choose another folder")
        return record

    def _start(self) -> Model:
        """Gives the first model, having refused now what would otherwise fail in a later stage."""
        settings = self.settings
        if settings.features and not (settings.init or settings.encoder_from):
            raise InputError("feature files belong to the encoder that made them; pass it by --init or --encoder")
        if settings.features and settings.tune_encoder and "clip" in settings.stages:
            raise InputError("feature files do not fit an encoder that trains; --set tune_encoder=false")
        torch.manual_seed(settings.seed)
        model = first_model(settings, (span.text for each in LEVELS for span in corpus.read(self.data, each, "train")))
        known = set(model.config.levels)
        for level in settings.stages:
            self._check_stage(model, level, known)
            known.add(level)
        for level, spans in self.spans.items():
            if level == "clip" or not settings.features:
                self.footage.check(spans)
        return model

    def _check_stage(self, model: Model, level: LevelName, known: set[LevelName]) -> None:
        stage, positions = self.settings.stage(level), model.config.decoder.positions
        if max(stage.text_tokens, stage.max_tokens) > positions:
            raise InputError(f"{level}.text_tokens and max_tokens cannot exceed the decoder's {positions} positions")
        needed = {stage.start} - {"fresh", level} | set(() if self.settings.features else self._read_by(level))
        if missing := needed - known:
            raise InputError(f"the {level} stage builds on {min(missing)}; add that to --stages, or pass --init")

    def _read_by(self, level: LevelName) -> tuple[LevelName, ...]:
        """The levels whose predictions feed a stage. Clips also bring the CLS rows."""
        return LEVELS[: 1 if level == "summary" and not self.settings.summary.text_tokens else LEVELS.index(level)]

    def _train_stage(self, model: Model, level: LevelName, checkpoint: Path) -> None:
        levels = trained_together(self.settings, level)
        model.parts().to(self.world.device)
        feed = self._feed(model, level, {span.vid for each in levels if each != "clip" for span in self.spans[each]})
        seed = self.settings.seed * len(LEVELS) + LEVELS.index(level)
        torch.manual_seed(seed)
        add_level(model, self.settings, level)
        sources = [(self._source(model, each, feed), len(self.spans[each])) for each in levels]
        batches = Batches(sources, self.settings.stage(level), seed, self.world)
        fit(level, Objective(model, level), batches, checkpoint, self.workers)

    def _feed(self, model: Model, level: LevelName, vids: set[str]) -> Feed:
        if self.settings.features:
            return Given(self.data, model.config)
        feed = Predicted(self.footage, keep_frames=self.settings.crop == 1)
        for lower in self._read_by(level):
            feed.prepare(model, lower, vids, self.world)
        return feed

    def _source(self, model: Model, level: LevelName, feed: Feed) -> Source:
        spans = self.spans[level]
        if level != "clip":
            if isinstance(feed, Given):
                feed.check(level, spans)
            return Upper(model.config, model.tokenizer, level, spans, feed)
        if self.settings.crop == 1:
            return KeptClips(model, spans, self.footage, self.world)
        return CroppedClips(model.config, model.tokenizer, level, spans, self.footage, self.settings.crop)
