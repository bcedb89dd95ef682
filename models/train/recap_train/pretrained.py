"""Reads pretrained parts under this network's tensor names."""

import argparse
import json
import pickle
from pathlib import Path
from typing import Any

import numpy as np
import torch
from huggingface_hub import snapshot_download
from tokenizers import Tokenizer

from .config import DecoderShape, EncoderShape, MapperShape
from .errors import InputError
from .model import Tensors, read_config, read_tensors, read_tokenizer, under

DISTILBERT_LAYER = {
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate_query.dense",
    "ffn.lin2": "output_query.dense",
    "output_layer_norm": "output_query.LayerNorm",
}
HEAD_WIDTH = 64  # of every TimeSformer that LaViLa released; a checkpoint's tensors do not tell it


def fetch(source: str, *kinds: str) -> tuple[Path, dict[str, Any]]:
    """Gives the folder and the config of a model, on disk or on the Hugging Face hub, whose type is among `kinds`."""
    try:
        wanted = ["*.json", "model*.safetensors"]
        folder = Path(source if Path(source).is_dir() else snapshot_download(source, allow_patterns=wanted))
        config = json.loads((folder / "config.json").read_bytes())
    except Exception as error:  # the hub's client raises those of its HTTP library too
        raise InputError(f"{source} is neither a model's folder nor to be had from the hub: {error}") from error
    if config.get("model_type") not in kinds:
        raise InputError(f"{source} is a model of type {config.get('model_type')}, not {' or '.join(kinds)}")
    return folder, config


def gpt2(source: str) -> tuple[DecoderShape, Tensors, Tokenizer]:
    folder, config = fetch(source, "gpt2")
    names = {"width": "n_embd", "layers": "n_layer", "heads": "n_head", "positions": "n_positions"}
    names |= {"vocabulary": "vocab_size", "end_token": "eos_token_id"}
    tensors = {"transformer." + name.removeprefix("transformer."): t for name, t in read_tensors(folder).items()}
    return DecoderShape(**{ours: config[theirs] for ours, theirs in names.items()}), tensors, read_tokenizer(folder)


def distilbert(source: str) -> tuple[MapperShape, Tensors]:
    folder, config = fetch(source, "distilbert")
    stored = {name.removeprefix("distilbert."): value for name, value in read_tensors(folder).items()}
    names = {"embeddings.LayerNorm": "embeddings.LayerNorm"} | {
        f"transformer.layer.{n}.{theirs}": f"encoder.layer.{n}.{ours}"
        for n in range(config["n_layers"])
        for theirs, ours in DISTILBERT_LAYER.items()
    }
    tensors = {
        f"mapper.bert.{ours}.{name}": value
        for theirs, ours in names.items()
        for name, value in under(f"{theirs}.", stored).items()
    }
    return MapperShape(width=config["dim"], layers=config["n_layers"], heads=config["n_heads"]), tensors


def encoder(source: Path) -> tuple[EncoderShape, Tensors]:
    """Reads the encoder of a model folder, or of LaViLa's checkpoint."""
    if source.is_dir():
        return read_config(source).encoder, under("vision_model.", read_tensors(source))
    try:
        tensors = under("visual.", {name.removeprefix("module."): t for name, t in _checkpoint(source).items()})
        width, _, patch, _ = tensors["patch_embed.proj.weight"].shape
        side = round((tensors["pos_embed"].shape[1] - 1) ** 0.5)
        layers = sum(name.endswith(".timeattn.qkv.weight") for name in tensors)
        frames = tensors["temporal_embed"].shape[1]
    except KeyError as error:
        raise InputError(f"{source} is not a LaViLa TimeSformer checkpoint: it has no {error}") from error
    stack = {"width": width, "layers": layers, "heads": width // HEAD_WIDTH}
    return EncoderShape(image_size=side * patch, patch_size=patch, frames=frames, **stack), tensors


def _checkpoint(path: Path) -> Tensors:
    """Beside tensors, LaViLa saves its arguments and its best score. No other pickled name is accepted."""
    scalar = np.float64(0).__reduce__()[0]
    allowed: list[Any] = [argparse.Namespace, np.dtype, np.dtypes.Float32DType, np.dtypes.Float64DType]
    try:
        with torch.serialization.safe_globals([*allowed, scalar, (scalar, "numpy.core.multiarray.scalar")]):
            return torch.load(path, map_location="cpu", weights_only=True)["state_dict"]
    except (pickle.UnpicklingError, RuntimeError, EOFError, IndexError) as error:
        raise InputError(f"{path} is damaged, or is not a checkpoint of tensors and settings alone") from error
