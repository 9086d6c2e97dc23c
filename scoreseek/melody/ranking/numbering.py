"""A number for each event, so that many events and songs can be handled at once, in arrays."""

import threading
from array import array

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.grid import MAX_ARITY
from scoreseek.melody.ranking.automaton import OUTCOMES
from scoreseek.melody.ranking.forks import ORDERS, Event, node_events, parts, split, start_event
from scoreseek.metrics import Floats

Numbers = NDArray[np.intp]

CERTAIN = 0
"""Stands for no event. It fills up a short list of parts."""
K, CONDITION, PARTS = 0, 1, slice(2, None)
"""The columns of `facts`. Conditions are numbered apart from events."""

_WIDTH = 3 + MAX_ARITY


class Numbering(dict[Event, int]):
    """Numbers an event when it is first looked up. Any thread may do so."""

    def __init__(self) -> None:
        self.events = [Event(0, "", "")]
        self._conditions = {self.events[CERTAIN].condition: CERTAIN}
        self._facts = array("i", [CERTAIN] * _WIDTH)
        self._bars: dict[int, dict[str, tuple[int, ...]]] = {k: {} for k in ORDERS}
        self._nodes: dict[int, dict[str, tuple[int, ...]]] = {k: {} for k in ORDERS}
        self._lock = threading.RLock()

    def __missing__(self, event: Event) -> int:
        with self._lock:
            if event not in self:
                lower = [self[part] for part in parts(event)] if event.k > 1 else []
                condition = self._conditions.setdefault(event.condition, len(self._conditions))
                self._facts.extend([event.k, condition, *lower] + [CERTAIN] * (_WIDTH - 2 - len(lower)))
                self.events.append(event)
                self[event] = len(self.events) - 1
            return self[event]

    @property
    def size(self) -> int:
        """How many events and trees it remembers."""
        return len(self) + sum(len(self._bars[k]) + len(self._nodes[k]) for k in ORDERS)

    def facts(self, numbers: Numbers, columns: int | slice = slice(None)) -> Numbers:
        """A row for each event: its order, its condition's number, and the numbers of its parts."""
        with self._lock:  # an array cannot grow while it is viewed
            return np.frombuffer(self._facts, np.intc).reshape(-1, _WIDTH)[numbers, columns].astype(np.intp)

    def parts(self, numbers: Numbers) -> tuple[Numbers, Numbers]:
        """For every part of these events: its event's index among them, and its own number."""
        with self._lock:
            parts = np.frombuffer(self._facts, np.intc).reshape(-1, _WIDTH).take(numbers, axis=0)
        parts[:, : PARTS.start] = CERTAIN
        found = np.flatnonzero(parts != CERTAIN)
        return found // _WIDTH, parts.ravel()[found].astype(np.intp)

    def outcomes(self, numbers: Numbers) -> Floats:
        """How many outcomes the choice has that each of these events, of k = 1 or `CERTAIN`, is one of."""
        counts = np.ones(numbers.max() + 1)
        for number in np.flatnonzero(np.bincount(numbers)).tolist():
            counts[number] = OUTCOMES.get(self.events[number].given, 1)
        return counts[numbers]

    def of_bar(self, tree: str, k: int) -> tuple[int, ...]:
        """The numbers of `bar_events`. Keeping the events instead would slow the garbage collector."""
        numbers = self._bars[k].get(tree)
        if numbers is None:
            numbers = self._bars[k][tree] = (self[start_event(tree, k)], *self._within(tree, k))
        return numbers

    def _within(self, tree: str, k: int) -> tuple[int, ...]:
        known = self._nodes[k]
        numbers = tuple(map(self.__getitem__, node_events(tree, k)))
        for child in split(tree)[1]:
            if child not in known:
                known[child] = self._within(child, k)
            numbers += known[child]
        return numbers
