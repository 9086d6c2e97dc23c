"""How alike two whole melodies are, from 0 (as unrelated ones) to 1 (the same notes)."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from scoreseek.melody.families.candidates import Pairs
from scoreseek.melody.ranking.alignment import similarity
from scoreseek.melody.ranking.traits import LENGTH_IN, Traits
from scoreseek.melody.ranking.weights import IDENTICAL, UNRELATED
from scoreseek.metrics import Floats
from scoreseek.progress import Progress, silent

NOTES = 128  # of a longer melody, only the first are compared
NEAR_DUPLICATES = 0.85
_WORSE = 0.7  # the weight of the worse direction: a fragment accounts for only a part of its tune
# Unrelated melodies score higher the more of their notes are as long as the note before, and chants most.
_EVENNESS = 0.5, 0.65, 0.75, 0.85, 0.95, 0.98, 1.0
_BY_CHANCE = 0.0, 0.09, 0.2, 0.32, 0.48, 0.55, 1.0
_AT_ONCE = 2000

T = TypeVar("T")


class Tune(NamedTuple):
    traits: Traits
    usual: float  # its similarity to an unrelated melody of as even a rhythm

    @classmethod
    def of(cls, traits: Traits) -> "Tune":
        opening = np.ascontiguousarray(traits[:, :NOTES])
        even = abs(opening[LENGTH_IN, 1:-1]) < 0.01
        return cls(
            opening, UNRELATED + float(np.interp(even.mean() if len(even) else 1, _EVENNESS, _BY_CHANCE))
        )


def likeness(first: Tune, second: Tune) -> float:
    """Each melody is aligned to the other, unless the first direction finds nothing."""
    usual = (first.usual + second.usual) / 2
    forth = similarity(first.traits, second.traits)
    if forth < usual:
        return 0.0
    worse, better = sorted((forth, similarity(second.traits, first.traits)))
    return min(max((_WORSE * worse + (1 - _WORSE) * better - usual) / (IDENTICAL - usual), 0), 1)


def likenesses(tunes: Sequence[Tune], pairs: Pairs, progress: Progress = silent, workers: int = 1) -> Floats:
    def measure(start: int) -> list[float]:
        return [likeness(tunes[a], tunes[b]) for a, b in pairs[start : start + _AT_ONCE].tolist()]

    found: list[float] = []
    threads = ThreadPoolExecutor(workers)
    try:
        for batch in threads.map(measure, range(0, len(pairs), _AT_ONCE)):
            found += batch
            progress(len(found), len(pairs), "Comparing melodies")
    finally:
        threads.shutdown(cancel_futures=True)
    return np.array(found)


def between(first: Sequence[Tune], second: Sequence[Tune], most: int) -> float:
    """The mean likeness of two groups, over at most so many members of each."""
    return float(np.mean([likeness(*pair) for pair in product(sample(first, most), sample(second, most))]))


def sample(members: Sequence[T], most: int) -> Sequence[T]:
    return members[:: -(-len(members) // most)]
