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


def uniform(rows: Tensor, count: int) -> Tensor:
    """Picks row floor(j * N / (count + 1)) for j = 1..count, which repeats rows when there are few."""
    return rows[torch.arange(1, count + 1) * len(rows) // (count + 1)]


def pick_rows(rows: Tensor, reading: Reading) -> Tensor:
    return rows if reading.video == "masked" and len(rows) <= reading.rows else uniform(rows, reading.rows)


def join(level: LevelName, texts: Sequence[str]) -> str:
    if level == "segment":
        return "".join(texts)
    return " ".join(text.strip(".").strip() + "." for text in texts)


def pick_tokens(tokenizer: Tokenizer, level: LevelName, texts: Sequence[str], reading: Reading) -> Tensor:
    """An empty text becomes END, because attention needs one key."""
    ids = encode(tokenizer, join(level, texts))[: reading.text_tokens]
    return torch.tensor(ids or [tokenizer.token_to_id(END)])


def pad(items: list[Tensor]) -> tuple[Tensor, Tensor]:
    """Gives a batch and its mask."""
    lengths = torch.tensor([len(item) for item in items])
    return pad_sequence(items, batch_first=True), torch.arange(int(lengths.max())) < lengths[:, None]


def collate(tokenizer: Tokenizer, level: LevelName, reading: Reading, spans: Sequence[Below]) -> Inputs:
    video = video_mask = text = text_mask = None
    if reading.video != "none":
        video, video_mask = pad([pick_rows(span.rows, reading).float() for span in spans])
    if reading.text_tokens:
        text, text_mask = pad([pick_tokens(tokenizer, level, span.texts, reading) for span in spans])
    return Inputs(video, video_mask, text, text_mask)
