"""A number for each event, so that many events and songs can be handled at once, in arrays."""

import threading
from array import array
from functools import lru_cache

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


class _Numbering(dict[Event, int]):
    """One serves the whole program, so that any song's counts fit any query. Any thread may add to it."""

    def __init__(self) -> None:
        self.events = [Event(0, "", "")]
        self._conditions = {self.events[CERTAIN].condition: CERTAIN}
        self._facts = array("i", [CERTAIN] * _WIDTH)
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

    def facts(self, numbers: Numbers) -> Numbers:
        with self._lock:  # an array cannot grow while it is viewed
            return np.frombuffer(self._facts, np.intc).reshape(-1, _WIDTH)[numbers].astype(np.intp)


_numbering = _Numbering()
number, event_numbered, facts = _numbering.__getitem__, _numbering.events.__getitem__, _numbering.facts


@lru_cache(maxsize=1 << 17)
def bar_numbers(tree: str, k: int) -> tuple[int, ...]:
    """Of `bar_events`. Keeping numbers and not events spares the garbage collector a quarter of the time."""
    return sum([_node_numbers(node, k) for node in subtrees(tree)], (number(start_event(tree, k)),))


@lru_cache(maxsize=1 << 17)
def _node_numbers(tree: str, k: int) -> tuple[int, ...]:
    return tuple(map(number, node_events(tree, k)))
