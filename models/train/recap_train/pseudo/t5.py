"""The paper's teacher: FLAN-T5, fine-tuned on the spans that are annotated."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import InputError, checking
from ..files import digest
from ..loop import Batches, fit
from ..pretrained import fetch
from ..recursion import pieces
from ..settings import Schedule
from ..world import World
from .annotate import Lesson

try:
    from transformers import AutoTokenizer, T5ForConditionalGeneration
except ModuleNotFoundError as error:
    raise InputError("T5 needs transformers; install this package with its extra, models/train[teacher]") from error

MAX_PROMPT = 640
MAX_ANSWER = 120
PACK = 4  # examples in a step, for each process


class T5(nn.Module):
    batch = 16

    def __init__(self, source: str, world: World) -> None:
        super().__init__()
        folder, _ = fetch(source, "t5")
        self.identity, self.world, self.max_answer = source, world, MAX_ANSWER
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.network = T5ForConditionalGeneration.from_pretrained(folder, dtype=torch.float32).to(world.device)

    def _tokens(self, texts: list[str], limit: int) -> dict[str, Tensor]:
        batch = self.tokenizer(texts, padding=True, truncation=True, max_length=limit, return_tensors="pt")
        return dict(batch.to(self.world.device))

    def forward(self, lessons: tuple[list[str], list[str]]) -> Tensor:
        prompts, answers = self._tokens(lessons[0], MAX_PROMPT), self._tokens(lessons[1], MAX_ANSWER)
        return self.network(**prompts, labels=answers["input_ids"].where(answers["attention_mask"] > 0, -100)).loss

    def tune(self, examples: Sequence[Lesson], epochs: float, seed: int, cache: Path) -> None:
        """One model learns both levels."""
        if examples:  # a teacher that rambles is stopped at twice the longest annotation
            longest = self._tokens([lesson.span.text for lesson in examples], MAX_ANSWER)["input_ids"].shape[1]
            self.max_answer = min(2 * longest, MAX_ANSWER)
        if not epochs:
            return
        if not examples:
            raise InputError("no segment or summary is annotated for T5 to learn from; pass --url or --epochs 0")
        self.identity = digest(self.identity, examples, epochs, seed)
        # Prompts of like length share a pack, since a summary's is many times a segment's.
        packs = list(pieces(sorted(examples, key=lambda lesson: len(lesson.prompt)), PACK))
        with checking("teacher"):
            schedule = Schedule(epochs=epochs, batch=self.world.size, rate=5e-4, warmup=0.05)

        def source(numbers: list[int], _: np.random.Generator) -> tuple[list[str], list[str]]:
            return [lesson.prompt for lesson in packs[numbers[0]]], [lesson.span.text for lesson in packs[numbers[0]]]

        batches = Batches([(source, len(packs))], schedule, seed, self.world)
        fit("teacher", self, batches, cache / f"teacher-{self.identity}.pt")

    @torch.no_grad()
    def answer(self, questions: Sequence[Lesson]) -> list[str]:
        prompts = self._tokens([question.prompt for question in questions], MAX_PROMPT)
        tokens = self.network.generate(**prompts, max_new_tokens=self.max_answer, do_sample=False)
        return self.tokenizer.batch_decode(tokens, skip_special_tokens=True)
