"""The one error that users see."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import ValidationError


class InputError(Exception):
    """Something that the user can put right. The message gives the cause and, where known, the fix."""


@contextmanager
def checking(what: object) -> Iterator[None]:
    """Reports the first fault that pydantic finds as an InputError about `what`."""
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        parts = (str(what), place, first["msg"].removeprefix("Value error, "))
        raise InputError(": ".join(part for part in parts if part)) from error
