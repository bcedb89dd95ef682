"""The optimisation loop. A step depends only on the weights, the seed and its number, so resuming changes nothing."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader

from .errors import InputError
from .files import replacing
from .settings import Schedule
from .world import World

log = logging.getLogger(__name__)

Source = Callable[[list[int], np.random.Generator], object]
"""Makes a batch of the examples with these numbers."""


@dataclass
class Batches:
    """The batch of each step. Sources, each with its count of examples, take turns."""

    sources: list[tuple[Source, int]]
    schedule: Schedule
    seed: int
    world: World

    def __len__(self) -> int:
        epoch = self.schedule.draws or max(count for _, count in self.sources)
        return len(self.sources) * (
            self.schedule.steps or math.ceil(self.schedule.epochs * epoch / self.schedule.batch)
        )

    def __getitem__(self, step: int) -> object:
        """Returns an InputError rather than raising it, since a loader's process would bury it in a traceback."""
        turn, which = divmod(step, len(self.sources))
        source, count = self.sources[which]
        random = np.random.default_rng([self.seed, step, self.world.rank])
        places = self.world.share(range(turn * self.schedule.batch, (turn + 1) * self.schedule.batch))
        if self.schedule.draws:
            numbers = random.integers(count, size=len(places)).tolist()
        else:
            numbers = [int(_shuffled(self.seed, place // count, count)[place % count]) for place in places]
        try:
            return source(numbers, random)
        except InputError as error:
            return error


@lru_cache(maxsize=8)
def _shuffled(seed: int, epoch: int, count: int) -> NDArray[np.int64]:
    return np.random.default_rng([seed, epoch]).permutation(count)


def rate(schedule: Schedule, progress: float) -> float:
    """The learning rate when `progress`, from 0 to 1, of a stage is done."""
    at = schedule.joins + (1 - schedule.joins) * progress
    if at < schedule.warmup:
        return schedule.first_rate + (schedule.rate - schedule.first_rate) * at / schedule.warmup
    height = (1 + math.cos(math.pi * (at - schedule.warmup) / (1 - schedule.warmup))) / 2
    return schedule.last_rate + (schedule.rate - schedule.last_rate) * height


def fit(name: str, objective: nn.Module, batches: Batches, checkpoint: Path, workers: int = 0) -> None:
    """Minimises `objective(batch)`, from `checkpoint` on if that exists."""
    schedule, world, steps = batches.schedule, batches.world, len(batches)
    if schedule.batch < world.size:
        raise InputError(f"a batch of {schedule.batch} cannot be shared among {world.size} processes")
    weights = {key: weight for key, weight in objective.to(world.device).named_parameters() if weight.requires_grad}
    optimiser = _optimiser(list(weights.values()), schedule)
    first = _restore(checkpoint, objective, optimiser) if checkpoint.exists() else 0
    shared = DistributedDataParallel(objective, find_unused_parameters=True) if world.size > 1 else objective
    shared.train()
    mixed = world.device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)

    losses = []
    loader = DataLoader(batches, batch_size=None, sampler=range(first, steps), num_workers=workers)
    for step, batch in enumerate(loader, first):
        if isinstance(batch, InputError):
            raise batch
        torch.manual_seed(int(np.random.SeedSequence([batches.seed, step, world.rank]).generate_state(1)[0]))
        with torch.autocast(world.device.type, torch.bfloat16, enabled=mixed):
            loss = shared(batch)
        loss.backward()
        if not nn.utils.clip_grad_norm_(weights.values(), 1).isfinite():
            raise InputError(f"{name} diverged at step {step + 1}; start again with a lower rate")
        now = rate(schedule, step / steps)
        for group in optimiser.param_groups:
            group["lr"] = now
        optimiser.step()
        optimiser.zero_grad()

        losses.append(loss.item())
        if len(losses) == min(100, math.ceil(steps / 4)) or step + 1 == steps:
            log.info("%s: step %d of %d, loss %.4f", name, step + 1, steps, np.mean(losses))
            losses.clear()
        if (step + 1) % schedule.checkpoint_steps == 0 and world.rank == 0:
            with replacing(checkpoint) as part:
                torch.save({"step": step + 1, "weights": weights, "optimiser": optimiser.state_dict()}, part)
    objective.eval()


def _optimiser(weights: list[nn.Parameter], schedule: Schedule) -> torch.optim.Optimizer:
    matrices = {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": schedule.decay}
    others = {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0}
    return torch.optim.AdamW([matrices, others], fused=True)


def _restore(checkpoint: Path, objective: nn.Module, optimiser: torch.optim.Optimizer) -> int:
    saved = torch.load(checkpoint, map_location="cpu", weights_only=True)
    objective.load_state_dict(saved["weights"], strict=False)  # frozen weights are not saved
    optimiser.load_state_dict(saved["optimiser"])
    log.info("resuming after step %d", saved["step"])
    return saved["step"]
