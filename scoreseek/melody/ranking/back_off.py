"""The paper's model of many songs at once, as weights that a query's events add up.

Under `BackOff`, an unseen event's log-probability is that of its parts, plus a weight of its condition. A
seen event differs from that by a weight of its own. So a melody's log-likelihood is a sum of weights over its
events, their parts and all their conditions, and only what a song has seen has any weight.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from scoreseek.melody.ranking.automaton import add_one, discounted, left_to_unseen
from scoreseek.melody.ranking.forks import Forest, forest_event
from scoreseek.melody.ranking.numbering import CONDITION, Numbering, Numbers
from scoreseek.melody.ranking.postings import Postings, sums
from scoreseek.metrics import Floats

_STEP = 2.0**-36


class _Order(NamedTuple):
    """The events of one order that each song has seen, by event and then by song."""

    events: Numbers
    songs: Numbers
    counts: Floats
    wholes: Numbers  # with `parts`: the entries of the next higher order, and those here that they consist of
    parts: Numbers


class BackOffWeights:
    def __init__(
        self, songs: Sequence[Sequence[Forest]], k: int, discount: float, numbering: Numbering
    ) -> None:
        self._songs, self._k, self._numbering = len(songs), k, numbering
        self._weights: list[tuple[Postings, Postings]] = []  # of events and of conditions, from k = 1 up
        orders = self._orders(songs)
        lower = 1 / numbering.outcomes(orders[0].events)
        for order, higher in zip(orders, [*orders[1:], None], strict=True):
            keys = numbering.facts(order.events, CONDITION) * len(songs) + order.songs
            conditions, within = np.unique(keys, return_inverse=True)
            totals = sums(within, order.counts)[within]
            if order is orders[0]:
                seen, factors = (
                    add_one(order.counts, totals, lower),
                    add_one(0 * totals, totals, lower) / lower,
                )
            else:
                unseen, kinds = (1 - sums(within, lower))[within], np.bincount(within)[within].astype(float)
                seen = discounted(order.counts, totals, unseen, discount)
                factors = left_to_unseen(kinds, totals, unseen, discount)
            of_conditions = np.empty(len(conditions))
            of_conditions[within] = _log(factors)
            own = Postings(order.events, order.songs, _log(seen / lower / factors))
            self._weights.append((own, Postings(*np.divmod(conditions, len(songs)), of_conditions)))
            if higher:
                lower = np.ones(len(higher.events))
                np.multiply.at(lower, order.wholes, seen[order.parts])

    def log_likelihoods(self, forest: Forest) -> Floats:
        """Under each song's model."""
        numbering, scores = self._numbering, np.zeros(self._songs)
        events = np.fromiter(chain.from_iterable(numbering.of_bar(bar, self._k) for bar in forest), np.intp)
        times: Floats = np.ones(len(events))
        for k in range(self._k, 0, -1):
            if k == 2:
                events, times = np.append(events, numbering[forest_event(forest)]), np.append(times, 1)
            events, places = np.unique(events, return_inverse=True)
            times = sums(places, times)
            own, of_conditions = self._weights[k - 1]
            scores += own.sum(events, times, self._songs)
            conditions, within = np.unique(numbering.facts(events, CONDITION), return_inverse=True)
            scores += of_conditions.sum(conditions, sums(within, times), self._songs)
            if k > 1:
                wholes, events = numbering.parts(events)
                times = times[wholes]
        return scores - times @ _log(numbering.outcomes(events))

    def _orders(self, songs: Sequence[Sequence[Forest]]) -> list[_Order]:
        """From k = 1 up. The events of a lower order are the parts of those of the next higher one."""
        numbering, forests = self._numbering, [*chain.from_iterable(songs)]
        owners = np.repeat(np.arange(len(songs)), [*map(len, songs)])
        bars = [numbering.of_bar(bar, self._k) for forest in forests for bar in forest]
        events = np.fromiter(chain.from_iterable(bars), np.intp)
        song = owners.repeat([*map(len, forests)]).repeat([*map(len, bars)])
        counts: Floats = np.ones(len(events))
        wholes, orders = np.empty(0, np.intp), []
        for k in range(self._k, 0, -1):
            joins = [numbering[forest_event(forest)] for forest in forests] if k == 2 else []
            keys = np.append(
                events * len(songs) + song, np.array(joins, np.intp) * len(songs) + owners[: len(joins)]
            )
            keys, places = np.unique(keys, return_inverse=True)
            all_counts = sums(places, np.append(counts, np.ones(len(joins))))
            counts = sums(places[: len(counts)], counts, len(keys))  # the joins' parts are not counted
            events, song = np.divmod(keys, len(songs))
            orders.append(_Order(events, song, all_counts, wholes, places[: len(wholes)]))
            wholes, events = numbering.parts(events)
            song, counts = song[wholes], counts[wholes]
        return orders[::-1]


def _log(values: Floats) -> Floats:
    """Rounded, so that sums are exact: equal models tie, in whatever order their events were numbered."""
    return np.rint(np.log(values) / _STEP) * _STEP
