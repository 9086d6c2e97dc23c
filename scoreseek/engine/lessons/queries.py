"""A query's score on one staff, part by part."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from scoreseek.engine.pages.records import PageStaff
from scoreseek.engine.pages.searching import Search
from scoreseek.errors import InputError
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.search.index import Explanation
from scoreseek.notation.tokens import split_token
from scoreseek.queries.query import And, Not, Or, Query, SymbolTerm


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


@dataclass(frozen=True)
class Scored:
    whole: Part
    place: int  # of the staff among all, from 1
    staves: int


def score(search: Search, query: Query | str, tolerance: int, threshold: float, staff: PageStaff) -> Scored:
    """A transcription is ignored: it would make every probability 0 or 1."""
    results = search(query, tolerance, testing=True, lowest=threshold)
    rank = next((rank for rank in results.ranks_on(staff.page) if results.hit(rank).staff == staff.id), None)
    if rank is None:
        raise InputError("this staff is not in the index: choose a written one")

    def part(query: Query) -> Part:
        operands = (
            query.parts if isinstance(query, And | Or) else [query.part] if isinstance(query, Not) else []
        )
        explanation = replace(results, query=query).explain(results.hit(rank))
        return Part(query, explanation, tuple(map(part, operands)))

    return Scored(part(results.query), rank + 1, len(results.scores))


def example(reading: Reading) -> Query:
    """(a OR b) AND NOT c, from symbols that the recogniser is unsure of, so that the numbers differ."""
    if len(reading.spots) < 3:
        raise InputError("this staff has too few symbols for an example: choose another, or type a query")
    unsure = sorted(reading.spots, key=lambda token: abs(reading.spots[token].probability - 0.5))[:3]
    unsure.sort(key=lambda token: -reading.spots[token].probability)
    high, middle, low = (SymbolTerm(*split_token(token)) for token in unsure)
    return And((Or((high, middle)), Not(low)))
