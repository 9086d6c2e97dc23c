"""Errors that the user can act on."""

from dataclasses import dataclass


class InputError(Exception):
    """Something the user supplied cannot be used. The message names the cause in plain words."""


@dataclass(frozen=True)
class Failure:
    """One input of a batch that could not be used, while the rest went on."""

    source: str
    cause: str

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"
