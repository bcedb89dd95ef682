"""GPT-2 with gated cross-attention."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..config import DecoderShape
from .layers import attend, initialise

Cache = dict[nn.Module, Tensor]
"""Each attention layer's keys and values so far, side by side."""


class Conv1D(nn.Module):
    """A linear layer whose weight is [in, out], as GPT-2 stores it."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.empty(inputs, outputs))
        self.bias = nn.Parameter(torch.empty(outputs))

    def forward(self, x: Tensor) -> Tensor:
        return functional.linear(x, self.weight.T, self.bias)


class SelfAttention(nn.Module):
    def __init__(self, shape: DecoderShape, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = shape.heads, dropout
        self.c_attn = Conv1D(shape.width, 3 * shape.width)
        self.c_proj = Conv1D(shape.width, shape.width)

    def forward(self, x: Tensor, cache: Cache) -> Tensor:
        q, kv = self.c_attn(x).tensor_split([x.shape[-1]], -1)
        first = self not in cache
        cache[self] = kv if first else torch.cat([cache[self], kv], 1)
        k, v = cache[self].chunk(2, -1)
        return self.c_proj(attend(q, k, v, self.heads, dropout=self.dropout * self.training, causal=first))


class CrossAttention(nn.Module):
    def __init__(self, shape: DecoderShape, memory: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = shape.heads, dropout
        self.q_attn = Conv1D(shape.width, shape.width)
        self.c_attn = Conv1D(memory, 2 * shape.width)
        self.c_proj = Conv1D(shape.width, shape.width)

    def forward(self, x: Tensor, memory: Tensor, cache: Cache) -> Tensor:
        if self not in cache:
            cache[self] = self.c_attn(memory)
        k, v = cache[self].chunk(2, -1)
        return self.c_proj(attend(self.q_attn(x), k, v, self.heads, dropout=self.dropout * self.training))


class MLP(nn.Module):
    def __init__(self, width: int, activation: Callable[[Tensor], Tensor]) -> None:
        super().__init__()
        self.c_fc, self.activation, self.c_proj = Conv1D(width, 4 * width), activation, Conv1D(4 * width, width)

    def forward(self, x: Tensor) -> Tensor:
        return self.c_proj(self.activation(self.c_fc(x)))


class Block(nn.Module):
    def __init__(self, shape: DecoderShape, memory: int | None, dropout: float) -> None:
        super().__init__()
        width = shape.width
        self.crosses = memory is not None
        if memory is not None:
            self.ln_cross_attn, self.ln_2_crossattention = nn.LayerNorm(width), nn.LayerNorm(width)
            self.crossattention = CrossAttention(shape, memory, dropout)
            self.mlp_crossattention = MLP(width, lambda x: x.relu().square())
            self.alpha_cattn, self.alpha_dense = nn.Parameter(torch.zeros([])), nn.Parameter(torch.zeros([]))
        self.ln_1, self.ln_2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attn = SelfAttention(shape, dropout)
        self.mlp = MLP(width, partial(functional.gelu, approximate="tanh"))
        self.drop = nn.Dropout(dropout)

    def forward(self, x: Tensor, memory: Tensor, cache: Cache) -> Tensor:
        if self.crosses:
            x = x + self.alpha_cattn.tanh() * self.drop(self.crossattention(self.ln_cross_attn(x), memory, cache))
            x = x + self.alpha_dense.tanh() * self.drop(self.mlp_crossattention(self.ln_2_crossattention(x)))
        x = x + self.drop(self.attn(self.ln_1(x), cache))
        return x + self.drop(self.mlp(self.ln_2(x)))


class Transformer(nn.Module):
    def __init__(self, shape: DecoderShape, memory: int, dropout: float) -> None:
        super().__init__()
        self.wte = nn.Embedding(shape.vocabulary, shape.width)
        self.wpe = nn.Embedding(shape.positions, shape.width)
        self.drop = nn.Dropout(dropout)
        self.h = nn.ModuleList(
            Block(shape, None if n % shape.cross_every else memory, dropout) for n in range(shape.layers)
        )
        self.ln_f = nn.LayerNorm(shape.width)
        initialise(self, shape.width)

    def embed(self, tokens: Tensor, position: int = 0) -> Tensor:
        return self.wte(tokens) + self.wpe.weight[position : position + tokens.shape[1]]

    def forward(self, tokens: Tensor, memory: Tensor, cache: Cache, position: int = 0) -> Tensor:
        """Gives logits, [batch, tokens, vocabulary]. Once `cache` is filled, it takes one token at a time."""
        x = self.drop(self.embed(tokens, position))
        for block in self.h:
            x = block(x, memory, cache)
        return functional.linear(self.ln_f(x), self.wte.weight)


class Decoder(nn.Module):
    def __init__(self, shape: DecoderShape, memory: int, dropout: float) -> None:
        super().__init__()
        self.end_token = shape.end_token
        self.transformer = Transformer(shape, memory, dropout)

    def set_gates(self, value: float) -> None:
        for name, gate in self.named_parameters():
            if ".alpha_" in name:
                nn.init.constant_(gate, value)

    def loss(self, memory: Tensor, targets: Tensor) -> Tensor:
        """The mean cross-entropy of `targets`, [batch, length], in which negative ids are padding."""
        start = targets.new_full((len(targets), 1), self.end_token)
        logits = self.transformer(torch.cat([start, targets[:, :-1].clamp(min=0)], 1), memory, {})
        return functional.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=-1)

    def generate(self, memory: Tensor, max_tokens: int) -> list[list[int]]:
        """Decodes greedily. As in the authors' code, `max_tokens` counts a start and an end token."""
        token = torch.full((len(memory), 1), self.end_token, device=memory.device)
        ended = torch.zeros_like(token, dtype=torch.bool)
        cache: Cache = {}
        steps = []
        for position in range(max_tokens - 2):
            token = self.transformer(token, memory, cache, position).argmax(-1)
            steps.append(token)
            ended |= token == self.end_token
            if ended.all():
                break
        rows = torch.cat([*steps, torch.full_like(token, self.end_token)], 1).tolist()
        return [row[: row.index(self.end_token)] for row in rows]
