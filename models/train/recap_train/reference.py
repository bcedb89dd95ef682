"""Writes tiny seeded models with open gates, and what PyTorch makes of some inputs, for Go's parity test.

    python -m recap_train.reference DIR

DIR holds a model with separate weights, DIR/unified a -U model, and DIR/single one whose segments read only text and
whose summaries read only video. Each has a reference.json, with a list of cases under each level's name:

    frames    clip: base64 of RGB bytes, [frames, size, size, 3]
    features  clip: the encoder's output, [tokens, width]
    rows      segment and summary: CLS rows before any are picked, [clips, width]
    texts     segment and summary: the texts of the level below, before they are joined
    memory    the mappers' output, [queries, width]
    logits    of the first step
    tokens    the greedy ids, without start and end
    text      those ids, decoded and trimmed
"""

import base64
import sys
from pathlib import Path

import torch

from . import vocabulary
from .config import Config, DecoderShape, EncoderShape, Level, LevelName, MapperShape
from .files import write_json
from .inputs import Below
from .model import Model
from .network.captioner import Captioner, Inputs
from .network.encoder import Encoder

TEXTS = [
    "#C C opens the door",
    "#C C picks up a café cup.",
    "C washes 2 plates, then dries them",
    "#O A man's dog runs",
]
CLIP = {"video": "tokens", "max_tokens": 12}
UNIFORM = {"video": "uniform", "rows": 6, "text_tokens": 64, "max_tokens": 14}
MASKED = {"video": "masked", "rows": 8, "text_tokens": 64, "max_tokens": 16}


def build(levels: dict[LevelName, Level], queries: dict[str, tuple[int, int]]) -> Model:
    tokenizer = vocabulary.learn(TEXTS, 320)
    size = tokenizer.get_vocab_size()
    config = Config(
        encoder=EncoderShape(image_size=32, patch_size=16, width=32, layers=2, heads=2),
        mapper=MapperShape(width=96, layers=3, heads=3),
        decoder=DecoderShape(width=64, layers=2, heads=4, positions=64, vocabulary=size, end_token=size - 1),
        levels=levels,
    )
    weights = {name: Captioner(config, *counts) for name, counts in queries.items()}
    model = Model(config, tokenizer, Encoder(config.encoder), weights)
    for captioner in weights.values():
        captioner.text_decoder.set_gates(0.8)
        captioner.text_decoder.transformer.wpe.weight *= 20  # so that one token is not repeated throughout
        captioner.text_decoder.transformer.wte.weight[-1] *= 2  # so that some cases stop by themselves
    # Fresh biases and norms are all 0 or 1, which would hide their being mixed up.
    for weight in model.parts().parameters():
        weight += torch.randn_like(weight) * 0.1
    return model


def outputs(model: Model, level: LevelName, inputs: Inputs) -> dict[str, object]:
    decoder, memory = model.captioner(level).text_decoder, model.captioner(level)(inputs)
    return {
        "memory": memory[0].tolist(),
        "logits": decoder.transformer(torch.tensor([[decoder.end_token]]), memory, {})[0, 0].tolist(),
        "tokens": decoder.generate(memory, model.config.levels[level].max_tokens)[0],
        "text": model.write(level, inputs)[0],
    }


def clip_case(model: Model) -> dict[str, object]:
    shape = model.config.encoder
    frames = torch.randint(256, (1, shape.frames, shape.image_size, shape.image_size, 3), dtype=torch.uint8)
    features = model.encoder(frames)
    given = {"frames": base64.b64encode(frames.numpy().tobytes()).decode(), "features": features[0].tolist()}
    return given | outputs(model, "clip", Inputs(features))


def upper_case(model: Model, level: LevelName, clips: int, texts: list[str]) -> dict[str, object]:
    rows = torch.randn(clips, model.config.encoder.width)
    return {"rows": rows.tolist(), "texts": texts} | outputs(model, level, model.inputs(level, [Below(rows, texts)]))


def write(folder: Path, model: Model) -> None:
    model.save(folder)
    spans = [(1, TEXTS[:1]), (5, TEXTS[1:3]), (13, TEXTS)]
    cases = {
        "clip": [clip_case(model) for _ in range(3)],
        "segment": [upper_case(model, "segment", *span) for span in spans],
        "summary": [upper_case(model, "summary", *span) for span in spans],
    }
    write_json(folder / "reference.json", cases)


@torch.no_grad()
def main(folder: Path) -> None:
    torch.manual_seed(0)
    levels: dict[LevelName, Level] = {
        "clip": Level(weights="clip", **CLIP),
        "segment": Level(weights="segment", **UNIFORM),
        "summary": Level(weights="summary", **MASKED),
    }
    write(folder, build(levels, {"clip": (5, 0), "segment": (3, 4), "summary": (5, 6)}))

    unified = {name: level.model_copy(update={"weights": "unified"}) for name, level in levels.items()}
    write(folder / "unified", build(unified, {"unified": (5, 4)}))

    levels["segment"].video, levels["summary"].text_tokens = "none", 0
    write(folder / "single", build(levels, {"clip": (5, 0), "segment": (0, 4), "summary": (5, 0)}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
