"""Where a melody goes on from one staff to the next: within a page always, over a turn after a custos."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scoreseek.notation.symbols import Custos, symbol_of


def runs_on(tokens: Sequence[str]) -> bool:
    """Whether a staff ends in a custos."""
    return bool(tokens) and isinstance(symbol_of(tokens[-1]), Custos)


def continues(books: ArrayLike, page_places: ArrayLike, running_on: ArrayLike) -> NDArray[np.bool_]:
    """For staves in reading order, whether each goes on from the one before.

    Each staff has its book, its page's place in that book, and what `runs_on` says of it.
    """
    found = np.zeros(np.shape(books), bool)
    turns = np.diff(page_places)
    found[1:] = (np.diff(books) == 0) & ((turns == 0) | ((turns == 1) & np.asarray(running_on, bool)[:-1]))
    return found
