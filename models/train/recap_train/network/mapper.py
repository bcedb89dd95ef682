"""The alignment module: learned queries pass through a post-norm BERT stack that attends to a context."""

from torch import Tensor, nn
from torch.nn import functional

from ..config import MapperShape
from .layers import attend, initialise

EPSILON = 1e-12


class Output(nn.Module):
    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.dense = nn.Linear(inputs, width)
        self.dropout = nn.Dropout(dropout)
        self.LayerNorm = nn.LayerNorm(width, EPSILON)

    def forward(self, x: Tensor, residual: Tensor) -> Tensor:
        return self.LayerNorm(residual + self.dropout(self.dense(x)))


class Attention(nn.Module):
    def __init__(self, shape: MapperShape, context: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = shape.heads, dropout
        inputs = {"query": shape.width, "key": context, "value": context}
        self.self = nn.ModuleDict({name: nn.Linear(width, shape.width) for name, width in inputs.items()})
        self.output = Output(shape.width, shape.width, dropout)

    def forward(self, x: Tensor, context: Tensor, mask: Tensor | None = None) -> Tensor:
        q, k, v = self.self["query"](x), self.self["key"](context), self.self["value"](context)
        return self.output(attend(q.expand(len(k), -1, -1), k, v, self.heads, mask, self.dropout * self.training), x)


class Layer(nn.Module):
    def __init__(self, shape: MapperShape, context: int | None, dropout: float) -> None:
        super().__init__()
        self.attention = Attention(shape, shape.width, dropout)
        self.crossattention = Attention(shape, context, dropout) if context else None
        self.intermediate_query = nn.ModuleDict({"dense": nn.Linear(shape.width, 4 * shape.width)})
        self.output_query = Output(4 * shape.width, shape.width, dropout)

    def forward(self, x: Tensor, context: Tensor, mask: Tensor | None) -> Tensor:
        x = self.attention(x, x)
        if self.crossattention is not None:
            x = self.crossattention(x, context, mask)
        return self.output_query(functional.gelu(self.intermediate_query["dense"](x)), x)


class Bert(nn.Module):
    def __init__(self, shape: MapperShape, context: int, dropout: float) -> None:
        super().__init__()
        layers = [Layer(shape, None if n % shape.cross_every else context, dropout) for n in range(shape.layers)]
        self.embeddings = nn.ModuleDict({"LayerNorm": nn.LayerNorm(shape.width, EPSILON)})
        self.dropout = nn.Dropout(dropout)
        self.encoder = nn.ModuleDict({"layer": nn.ModuleList(layers)})

    def forward(self, queries: Tensor, context: Tensor, mask: Tensor | None) -> Tensor:
        # One copy of the queries serves the whole batch until they first meet the context.
        x = self.dropout(self.embeddings["LayerNorm"](queries[None]))
        for layer in self.encoder["layer"].children():
            x = layer(x, context, mask)
        return x


class Mapper(nn.Module):
    def __init__(self, shape: MapperShape, context: int, dropout: float) -> None:
        super().__init__()
        self.mapper = nn.ModuleDict({"bert": Bert(shape, context, dropout)})
        initialise(self, shape.width)

    def forward(self, queries: Tensor, context: Tensor, mask: Tensor | None) -> Tensor:
        """Turns [queries, width] and [batch, length, context] into [batch, queries, width]."""
        return self.mapper["bert"](queries, context, mask)
