"""How long operations report their progress and are cancelled."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[int, int, str], None]
"""Called with (steps done, steps in all, what is being done). It cancels the work by raising `Cancelled`."""


class Cancelled(BaseException):
    """The user stopped the operation. Not an `Exception`, so that no per-file handler swallows it."""


class Piecemeal:
    """For the parts of a structure of millions of objects, whose freeing would stop every thread."""

    def __del__(self) -> None:
        """Any Python code lets another thread have a turn."""


def silent(done: int, total: int, activity: str) -> None:
    """The `Progress` of a caller that is not watching."""


def tracked(items: Sequence[T], progress: Progress, activity: str) -> Iterator[T]:
    """Yield the items, reporting before each."""
    for done, item in enumerate(items):
        progress(done, len(items), activity)
        yield item
