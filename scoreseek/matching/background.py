"""How expected each note is, whatever the piece. A scale in even notes says little about where it is from.

Pitches and lengths each have an interpolated n-gram model of their steps, counted in the repertory that is
searched (MacKay and Peto, "A hierarchical Dirichlet language model", 1995).
"""

import numpy as np
from numpy.typing import NDArray

from scoreseek.matching.lines import Codes

ORDER = 4  # steps in an n-gram
_WIDEST = 6  # steps are told apart up to here
_KINDS = 2 * _WIDEST + 1
_PRIOR = 30.0  # the weight of the shorter context, in counts
_MOST_SURPRISE = 4.0  # a stranger step is more likely a misreading
_ECHO = 6  # steps that, when they come again, foretell the next one
_ECHO_HOLDS = 0.8  # how often it is the same again

Counts = NDArray[np.int64]


def steps_of(values: Codes) -> NDArray[np.int8]:
    """From each value to the next, as numbers from 0."""
    return (np.clip(np.diff(values.astype(np.int16)), -_WIDEST, _WIDEST) + _WIDEST).astype(np.int8)


def grams(steps: NDArray[np.int8], order: int) -> NDArray[np.int64]:
    """Each run of `order` steps as one number."""
    codes = np.zeros(max(len(steps) - order + 1, 0), np.int64)
    for offset in range(order):
        codes *= _KINDS
        codes += steps[offset : offset + len(codes)]
    return codes


def counts_of(values: Codes) -> Counts:
    return np.bincount(grams(steps_of(values), ORDER), minlength=_KINDS**ORDER)


class Background:
    def __init__(self, counts: Counts) -> None:
        table = np.exp(-np.abs(np.arange(_KINDS) - _WIDEST) / 1.5)
        table /= table.sum()
        self._tables = []
        for order in range(1, ORDER + 1):
            seen = counts.reshape(-1, *[_KINDS] * order).sum(axis=0)
            table = (seen + _PRIOR * table) / (seen.sum(axis=-1, keepdims=True) + _PRIOR)
            self._tables.append(table.ravel())

    def surprise(self, values: Codes) -> NDArray[np.float64]:
        """Of each note given those before it, in nats. A passage that the line repeats counts only once."""
        steps = steps_of(values)
        expected = np.empty(len(steps))
        for order, table in enumerate(self._tables, 1):
            expected[order - 1 :] = table[grams(steps, order)]
        _, firsts, kinds = np.unique(grams(steps, _ECHO + 1), return_index=True, return_inverse=True)
        again = _ECHO + np.flatnonzero(firsts[kinds] < np.arange(len(kinds)))
        expected[again] += _ECHO_HOLDS * (1 - expected[again])
        return np.append(1.5, np.minimum(-np.log(expected), _MOST_SURPRISE))
