"""LaViLa's TimeSformer."""

import torch
from torch import Tensor, nn

from ..config import EncoderShape
from .layers import attend, initialise

PIXEL_MEAN = (108.3272985, 116.7460125, 104.09373615)
PIXEL_STD = (68.5005327, 66.6321579, 70.32316305)


class DividedAttention(nn.Module):
    """Patches attend to the CLS token and along one axis, time or space. The CLS token attends to everything."""

    def __init__(self, shape: EncoderShape, over_time: bool) -> None:
        super().__init__()
        self.heads, self.frames, self.over_time = shape.heads, shape.frames, over_time
        self.qkv = nn.Linear(shape.width, 3 * shape.width)
        self.proj = nn.Linear(shape.width, shape.width)

    def forward(self, x: Tensor) -> Tensor:
        qkv = self.qkv(x)
        q, k, v = qkv.chunk(3, -1)
        cls = attend(q[:, :1], k, v, self.heads)

        groups = self._swap(qkv[:, 1:].unflatten(1, (self.frames, -1)))  # [batch, groups, members, 3 * width]
        first = qkv[:, None, :1].expand(-1, groups.shape[1], -1, -1)
        q, k, v = torch.cat([first, groups], 2).flatten(0, 1).chunk(3, -1)
        patches = self._swap(attend(q[:, 1:], k, v, self.heads).unflatten(0, (len(x), -1)))
        return self.proj(torch.cat([cls, patches.flatten(1, 2)], 1))

    def _swap(self, x: Tensor) -> Tensor:
        return x.transpose(1, 2) if self.over_time else x


class Block(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        width = shape.width
        self.norm1, self.norm2, self.norm3 = (nn.LayerNorm(width, 1e-6) for _ in range(3))
        self.timeattn = DividedAttention(shape, over_time=True)
        self.attn = DividedAttention(shape, over_time=False)
        self.mlp = nn.ModuleDict({"fc1": nn.Linear(width, 4 * width), "fc2": nn.Linear(4 * width, width)})

    def forward(self, x: Tensor) -> Tensor:
        timed = x + self.timeattn(self.norm3(x))
        x = x + self.attn(self.norm1(timed))  # the residual skips time attention
        hidden = self.mlp["fc1"](self.norm2(x))
        return x + self.mlp["fc2"](hidden * torch.sigmoid(1.702 * hidden))


class Encoder(nn.Module):
    def __init__(self, shape: EncoderShape) -> None:
        super().__init__()
        width, patch = shape.width, shape.patch_size
        self.patch_embed = nn.ModuleDict({"proj": nn.Conv2d(3, width, patch, patch, bias=False)})
        self.cls_token = nn.Parameter(torch.empty(1, 1, width))
        self.pos_embed = nn.Parameter(torch.empty(1, 1 + (shape.image_size // patch) ** 2, width))
        self.temporal_embed = nn.Parameter(torch.empty(1, shape.frames, width))
        self.ln_pre = nn.LayerNorm(width)
        self.blocks = nn.Sequential(*(Block(shape) for _ in range(shape.layers)))
        self.norm = nn.LayerNorm(width, 1e-6)
        initialise(self, width)

    def forward(self, frames: Tensor) -> Tensor:
        """Turns RGB on the 0-255 scale, [batch, frames, size, size, 3], into [batch, 1 + frames * patches, width]."""
        pixels = frames.flatten(0, 1).float()
        pixels = (pixels - pixels.new_tensor(PIXEL_MEAN)) / pixels.new_tensor(PIXEL_STD)
        x = self.patch_embed["proj"](pixels.permute(0, 3, 1, 2)).flatten(2).transpose(1, 2)
        x = x.unflatten(0, frames.shape[:2]) + self.pos_embed[:, None, 1:] + self.temporal_embed[:, :, None]
        cls = (self.cls_token + self.pos_embed[:, :1]).expand(len(x), -1, -1)
        return self.norm(self.blocks(self.ln_pre(torch.cat([cls, x.flatten(1, 2)], 1))))
