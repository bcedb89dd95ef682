"""Reads pickled data without running the code that a pickle can name."""

import pickle
from pathlib import Path

import numpy as np


class _NumberType:
    """Stands in for numpy.dtype."""

    def __init__(self, code: str, *_: object) -> None:
        self.code = code

    def __setstate__(self, state: tuple[int, str]) -> None:
        self.code = state[1] + self.code  # the byte order


def _scalar(kind: _NumberType, data: bytes) -> object:
    return np.frombuffer(data, kind.code).item()


class _DataOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> object:
        """Times that went through numpy or pandas are numpy scalars. Functions of our own rebuild them."""
        match module, name:
            case "numpy", "dtype":
                return _NumberType
            case "numpy.core.multiarray" | "numpy._core.multiarray", "scalar":
                return _scalar
            case "_codecs", "encode":  # how protocol 2 spells bytes
                return lambda text, _: text.encode("latin-1")
        raise pickle.UnpicklingError(
            f"it asks to run {module}.{name}, and only lists, dicts, text and numbers are read"
        )


def load(path: Path) -> object:
    with path.open("rb") as file:
        return _DataOnly(file).load()
