"""Ego4D-HCap's annotation files, as .json or .pkl."""

import ast
import json
import math
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, BaseModel, Field, TypeAdapter, field_validator

from ..config import LevelName
from ..errors import InputError, checking
from . import pickles
from .spans import Span

STEMS: dict[LevelName, str] = {"clip": "clips", "segment": "segments", "summary": "videos"}
TEXT_KEYS: dict[LevelName, str] = {"segment": "segment_description", "summary": "video_summary"}


def _file_name(name: str) -> str:
    if name in ("", ".", "..") or any(character in name for character in "/\\\0"):
        raise ValueError(f"{name!r} cannot be the name of a file")
    return name


Name = Annotated[str, Field(coerce_numbers_to_str=True), AfterValidator(_file_name)]
Seconds = Annotated[float, Field(allow_inf_nan=False)]
ClipRow = tuple[Name, Seconds, Seconds, str]


class UpperRow(BaseModel):
    vid: Name
    start_sec: Seconds = 0
    end_sec: Seconds = math.inf
    text: str = Field(validation_alias=AliasChoices(*TEXT_KEYS.values()))
    sid: Name | None = None
    sids: list[Name] = Field(default_factory=list)
    captions_pred: list[ClipRow] | None = None
    segment_descriptions_pred: list[str] | None = None

    @field_validator("segment_descriptions_pred", mode="before")
    @classmethod
    def _parse_printed_list(cls, value: object) -> object:
        """Rows of version v1 hold the list as Python prints it."""
        if not isinstance(value, str):
            return value
        try:
            return ast.literal_eval(value)
        except (ValueError, SyntaxError):
            return [value.strip("[]'\" ")]

    def span(self, level: LevelName) -> Span:
        if level == "segment":
            sids = [self.sid] if self.sid else []
            predicted = None if self.captions_pred is None else [row[3] for row in self.captions_pred]
        else:
            sids, predicted = self.sids if math.isinf(self.end_sec) else [], self.segment_descriptions_pred
        return Span(self.vid, self.start_sec, self.end_sec, self.text, sids, predicted)


def find(folder: Path, level: LevelName, split: str) -> Path | None:
    found = [path for suffix in ("json", "pkl") if (path := folder / f"{STEMS[level]}_{split}.{suffix}").exists()]
    if len(found) > 1:
        raise InputError(f"both {found[0]} and {found[1].name} exist; move one away")
    return found[0] if found else None


def read(path: Path, level: LevelName) -> list[Span]:
    """Rows whose text is blank have nothing to teach, and are left out."""
    clip_row = TypeAdapter(ClipRow)
    spans = []
    for number, row in enumerate(_rows(path), 1):
        place = f"{path}, row {number}"
        if level == "clip":
            with checking(f"{place}, should be [vid, start_sec, end_sec, caption]"):
                span = Span(*clip_row.validate_python(row))
        else:
            with checking(place):
                if not isinstance(row, dict) or TEXT_KEYS[level] not in row:
                    raise InputError(f"{place}: should be a dict with vid, start_sec, end_sec and {TEXT_KEYS[level]}")
                span = UpperRow.model_validate(row).span(level)
        if span.end < max(span.start, 0):
            raise InputError(f"{place}: it ends at {span.end:g} s, before it starts")
        if text := span.text.strip():
            spans.append(span._replace(start=max(span.start, 0), text=text))
    return spans


def _rows(path: Path) -> list[object]:
    try:
        rows = pickles.load(path) if path.suffix == ".pkl" else json.loads(path.read_bytes())
    except Exception as error:  # a damaged pickle can raise anything
        raise InputError(f"cannot read {path}: {error or type(error).__name__}") from error
    if not isinstance(rows, list | tuple):
        raise InputError(f"{path} should hold a list of rows, but holds a {type(rows).__name__}")
    return list(rows)


def row(level: LevelName, span: Span) -> object:
    """The row that `read` takes back."""
    if level == "clip":
        return list(span[:4])
    return {"vid": span.vid, "start_sec": span.start, "end_sec": span.end, TEXT_KEYS[level]: span.text}
