"""A model folder's config.json. The defaults are the paper's."""

from typing import Literal

from pydantic import BaseModel, NonNegativeInt, PositiveInt, model_validator

LevelName = Literal["clip", "segment", "summary"]
LEVELS: tuple[LevelName, ...] = ("clip", "segment", "summary")
CLIP_SECONDS = 4
SEGMENT_SECONDS = 180


class Stack(BaseModel):
    width: PositiveInt = 768
    layers: PositiveInt = 12
    heads: PositiveInt = 12

    @model_validator(mode="after")
    def _heads_divide_width(self) -> "Stack":
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of {self.heads} heads")
        return self


class EncoderShape(Stack):
    image_size: PositiveInt = 224
    patch_size: PositiveInt = 16
    frames: PositiveInt = 4

    @model_validator(mode="after")
    def _patches_tile_image(self) -> "EncoderShape":
        if self.image_size % self.patch_size:
            raise ValueError(f"image_size {self.image_size} is not a multiple of patch_size {self.patch_size}")
        return self


class MapperShape(Stack):
    cross_every: PositiveInt = 2


class DecoderShape(Stack):
    positions: PositiveInt = 1024
    vocabulary: PositiveInt = 50257
    cross_every: PositiveInt = 1
    end_token: NonNegativeInt = 50256


class Reading(BaseModel):
    """What a level reads, and how much it may write."""

    video: Literal["tokens", "uniform", "masked", "none"]
    rows: NonNegativeInt = 0
    text_tokens: NonNegativeInt = 0
    max_tokens: PositiveInt = 77


class Level(Reading):
    weights: str


class Shapes(BaseModel):
    encoder: EncoderShape = EncoderShape()
    mapper: MapperShape = MapperShape()
    decoder: DecoderShape = DecoderShape()


class Config(Shapes):
    model_type: Literal["videorecap"] = "videorecap"
    levels: dict[LevelName, Level]
