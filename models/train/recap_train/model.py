"""A whole model, and the folder that holds it."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from .config import Config, LevelName
from .errors import InputError, checking
from .files import replacing, write_json
from .inputs import Below, collate, pick
from .network.captioner import Captioner, Inputs
from .network.encoder import Encoder

Tensors = dict[str, Tensor]


@dataclass
class Model:
    config: Config
    tokenizer: Tokenizer
    encoder: Encoder
    weights: dict[str, Captioner]

    @property
    def device(self) -> torch.device:
        return self.encoder.cls_token.device

    def parts(self) -> nn.ModuleDict:
        """Every module, under the prefix of its tensors."""
        return nn.ModuleDict({"vision_model": self.encoder, **self.weights})

    def captioner(self, level: LevelName) -> Captioner:
        return self.weights[self.config.levels[level].weights]

    def inputs(self, level: LevelName, spans: Sequence[Below]) -> Inputs:
        return collate([pick(self.tokenizer, level, self.config.levels[level], span) for span in spans])

    @torch.no_grad()
    def write(self, level: LevelName, inputs: Inputs) -> list[str]:
        """Captions a batch."""
        captioner = self.captioner(level).eval()
        tokens = captioner.text_decoder.generate(
            captioner(inputs.to(self.device)), self.config.levels[level].max_tokens
        )
        return [self.tokenizer.decode(ids).strip() for ids in tokens]

    def save(self, folder: Path) -> None:
        """Writes config.json last, so a folder that has one is whole."""
        with replacing(folder / "tokenizer.json") as part:
            self.tokenizer.save(str(part))
        with replacing(folder / "model.safetensors") as part:
            save_file({name: value.contiguous() for name, value in self.parts().state_dict().items()}, part)
            shutil.copymode(folder / "tokenizer.json", part)  # safetensors lets only the owner read
        write_json(folder / "config.json", self.config.model_dump(), indent=2)


def load(folder: Path, dropout: float = 0) -> Model:
    """Reads a folder that `recap-train train` or `recap import` wrote."""
    config, tensors = read_config(folder), read_tensors(folder)
    weights = {}
    for name in dict.fromkeys(level.weights for level in config.levels.values()):
        video, text = (len(tensors.get(f"{name}.{kind}_queries", ())) for kind in ("video", "text"))
        weights[name] = Captioner(config, video, text, dropout)
    model = Model(config, read_tokenizer(folder), Encoder(config.encoder), weights)
    fill(model.parts(), tensors, folder)
    return model


def read_config(folder: Path) -> Config:
    path = folder / "config.json"
    if not path.is_file():
        raise InputError(f"{folder} is not a model folder: it has no config.json")
    with checking(path):
        return Config.model_validate_json(path.read_bytes())


def read_tokenizer(folder: Path) -> Tokenizer:
    try:
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # the library raises nothing narrower
        raise InputError(f"cannot read {folder / 'tokenizer.json'}: {error}") from error


def read_tensors(folder: Path) -> Tensors:
    index = folder / "model.safetensors.index.json"
    try:
        shards = set(json.loads(index.read_bytes())["weight_map"].values()) if index.exists() else {"model.safetensors"}
        return {name: value for shard in shards for name, value in load_file(folder / shard).items()}
    except (OSError, ValueError, KeyError, SafetensorError) as error:
        raise InputError(f"cannot read the weights in {folder}: {error}") from error


def under(prefix: str, tensors: Tensors) -> Tensors:
    return {name.removeprefix(prefix): value for name, value in tensors.items() if name.startswith(prefix)}


def fill(module: nn.Module, tensors: Tensors, source: object) -> None:
    """Sets every weight of `module`. Tensors that it has no use for are passed over."""
    for name, weight in module.state_dict().items():
        if name not in tensors:
            raise InputError(f"{source} has no tensor {name}")
        if tensors[name].shape != weight.shape:
            raise InputError(f"{source}: {name} is {list(tensors[name].shape)}, but should be {list(weight.shape)}")
        weight.copy_(tensors[name])
