"""The expected numbers of right and missed hits at each threshold, taking the scores as probabilities."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike


@dataclass(frozen=True)
class Expectation:
    hits: int
    right: float  # how many of the hits truly answer the query
    missed: float  # how many staves that answer it lie below the threshold


class ExpectedHits:
    """Sorts the scores once, so that a moving slider costs nothing."""

    def __init__(self, scores: ArrayLike) -> None:
        self._scores = np.sort(np.asarray(scores, dtype=float))
        self._below = np.concatenate([[0], np.cumsum(self._scores)])

    def at(self, threshold: float) -> Expectation:
        """A staff that scores zero is never a hit."""
        cut = int(np.searchsorted(self._scores, threshold, side="left" if threshold > 0 else "right"))
        missed = float(self._below[cut])
        return Expectation(len(self._scores) - cut, float(self._below[-1]) - missed, missed)
