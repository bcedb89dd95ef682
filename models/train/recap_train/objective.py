"""The loss."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .config import LevelName
from .examples import Batch
from .model import Model
from .network.captioner import Inputs

TEMPERATURE = 0.1


class Contrast(nn.Module):
    """Matches each clip's CLS row with its own caption among the batch's, read as bags of words.

    The upper levels see only CLS rows, which the caption's loss does nothing to shape. LaViLa's encoder was trained
    by contrast beforehand; one that learns here needs the same. These weights are dropped after the stage.
    """

    def __init__(self, vocabulary: int, width: int) -> None:
        super().__init__()
        self.words = nn.Parameter(torch.randn(vocabulary, width) * 0.02)

    def forward(self, rows: Tensor, targets: Tensor) -> Tensor:
        bags = (functional.embedding(targets.clamp(min=0), self.words) * (targets >= 0)[..., None]).sum(1)
        scores = functional.normalize(rows) @ functional.normalize(bags).T / TEMPERATURE
        own = torch.arange(len(rows), device=rows.device)
        return (functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own)) / 2


class Objective(nn.Module):
    def __init__(self, model: Model, level: LevelName) -> None:
        super().__init__()
        self.encoder, self.captioner = model.encoder, model.captioner(level)
        learns = model.encoder.cls_token.requires_grad
        self.contrast = Contrast(model.config.decoder.vocabulary, model.config.encoder.width) if learns else None

    def forward(self, batch: Batch) -> Tensor:
        device = self.encoder.cls_token.device
        targets = batch.targets.to(device)
        if batch.frames is None:
            return self._captioning(batch.inputs.to(device), targets)
        tokens = self.encoder(batch.frames.to(device))
        loss = self._captioning(Inputs(tokens), targets)
        return loss if self.contrast is None else loss + self.contrast(tokens[:, 0], targets)

    def _captioning(self, inputs: Inputs, targets: Tensor) -> Tensor:
        return self.captioner.text_decoder.loss(self.captioner(inputs), targets)
