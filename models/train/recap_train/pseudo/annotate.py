"""Finds what a teacher can learn from and what it should annotate, and writes its answers as annotation files."""

import json
import logging
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Protocol

from ..config import LEVELS, SEGMENT_SECONDS, LevelName
from ..data import annotations, corpus
from ..data.spans import Span, by_video, grid, inside
from ..errors import InputError
from ..files import digest
from ..recursion import pieces

log = logging.getLogger(__name__)

TASKS: dict[LevelName, str] = {
    "segment": "Describe these minutes of video in one sentence",
    "summary": "Summarize this whole video",
}
PROMPT_CHARACTERS = 1800  # about the 512 tokens that T5 was trained on


class Lesson(NamedTuple):
    level: LevelName
    span: Span  # its text is the answer, where that is known
    prompt: str


class Course(NamedTuple):
    examples: list[Lesson]
    questions: list[Lesson]


class Teacher(Protocol):
    identity: str  # changes with anything that changes the answers
    batch: int

    def answer(self, questions: Sequence[Lesson]) -> list[str]: ...


def prompt(level: LevelName, captions: Sequence[str]) -> str:
    """Counts repeats, and thins a run that is still too long evenly, so that its end is not lost."""
    runs = [(text.rstrip(". "), len(list(repeats))) for text, repeats in groupby(captions)]
    lines = [text if count == 1 else f"{text} {count} times" for text, count in runs]
    keep = max(1, min(len(lines), len(lines) * PROMPT_CHARACTERS // sum(len(line) + 2 for line in lines)))
    return f"{TASKS[level]}: " + ". ".join(lines[(2 * n + 1) * len(lines) // (2 * keep)] for n in range(keep)) + "."


def lessons(data: Path, out: Path) -> Course:
    for level in LEVELS[1:]:
        if path := annotations.find(out, level, corpus.PSEUDO):
            raise InputError(f"{path} exists; move it away, or pass another --out")
    clips = by_video(corpus.require(data, "clip", "train"))
    course = Course([], [])
    for level in LEVELS[1:]:
        annotated = by_video(corpus.read(data, level, "train"))
        for vid, captions in clips.items():
            known = annotated.get(vid, [])
            course.examples.extend(_lessons(level, known, captions))
            course.questions.extend(_lessons(level, _unannotated(level, known, captions), captions))
    if not course.questions:
        raise InputError(f"every video in {data} already has its segment descriptions and its summary")
    return course


def _unannotated(level: LevelName, known: list[Span], captions: list[Span]) -> list[Span]:
    vid, end = captions[0].vid, max(caption.end for caption in captions)
    if level == "summary":
        return [] if known else [Span(vid, 0, end)]
    return [span for span in grid(vid, end, SEGMENT_SECONDS) if not any(k.start <= span.middle < k.end for k in known)]


def _lessons(level: LevelName, spans: list[Span], captions: list[Span]) -> Iterator[Lesson]:
    for span in spans:
        if run := inside(captions, span):
            yield Lesson(level, span, prompt(level, [caption.text for caption in run]))


def annotate(course: Course, teacher: Teacher, out: Path) -> None:
    """Answers are logged as they come, so a run that stops asks nothing twice."""
    path = out / "cache" / f"answers-{digest(teacher.identity)}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+b", buffering=0) as journal:
        journal.seek(0)
        whole, newline, _ = journal.read().rpartition(b"\n")
        journal.truncate(len(whole + newline))  # a crash may have cut the last line
        answers: dict[str, str] = dict(map(json.loads, whole.splitlines()))
        left = sorted((q for q in course.questions if digest(q.prompt) not in answers), key=lambda q: len(q.prompt))
        for done, batch in enumerate(pieces(left, teacher.batch)):
            if done % 10 == 0:
                log.info("annotating span %d of %d", done * teacher.batch + 1, len(left))
            for question, answer in zip(batch, teacher.answer(batch), strict=True):
                answers[digest(question.prompt)] = answer
                journal.write(json.dumps([digest(question.prompt), answer]).encode() + b"\n")
    for level in LEVELS[1:]:
        spans = [q.span._replace(text=answers[digest(q.prompt)].strip()) for q in course.questions if q.level == level]
        corpus.write(out, level, corpus.PSEUDO, spans)
        log.info("%s: %d of %d spans got an answer", level, sum(bool(span.text) for span in spans), len(spans))
