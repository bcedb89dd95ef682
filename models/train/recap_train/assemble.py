"""Puts together the model that a run starts from, and the weights that each stage starts from."""

from collections.abc import Iterable
from pathlib import Path

from torch import nn

from . import pretrained, vocabulary
from .config import LEVELS, Config, Level, LevelName, Reading
from .errors import InputError
from .inputs import uniform
from .model import Model, Tensors, fill, load
from .network.captioner import Captioner
from .network.encoder import Encoder
from .settings import Settings

CROSS_ATTENTION = ("crossattention", "cross_attn", ".alpha_")


def first_model(settings: Settings, texts: Iterable[str]) -> Model:
    """Gives the model of `settings.init`, or one with no levels yet. Without GPT-2, `texts` teach the vocabulary."""
    if settings.init:
        return load(Path(settings.init), settings.dropout)
    if not settings.encoder_from and not settings.tune_encoder:
        raise InputError("the encoder would stay random: pass --encoder, or train from scratch with --preset small")
    if not settings.decoder_from and not settings.tune_decoder:
        raise InputError("the decoder would stay random: pass --decoder, or --set tune_decoder=true")

    config = Config(encoder=settings.encoder, mapper=settings.mapper, decoder=settings.decoder, levels={})
    if settings.mapper_from:
        config.mapper = pretrained.distilbert(settings.mapper_from)[0]
        config.mapper.cross_every = settings.mapper.cross_every
    if settings.decoder_from:
        config.decoder, _, tokenizer = pretrained.gpt2(settings.decoder_from)
        config.decoder.cross_every = settings.decoder.cross_every
    else:
        tokenizer = vocabulary.learn(texts, settings.decoder.vocabulary)
        learnt = {"vocabulary": tokenizer.get_vocab_size(), "end_token": tokenizer.token_to_id(vocabulary.END)}
        config.decoder = settings.decoder.model_copy(update=learnt)
    if not settings.encoder_from:
        return Model(config, tokenizer, Encoder(config.encoder), {})
    config.encoder, tensors = pretrained.encoder(Path(settings.encoder_from))
    encoder = Encoder(config.encoder)
    fill(encoder, tensors, settings.encoder_from)
    return Model(config, tokenizer, encoder, {})


def trained_together(settings: Settings, level: LevelName) -> tuple[LevelName, ...]:
    return LEVELS[: LEVELS.index(level) + 1] if settings.unified else (level,)


def add_level(model: Model, settings: Settings, level: LevelName) -> None:
    """Gives `level`, and under -U those below it, new weights, and marks the ones that train."""
    stage, name = settings.stage(level), "unified" if settings.unified else level
    levels = {
        each: Level(weights=name, **settings.stage(each).model_dump(include=set(Reading.model_fields)))
        for each in trained_together(settings, level)
    }
    video = any(reading.video != "none" for reading in levels.values())
    text = any(reading.text_tokens for reading in levels.values())
    captioner = Captioner(model.config, stage.video_queries * video, stage.text_queries * text, settings.dropout)
    earlier = model.captioner(stage.start).state_dict() if stage.start in model.config.levels else {}
    _initialise(captioner, settings, earlier)

    tunes_encoder = settings.tune_encoder and level == "clip"
    model.encoder.requires_grad_(tunes_encoder)
    for part, weight in captioner.named_parameters():
        weight.requires_grad_(_trains(part, settings))

    # Other levels are of no use once the features or the weights that they rely on have changed.
    others = {key: old for key, old in model.config.levels.items() if old.weights != name and not tunes_encoder}
    model.config.levels = {key: known[key] for key in LEVELS if key in (known := others | levels)}
    available = model.weights | {name: captioner}
    model.weights = {each.weights: available[each.weights] for each in model.config.levels.values()}


def _initialise(captioner: Captioner, settings: Settings, earlier: Tensors) -> None:
    for name, part in captioner.named_children():
        if any(key.startswith(name) for key in earlier):
            continue
        if name != "text_decoder":
            if settings.mapper_from:
                _fill_pretrained(part, pretrained.distilbert(settings.mapper_from)[1], settings.mapper_from)
        elif settings.decoder_from:
            _fill_pretrained(part, pretrained.gpt2(settings.decoder_from)[1], settings.decoder_from)
    for name, weight in captioner.state_dict().items():
        if name in earlier:
            same = earlier[name].shape == weight.shape
            weight.copy_(earlier[name] if same else uniform(earlier[name], len(weight)))  # only query counts differ


def _fill_pretrained(module: nn.Module, tensors: Tensors, source: str) -> None:
    """Sets all but the cross-attention, which no pretrained text model has."""
    added = {name: t for name, t in module.state_dict().items() if any(word in name for word in CROSS_ATTENTION)}
    fill(module, tensors | added, source)


def _trains(name: str, settings: Settings) -> bool:
    if name.startswith("text_decoder."):
        return settings.tune_decoder or any(word in name for word in (*CROSS_ATTENTION, ".ln_1.", ".ln_2."))
    return settings.tune_mapper or name.endswith("_queries") or "crossattention" in name
