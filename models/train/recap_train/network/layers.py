"""What the three stacks share."""

from torch import Tensor, nn
from torch.nn import functional


def attend(
    q: Tensor, k: Tensor, v: Tensor, heads: int, mask: Tensor | None = None, dropout: float = 0, causal: bool = False
) -> Tensor:
    """Multi-head attention over [batch, length, width]. `mask` is [batch, keys], true where a key counts."""
    q, k, v = (x.unflatten(-1, (heads, -1)).transpose(1, 2) for x in (q, k, v))
    allowed = None if mask is None else mask[:, None, None]
    mixed = functional.scaled_dot_product_attention(q, k, v, allowed, dropout, causal)
    return mixed.transpose(1, 2).flatten(2)


def deviation(width: int) -> float:
    """The spread of fresh weights: BERT's and GPT-2's 0.02 at their width, and more where a narrow stack needs it."""
    return 0.02 * (768 / width) ** 0.5


def initialise(stack: nn.Module, width: int) -> None:
    for name, weight in stack.named_parameters():
        if weight.ndim > 1:
            nn.init.normal_(weight, std=deviation(max(width, weight[0].numel()) if weight.ndim == 4 else width))
        elif name.endswith("bias"):
            nn.init.zeros_(weight)
