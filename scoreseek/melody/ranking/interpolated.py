"""The improved tree models: Kneser-Ney smoothing, with counts for each section of the melody.

Every event takes a share of the next simpler model: that of the whole song, and then of each lower order.
A lower order counts in how many different forks an event occurs, not how often, because it is asked mostly
about forks that the song has never had (Kneser and Ney, "Improved backing-off for m-gram language
modeling", 1995).
"""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from scoreseek.melody.ranking.automaton import DISCOUNT, Amount, Smoothed
from scoreseek.melody.ranking.forks import Event, Forest
from scoreseek.melody.ranking.numbering import CONDITION, PARTS, K, Numbering, Numbers
from scoreseek.metrics import Floats

SECTIONS = 6
ANYWHERE = 0  # in place of a section, which is numbered from 1
REACH = 0.85  # a bar is counted in each section whose middle is this near, in sections
STRENGTH = 1.0  # counts lent to the simpler model, besides the discounts

_SLOTS = SECTIONS + 1  # a key is a number times this, plus a section


def interpolate(count: Amount, kinds: Amount, total: Amount, lower: Amount, discount: float) -> Amount:
    """The probability of an outcome seen `count` times of `total`, among `kinds` different outcomes."""
    return (count - discount * (count > 0) + (discount * kinds + STRENGTH) * lower) / (total + STRENGTH)


def places(forest: Forest) -> list[float]:
    """Of each bar's middle, from 0 to SECTIONS."""
    return [(bar + 0.5) / len(forest) * SECTIONS for bar in range(len(forest))]


class Counts(NamedTuple):
    """What a song has seen: events in sections, their conditions in the same sections, and how often."""

    events: Numbers
    conditions: Numbers
    times: Numbers

    @classmethod
    def of(cls, forests: Sequence[Forest], k: int, numbering: Numbering) -> "Counts":
        bars = [numbering.of_bar(bar, k) for forest in forests for bar in forest]
        seen = np.fromiter(chain.from_iterable(bars), np.intp)
        place = np.repeat([*chain.from_iterable(map(places, forests))], [*map(len, bars)])
        which, section = np.nonzero(abs(place[:, None] - 0.5 - np.arange(SECTIONS)) <= REACH)
        keys = [seen[which] * _SLOTS + section + 1]
        while len(seen):
            keys.append(seen * _SLOTS + ANYWHERE)
            seen = numbering.parts(np.unique(seen))[1]
        events, times = np.unique(np.concatenate(keys), return_counts=True)
        return cls(events, _conditions(events, numbering), times)


class Models:
    """Several songs' models, asked about many events at once."""

    def __init__(self, songs: Sequence[Counts], numbering: Numbering, discount: float = DISCOUNT) -> None:
        self.numbering, self._discount = numbering, discount
        self._count = len(songs)
        self._song = np.repeat(np.arange(len(songs)), [len(song.times) for song in songs])
        self._seen = Counts(*map(np.concatenate, zip(*songs, strict=True)))

    def probabilities(self, numbers: Numbers, sections: Numbers) -> Floats:
        """A row for each of these events, in its section, and a column for each song."""
        keys, asked = np.unique(numbers * _SLOTS + sections, return_inverse=True)
        return self._smoothed(keys, self.anywhere(keys // _SLOTS))[asked]

    def anywhere(self, numbers: Numbers) -> Floats:
        """The same, whatever the section. The events are of one order, or `CERTAIN`."""
        numbers, asked = np.unique(numbers, return_inverse=True)
        known = self.numbering.facts(numbers)
        if known[-1, K] > 1:
            parts = known[:, PARTS][:, known[:, PARTS].any(axis=0)].T
            lower = self.anywhere(parts.ravel()).reshape(*parts.shape, -1).prod(axis=0)
        else:
            lower = 1 / self.numbering.outcomes(numbers)[:, None]
        return self._smoothed(numbers * _SLOTS + ANYWHERE, lower)[asked]

    def _smoothed(self, keys: Numbers, lower: Floats) -> Floats:
        conditions, of_key = np.unique(_conditions(keys, self.numbering), return_inverse=True)
        counts, _ = self._tally(keys, self._seen.events)
        totals, kinds = self._tally(conditions, self._seen.conditions)
        return interpolate(counts, kinds[of_key], totals[of_key], lower, self._discount)

    def _tally(self, keys: Numbers, seen: Numbers) -> tuple[Floats, Floats]:
        """For each of the ascending keys and each song: how often it was seen, and in how many entries."""
        rows = np.full(keys[-1] + 2, -1)
        rows[keys] = np.arange(len(keys))
        row = rows.take(seen, mode="clip")
        found = np.flatnonzero(row >= 0)
        cells, size = row[found] * self._count + self._song[found], len(keys) * self._count
        times, entries = np.bincount(cells, self._seen.times[found], size), np.bincount(cells, None, size)
        return times.reshape(-1, self._count).astype(float), entries.reshape(-1, self._count).astype(float)


class Interpolated(Smoothed):
    """One song's model, whatever the section, opened up for an explanation."""

    def __init__(self, song: Counts, numbering: Numbering, discount: float = DISCOUNT) -> None:
        self._discount = discount
        entries = zip(song.events.tolist(), song.times.tolist(), strict=True)
        super().__init__(
            Counter({numbering.events[key // _SLOTS]: n for key, n in entries if key % _SLOTS == ANYWHERE})
        )

    def _estimate(self, event: Event) -> float:
        kinds = len(self._seen.get(event.condition, ()))
        return interpolate(self.counts[event], kinds, self.total(event), self._lower(event), self._discount)


def _conditions(keys: Numbers, numbering: Numbering) -> Numbers:
    numbers, sections = np.divmod(keys, _SLOTS)
    return numbering.facts(numbers, CONDITION) * _SLOTS + sections
