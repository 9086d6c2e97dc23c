"""A number for each event, so that many events and songs can be handled at once, in arrays."""

import threading
from array import array

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.grid import MAX_ARITY
from scoreseek.melody.ranking.forks import Event, node_events, parts, start_event, subtrees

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
        self._bars: dict[tuple[str, int], tuple[int, ...]] = {}
        self._nodes: dict[tuple[str, int], tuple[int, ...]] = {}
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
        return len(self) + len(self._bars) + len(self._nodes)

    def facts(self, numbers: Numbers) -> Numbers:
        """A row for each event: its order, its condition's number, and the numbers of its parts."""
        with self._lock:  # an array cannot grow while it is viewed
            return np.frombuffer(self._facts, np.intc).reshape(-1, _WIDTH)[numbers].astype(np.intp)

    def of_bar(self, tree: str, k: int) -> tuple[int, ...]:
        """The numbers of `bar_events`. Keeping the events instead would slow the garbage collector."""
        numbers = self._bars.get((tree, k))
        if numbers is None:
            start = (self[start_event(tree, k)],)
            numbers = self._bars[tree, k] = sum([self._of_node(node, k) for node in subtrees(tree)], start)
        return numbers

    def _of_node(self, tree: str, k: int) -> tuple[int, ...]:
        numbers = self._nodes.get((tree, k))
        if numbers is None:
            numbers = self._nodes[tree, k] = tuple(map(self.__getitem__, node_events(tree, k)))
        return numbers
