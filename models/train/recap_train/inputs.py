"""Turns what lies below a segment or a summary into the network's input, by the authors' rules."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from .config import LevelName, Reading
from .network.captioner import Inputs
from .vocabulary import END, encode


class Below(NamedTuple):
    """A span's CLS rows, [clips, width], and the texts of the level below."""

    rows: Tensor
    texts: Sequence[str]


class Picked(NamedTuple):
    """What a level reads of that."""

    rows: Tensor | None
    tokens: Tensor | None


def uniform(rows: Tensor, count: int) -> Tensor:
    """Picks row floor(j * N / (count + 1)) for j = 1..count, which repeats rows when there are few."""
    return rows[torch.arange(1, count + 1) * len(rows) // (count + 1)]


def join(level: LevelName, texts: Sequence[str]) -> str:
    if level == "segment":
        return "".join(texts)
    return " ".join(text.strip(".").strip() + "." for text in texts)


def pick(tokenizer: Tokenizer, level: LevelName, reading: Reading, below: Below) -> Picked:
    rows = tokens = None
    if reading.video != "none":
        whole = reading.video == "masked" and len(below.rows) <= reading.rows
        rows = below.rows.clone() if whole else uniform(below.rows, reading.rows)
    if reading.text_tokens:
        ids = encode(tokenizer, join(level, below.texts))[: reading.text_tokens]
        tokens = torch.tensor(ids or [tokenizer.token_to_id(END)])  # attention needs one key
    return Picked(rows, tokens)


def collate(spans: Sequence[Picked]) -> Inputs:
    rows, tokens = ([item for item in items if item is not None] for items in zip(*spans, strict=True))
    return Inputs(*_pad(rows), *_pad(tokens))


def _pad(items: list[Tensor]) -> tuple[Tensor | None, Tensor | None]:
    """Gives a batch and its mask."""
    if not items:
        return None, None
    lengths = torch.tensor([len(item) for item in items])
    return pad_sequence(items, batch_first=True), torch.arange(int(lengths.max())) < lengths[:, None]
