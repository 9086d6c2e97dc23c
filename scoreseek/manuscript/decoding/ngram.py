"""A smoothed n-gram of symbols, laid out as a table that the decoder steps through."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

EDGE = 0
"""Symbols are numbered from 1. This number stands for both ends of the staff."""

Gram = tuple[int, ...]


def count_grams(staves: Iterable[Sequence[int]], order: int) -> Counter[Gram]:
    """Every run of `order` symbols, with each staff padded by EDGE."""
    counts: Counter[Gram] = Counter()
    for symbols in staves:
        padded = (EDGE,) * (order - 1) + (*symbols, EDGE)
        counts.update(padded[start : start + order] for start in range(len(symbols) + 1))
    return counts


@dataclass(frozen=True)
class NGram:
    """Both tables are (histories, 1 + symbols). History 0 opens a staff, and column EDGE closes it."""

    probability: NDArray[np.float64]
    after: NDArray[np.int32]  # the history once that symbol is read
    last: NDArray[np.int32]  # (histories,): the symbol that each ends with

    @classmethod
    def from_counts(cls, counts: Mapping[Gram, int], symbols: int) -> "NGram":
        """Witten-Bell interpolation down to the uniform distribution, from grams of two symbols or more."""
        seen: defaultdict[Gram, NDArray[np.float64]] = defaultdict(lambda: np.zeros(1 + symbols))
        for gram, count in counts.items():
            for start in range(len(gram)):
                seen[gram[start:-1]][gram[-1]] += count
        opening = (EDGE,) * (max(map(len, counts)) - 1)
        singles = [(symbol,) for symbol in range(1, 1 + symbols)]
        histories = list(dict.fromkeys([opening, *singles, *filter(None, seen)]))

        smoothed: dict[Gram, NDArray[np.float64]] = {}
        for history in sorted([(), *histories], key=len):
            shorter = smoothed[history[1:]] if history else np.full(1 + symbols, 1 / (1 + symbols))
            followers = seen[history]
            kinds = max(int(np.count_nonzero(followers)), 1)
            smoothed[history] = (followers + kinds * shorter) / (followers.sum() + kinds)

        number = {history: index for index, history in enumerate(histories)}

        def longest_known(history: Gram) -> int:
            return number[history] if history in number else longest_known(history[1:])

        after = [
            [longest_known((*history, symbol)) for symbol in range(1 + symbols)] for history in histories
        ]
        return cls(
            np.array([smoothed[history] for history in histories]),
            np.array(after, dtype=np.int32),
            np.array([history[-1] for history in histories], dtype=np.int32),
        )
