"""A song's stochastic k-testable tree automaton: counters, and the probabilities that follow from them.

After Bernabeu, Calera-Rubio, Iñesta and Rizo, "A probabilistic approach to melodic similarity".
"""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from math import log, prod
from typing import TypeVar

import numpy as np

from scoreseek.melody.grid import MAX_ARITY
from scoreseek.melody.ranking.forks import (
    ARITY,
    LABEL,
    ORDERS,
    Event,
    Forest,
    bar_events,
    forest_event,
    parts,
)
from scoreseek.melody.trees import LABELS
from scoreseek.metrics import Floats

Amount = TypeVar("Amount", float, Floats)

DISCOUNT = 0.7
DISCOUNTS = 0.05, 0.95  # the least and the most that may be chosen
OUTCOMES = {LABEL: len(LABELS), ARITY: MAX_ARITY + 1}
"""How many outcomes each choice of the k = 1 model has."""
_NOTHING = 1e-14  # left for unseen outcomes, up to rounding, once a song has seen them all
_parts = lru_cache(maxsize=1 << 17)(parts)  # every song backs off from the same events


class SongModel:
    """Counts for every K at once. Adding or removing a melody equals counting afresh."""

    def __init__(self, forests: Iterable[Forest] = ()) -> None:
        self.counts: Counter[Event] = Counter()
        for forest in forests:
            self.add(forest)

    def add(self, forest: Forest) -> None:
        self.counts.update(_events(forest))

    def remove(self, forest: Forest) -> None:
        self.counts -= Counter(_events(forest))

    def copy(self) -> "SongModel":
        twin = SongModel()
        twin.counts = self.counts.copy()
        return twin


def _events(forest: Forest) -> list[Event]:
    return [forest_event(forest), *(e for bar in forest for k in (1, *ORDERS) for e in bar_events(bar, k))]


class Smoothed(ABC, dict[Event, float]):
    """The probability of each event under a model as it stands, never zero, and worked out on first use."""

    def __init__(self, counts: Counter[Event]) -> None:
        self.counts = counts
        self._seen: dict[tuple[int, str], list[Event]] = {}
        self._totals: Counter[tuple[int, str]] = Counter()
        for event, count in counts.items():
            condition = event.condition
            self._seen.setdefault(condition, []).append(event)
            self._totals[condition] += count

    def __missing__(self, event: Event) -> float:
        probability = self[event] = self._estimate(event)
        return probability

    probability = dict.__getitem__

    def log_probability(self, events: Iterable[Event]) -> float:
        return sum(map(log, map(self.probability, events)))

    def total(self, event: Event) -> int:
        """How often the song met the event's condition."""
        return self._totals[event.condition]

    def order(self, event: Event) -> int:
        """The lowest k that the event has to back off to before the song has seen each part of it."""
        return event.k if event.k == 1 or event in self.counts else min(map(self.order, parts(event)))

    def _lower(self, event: Event) -> float:
        """The probability under the model of the next lower order. Below k = 1, all outcomes are equal."""
        return prod(map(self.probability, _parts(event))) if event.k > 1 else 1 / OUTCOMES[event.given]

    @abstractmethod
    def _estimate(self, event: Event) -> float: ...


class BackOff(Smoothed):
    """The paper's smoothing.

    Each seen event gives up `discount` of a count. The unseen events of its condition share what is freed, in
    proportion to their probabilities at the next lower order. The k = 1 model adds one to every count.
    """

    def __init__(self, counts: Counter[Event], discount: float = DISCOUNT) -> None:
        super().__init__(counts)
        self._discount = discount
        self._unseen: dict[tuple[int, str], float] = {}

    def _estimate(self, event: Event) -> float:
        condition, count = event.condition, self.counts.get(event, 0)
        total = self._totals.get(condition)
        if not total:
            return self._lower(event)
        if event.k == 1:
            return add_one(count, total, self._lower(event))
        seen = self._seen[condition]
        if condition not in self._unseen:
            self._unseen[condition] = 1 - sum(map(self._lower, seen))
        unseen = self._unseen[condition]
        if count:
            return discounted(count, total, unseen, self._discount)
        return float(left_to_unseen(len(seen), total, unseen, self._discount)) * self._lower(event)


def add_one(count: Amount, total: Amount, even: Amount) -> Amount:
    """A probability under k = 1. `even` is what each outcome would have if all were equally likely."""
    return (count + 1) / (total + 1 / even)


def discounted(count: Amount, total: Amount, unseen: Amount, discount: float) -> Amount:
    """A seen event's probability. `unseen` is what the next lower order gives its condition's unseen ones."""
    return (count - discount * (unseen > _NOTHING)) / total


def left_to_unseen(kinds: Amount, total: Amount, unseen: Amount, discount: float) -> Floats:
    """The factor from an unseen event's probability at the next lower order to that at its own."""
    return discount * kinds / total / np.maximum(unseen, _NOTHING)
