"""What a run can be told. The defaults are the paper's; presets and --set change them."""

import json
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from .config import LEVELS, LevelName, Reading, Shapes
from .errors import InputError, checking


class Schedule(BaseModel):
    """AdamW under a linear warm-up and a cosine. `warmup` and `joins` are shares of the whole curve."""

    epochs: PositiveFloat = 10
    steps: PositiveInt | None = None  # for each level, in place of epochs
    batch: PositiveInt = 32  # over all processes
    draws: PositiveInt | None = None  # examples of each level in an epoch, drawn with replacement
    rate: PositiveFloat = 3e-5
    first_rate: NonNegativeFloat = 1e-6
    last_rate: NonNegativeFloat = 1e-5
    warmup: float = Field(0.2, ge=0, lt=1)
    joins: float = Field(0, ge=0, lt=1)  # the paper's later stages join the curve midway
    decay: NonNegativeFloat = 0.01
    checkpoint_steps: PositiveInt = 500


class Stage(Reading, Schedule):
    start: LevelName | Literal["fresh"]  # the level whose weights it starts from
    video_queries: PositiveInt = 256
    text_queries: PositiveInt = 256


class Settings(Shapes):
    seed: NonNegativeInt = 0
    stages: list[LevelName] = Field(default=list(LEVELS), min_length=1)
    unified: bool = False
    init: str | None = None  # a model folder to carry on from
    features: bool = False  # feed the upper levels from the training set's files, not from its videos
    pseudo: str | None = None  # the folder of the pseudo-annotations

    encoder_from: str | None = None
    mapper_from: str | None = None
    decoder_from: str | None = "openai-community/gpt2"
    tune_encoder: bool = False
    tune_mapper: bool = False
    tune_decoder: bool = False
    dropout: float = Field(0.1, ge=0, lt=1)
    crop: float = Field(0.5, gt=0, le=1)  # a random crop's least area; at 1, frames are decoded once and kept

    clip: Stage = Stage(start="clip", video="tokens", epochs=5, batch=128)
    segment: Stage = Stage(
        start="clip", video="uniform", rows=40, text_tokens=512, video_queries=32, warmup=1 / 15, joins=5 / 15
    )
    summary: Stage = Stage(
        start="segment", video="masked", rows=512, text_tokens=512, max_tokens=120, warmup=1 / 25, joins=15 / 25
    )

    def stage(self, level: LevelName) -> Stage:
        return {"clip": self.clip, "segment": self.segment, "summary": self.summary}[level]

    @model_validator(mode="after")
    def _coherent(self) -> "Settings":
        self.stages = [level for level in LEVELS if level in self.stages]
        if self.decoder.width // self.decoder.heads % 8:
            raise ValueError("recap serves only decoders whose width / heads is a multiple of 8")
        if self.init and self.encoder_from:
            raise ValueError("--init brings its own encoder; leave out --encoder")
        if self.clip.video != "tokens" or self.clip.text_tokens:
            raise ValueError("clips read video=tokens and no text")
        for level in LEVELS[1:]:
            stage = self.stage(level)
            if stage.video == "tokens" or (stage.video != "none" and not stage.rows):
                raise ValueError(f"{level} reads video=uniform or masked, with rows above 0, or video=none")
            if stage.video == "none" and not stage.text_tokens:
                raise ValueError(f"{level} reads neither video nor text")
        return self


Changes = dict[str, Any]
"""Values by dotted name, such as "clip.batch". The first part may be * for all three stages."""

_FROM_SCRATCH: Changes = {
    "decoder_from": None,
    **dict.fromkeys(["tune_encoder", "tune_mapper", "tune_decoder"], True),
    **{"crop": 1, "*.joins": 0, "*.warmup": 0.05, "*.checkpoint_steps": 100, "*.batch": 16, "clip.batch": 32},
    **{"segment.text_tokens": 1024, "encoder.patch_size": 16},
}


def _stacks(**shape: int) -> Changes:
    return {f"{stack}.{key}": value for stack in ("encoder", "mapper", "decoder") for key, value in shape.items()}


PRESETS: dict[str, Changes] = {
    "paper": {},
    "small": {
        **_FROM_SCRATCH,
        **_stacks(width=128, layers=2, heads=4),
        **{"encoder.image_size": 64, "decoder.vocabulary": 2048, "*.video_queries": 16, "*.text_queries": 16},
        **{"*.rate": 1e-3, "clip.steps": 2000, "segment.steps": 600, "summary.steps": 300},
    },
    "tiny": {
        **_FROM_SCRATCH,
        **_stacks(width=64, layers=1, heads=4),
        **{"encoder.image_size": 32, "decoder.vocabulary": 400, "*.video_queries": 4, "*.text_queries": 4},
        **{"dropout": 0, "*.rate": 3e-3, "*.max_tokens": 32},
        **{"clip.steps": 600, "segment.steps": 300, "summary.steps": 150},
    },
}

_UNIFIED_PAPER: Changes = {
    **{"segment.video": "masked", "segment.rows": 512, "segment.video_queries": 256, "summary.max_tokens": 100},
    **{"segment.draws": 100_000, "summary.draws": 20_000},
}
_PSEUDO_PAPER: Changes = {"segment.batch": 256, "summary.batch": 64}


def build(preset: str, changes: Changes) -> Settings:
    """Under any preset, a pretrained part is frozen as in the paper unless `changes` say otherwise."""
    tree = Settings().model_dump()
    base = PRESETS[preset]
    if preset == "paper":
        base = (_UNIFIED_PAPER if changes.get("unified") else {}) | (_PSEUDO_PAPER if changes.get("pseudo") else {})
    frozen = {f"tune_{part}": False for part in Shapes.model_fields if changes.get(f"{part}_from")}
    for name, value in [*base.items(), *frozen.items(), *changes.items()]:
        group, _, key = name.rpartition(".")
        for branch in [tree[level] for level in LEVELS] if group == "*" else [tree.get(group) if group else tree]:
            if not isinstance(branch, dict) or key not in branch:
                raise InputError(f"there is no setting {name}; `recap-train settings` lists them")
            branch[key] = value
            if key == "epochs":
                branch["steps"] = None
    with checking("settings"):
        return Settings.model_validate(tree)


def parse(pairs: Iterable[str]) -> Changes:
    """Reads NAME=VALUE, where a value is JSON or else plain text."""
    changes: Changes = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not equals:
            raise InputError(f"--set {pair} should be NAME=VALUE")
        changes.pop(name, None)  # the last one given is applied last
        try:
            changes[name] = json.loads(text)
        except ValueError:
            changes[name] = text
    return changes
