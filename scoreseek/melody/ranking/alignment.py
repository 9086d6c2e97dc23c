"""Note-by-note alignment of two melodies, at the transposition that suits them best."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from scoreseek.melody.ranking.line import LEVEL, PITCH, Line


@dataclass(frozen=True)
class Alignment:
    pairs: tuple[tuple[int, int], ...]  # (query note, other note), in order; the other notes have no partner
    transposition: int  # semitones from the other melody up to the query
    shares: NDArray[np.float64]  # what each query note adds to the similarity


def similarity(query: Line, other: Line) -> float:
    return max(_table(query, other, shift)[-1, -1] for shift in _shifts(query, other)) / len(query)


def align(query: Line, other: Line) -> Alignment:
    shift = max(_shifts(query, other), key=lambda shift: _table(query, other, shift)[-1, -1])
    table = _table(query, other, shift)
    shares, pairs = np.zeros(len(query)), []
    i, j = len(query), len(other)
    while i and j:
        here, note = table[i, j], i - 1
        if here == table[i - 1, j] - 0.5:
            i -= 1
        elif here == table[i, j - 1] - 0.5:
            j -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
        shares[note] += here - table[i, j]
    return Alignment(tuple(pairs[::-1]), shift, shares / len(query))


def _shifts(query: Line, other: Line) -> range:
    middle = round(float(query[:, PITCH].mean() - other[:, PITCH].mean()))
    return range(middle - 1, middle + 2)


@njit(cache=True, nogil=True)
def _table(a: Line, b: Line, shift: int) -> NDArray[np.float64]:
    table = np.zeros((len(a) + 1, len(b) + 1))
    for i in range(len(a)):
        for j in range(len(b)):
            match = (1.0 if a[i, PITCH] == b[j, PITCH] + shift else -0.5) - 0.25 * abs(
                a[i, LEVEL] - b[j, LEVEL]
            )
            table[i + 1, j + 1] = max(table[i, j] + match, table[i, j + 1] - 0.5, table[i + 1, j] - 0.5)
    return table
