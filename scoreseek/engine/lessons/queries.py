"""A query's score on one staff, part by part."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from math import sqrt

import numpy as np

from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.pages.searching import Search
from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.index import Explanation
from scoreseek.metrics import Floats
from scoreseek.notation.tokens import split_token
from scoreseek.queries.query import And, Not, Or, Query, SymbolTerm

_TRIED = 5  # symbols of this staff, and as many of the others


@dataclass(frozen=True, eq=False)
class Part:
    query: Query
    explanation: Explanation  # as if this part were the whole query
    operands: tuple["Part", ...]

    @property
    def probability(self) -> float:
        return self.explanation.probability

    def inside_out(self) -> Iterator["Part"]:
        """Each part after its operands."""
        for operand in self.operands:
            yield from operand.inside_out()
        yield self


@dataclass(frozen=True, eq=False)
class Scored:
    whole: Part
    place: int  # of the staff among all, from 1
    scores: Floats  # of all staves, the highest first

    def hits(self, percent: int) -> int:
        return int(np.count_nonzero(self.scores >= percent / 100))

    def next_threshold(self, percent: int, direction: int) -> int:
        """The nearest whole percent, upwards or downwards, that gives other hits, if any does."""
        onwards = range(percent, 101) if direction > 0 else range(percent, 0, -1)
        return next((other for other in onwards if self.hits(other) != self.hits(percent)), percent)


def score(search: Search, query: Query | str, tolerance: int, staff: PageStaff) -> Scored:
    """A transcription is ignored: it would make every probability 0 or 1."""
    results = search(query, tolerance, testing=True, lowest=0.01)
    rank = next((rank for rank in results.ranks_on(staff.page) if results.hit(rank).staff == staff.id), None)
    if rank is None:
        raise InputError("this staff is not in the index: choose a written one")

    def part(query: Query) -> Part:
        operands = (
            query.parts if isinstance(query, And | Or) else [query.part] if isinstance(query, Not) else []
        )
        explanation = replace(results, query=query).explain(results.hit(rank))
        return Part(query, explanation, tuple(map(part, operands)))

    return Scored(part(results.query), rank + 1, results.scores)


def most_telling(staves: Iterable[PageStaff]) -> PageStaff | None:
    """The one whose three least sure entries in the index leave the most doubt."""

    def doubt(staff: PageStaff) -> float:
        chances = (spot.probability for spot in staff.recognised.spots.values())
        return sum(sorted(sqrt(max(p * (1 - p), 0)) for p in chances)[-3:])

    return max(staves, key=doubt, default=None)


def example(reading: Reading, others: Sequence[Reading]) -> Query:
    """(a OR b) AND NOT c, from symbols that the recogniser is unsure of.

    They are chosen so that moving the threshold either way changes the hits, this staff among them.
    """
    if len(reading.spots) < 3:
        raise InputError("this staff has too few symbols for an example: choose another, or type a query")
    readings = [reading, *others]
    held = {
        token: np.array([it.spots[token].probability if token in it.spots else 0 for it in readings])
        for token in sorted({token for it in readings for token in it.spots})
    }
    here = sorted(reading.spots, key=lambda token: abs(held[token][0] - 0.5))[:_TRIED]
    anywhere = sorted(held, key=lambda token: -len(_stops(held[token])))[:_TRIED]

    def merit(tokens: tuple[str, ...]) -> tuple[int, ...]:
        a, b, c = (held[token] for token in tokens)
        scores = np.minimum(np.maximum(a, b), 1 - c)
        stops, own = _stops(scores), _stops(np.array([a[0], b[0], c[0]]))
        return len({stop < 50 for stop in stops}), len(_stops(scores[:1])), len(own), len(stops)

    tokens = max(permutations(dict.fromkeys(here + anywhere), 3), key=merit)
    a, b, c = (SymbolTerm(*split_token(token)) for token in tokens)
    return And((Or((a, b)), Not(c)))


def _stops(scores: Floats) -> list[int]:
    """The thresholds, in percent, that are the last to let some staff through."""
    percents = np.unique(np.floor(100 * scores.astype(float)))
    return [int(percent) for percent in percents if 1 <= percent < 99]
