"""Tables that score a query against many songs or melodies at once, kept from one collection to the next."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, TypeVar

import numpy as np

from scoreseek.melody.ranking.features import Features
from scoreseek.metrics import Floats

Item = TypeVar("Item", bound=Hashable)
Scores = Callable[[Features], Floats]

_FEW = 0.2  # the share of new items that get a table of their own


class Batches(Generic[Item]):
    """An edit, or leaving one melody out, changes few items: the last table serves for all the others."""

    def __init__(self, prepare: Callable[[Sequence[Item]], Scores]) -> None:
        self._prepare = prepare
        self._last: tuple[dict[Item, int], Scores] | None = None

    def scorer(self, items: Sequence[Item]) -> Scores:
        """Gives a query's score against each of these items."""
        last = self._last
        if last is None or sum(item not in last[0] for item in items) > _FEW * len(items):
            last = self._last = {item: place for place, item in enumerate(items)}, self._prepare(items)
        known, of_known = last
        places = np.array([known.get(item, -1) for item in items])
        new = np.flatnonzero(places < 0)
        of_new = self._prepare([items[place] for place in new.tolist()]) if len(new) else None

        def scores(query: Features) -> Floats:
            found = of_known(query)[places]
            if of_new:
                found[new] = of_new(query)
            return found

        return scores
