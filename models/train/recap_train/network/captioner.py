"""One set of weights: the two mappers and the decoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..config import Shapes
from .decoder import Decoder
from .mapper import Mapper


class Inputs(NamedTuple):
    """A batch. Masks are true where there is something to read."""

    video: Tensor | None = None  # [batch, rows, encoder width]
    video_mask: Tensor | None = None
    text: Tensor | None = None  # [batch, tokens]
    text_mask: Tensor | None = None

    def to(self, device: torch.device) -> "Inputs":
        return Inputs(*(None if part is None else part.to(device) for part in self))


class Captioner(nn.Module):
    def __init__(self, shapes: Shapes, video_queries: int, text_queries: int, dropout: float = 0) -> None:
        """A modality without queries gets no mapper."""
        super().__init__()
        width = shapes.mapper.width
        if video_queries:
            self.video_queries = nn.Parameter(torch.randn(video_queries, width) * width**-0.5)
            self.video_mapper = Mapper(shapes.mapper, shapes.encoder.width, dropout)
        if text_queries:
            self.text_queries = nn.Parameter(torch.randn(text_queries, width) * width**-0.5)
            self.text_mapper = Mapper(shapes.mapper, shapes.decoder.width, dropout)
        self.text_decoder = Decoder(shapes.decoder, width, dropout)

    def forward(self, inputs: Inputs) -> Tensor:
        """Gives the memory that the decoder attends to: video queries, then text queries."""
        parts = []
        if inputs.video is not None:
            parts.append(self.video_mapper(self.video_queries, inputs.video, inputs.video_mask))
        if inputs.text is not None:
            words = self.text_decoder.transformer.embed(inputs.text)
            parts.append(self.text_mapper(self.text_queries, words, inputs.text_mask))
        return torch.cat(parts, 1)
