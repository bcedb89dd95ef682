"""The processes that share a run."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import TypeVar

import torch
from torch import distributed

from .errors import InputError

T = TypeVar("T")


@dataclass(frozen=True)
class World:
    device: torch.device
    rank: int = 0
    size: int = 1

    def share(self, items: Sequence[T]) -> Sequence[T]:
        return items[self.rank :: self.size]

    def meet(self) -> None:
        """Waits for the others."""
        if self.size > 1:
            distributed.barrier()

    @contextmanager
    def leading(self) -> Iterator[bool]:
        """Yields true in one process, which may change files. The others neither lag behind nor run ahead."""
        self.meet()
        yield self.rank == 0
        self.meet()


@contextmanager
def join(device: str) -> Iterator[World]:
    """Joins the processes that torchrun started, if it did. `device` is auto, cpu or cuda."""
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("PyTorch finds no CUDA device; install a build for CUDA, or pass --device cpu")
    place = torch.device("cpu")
    if device != "cpu" and torch.cuda.is_available():
        place = torch.device("cuda", int(os.environ.get("LOCAL_RANK", "0")))
        torch.cuda.set_device(place)
    if not distributed.is_torchelastic_launched():
        yield World(place)
        return
    # A process may wait long for another's share of the videos.
    distributed.init_process_group("nccl" if place.type == "cuda" else "gloo", timeout=timedelta(hours=12))
    try:
        yield World(place, distributed.get_rank(), distributed.get_world_size())
    finally:
        distributed.destroy_process_group()
