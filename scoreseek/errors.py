"""Errors that the user can act on."""

import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_MALFORMED = (
    *(ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError),
    *(struct.error, zlib.error),
)


class InputError(Exception):
    """Something the user supplied cannot be used. The message names the cause in plain words."""


@dataclass(frozen=True)
class Failure:
    """One input of a batch that could not be used, while the rest went on."""

    source: str
    cause: str

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Around code that unpacks a stored value, such as "melody". A project may come from anyone."""
    try:
        yield
    except _MALFORMED as error:
        raise InputError(f"the project is damaged: a stored {what} cannot be read") from error


def require(condition: object) -> None:
    """A stored value is malformed unless this holds. Raises `ValueError`, for `decoding` to name."""
    if not condition:
        raise ValueError
