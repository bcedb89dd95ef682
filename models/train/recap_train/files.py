"""Writes files so that an interruption leaves either the old one or the new one."""

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a temporary path, which takes the place of `path` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield part
        part.replace(path)
    finally:
        part.unlink(missing_ok=True)


def write_json(path: Path, value: object, indent: int | None = None) -> None:
    with replacing(path) as part:
        part.write_text(json.dumps(value, indent=indent) + "\n")


def digest(*values: object) -> str:
    """A short name for values that JSON can hold."""
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:24]
