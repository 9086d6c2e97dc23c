"""The probabilistic index: a score for every staff, and the reasons for one staff's score."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial, reduce
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np

from scoreseek.manuscript.search.packing import CERTAIN
from scoreseek.manuscript.search.table import Array, Table, joined, read_table
from scoreseek.manuscript.search.voices import Voices, part_of
from scoreseek.notation.tokens import GAP
from scoreseek.queries.query import And, Not, Or, Query, SymbolTerm, Term, check_tolerance, terms

if TYPE_CHECKING:
    from scipy.sparse import csc_array

    from scoreseek.manuscript.search.sequences import Matcher

QUICK_FROM = 0.01
_LIKELY = 0.5  # the share of its term's probability from which a further occurrence counts
_BATCH = 4096  # readings unpacked at once, which bounds the working memory

Readings = Callable[[list[int]], Iterable[bytes]]
"""Gives the packed readings of the staves with these ids."""

Openings = Mapping[int, Sequence[float]]
"""By the ids of staves, the columns where another voice begins."""
_NONE: Openings = {}


@dataclass(frozen=True)
class Mark:
    """A matched symbol, between two columns of a staff's strip."""

    staff: int
    left: int
    right: int
    token: str
    probability: float


@dataclass(frozen=True)
class Evidence:
    term: Term
    probability: float  # that the staff holds the term, before any NOT
    negated: bool  # whether the query wants it absent
    marks: tuple[Mark, ...]  # its likeliest place; they may run on to the next staff
    approximate: bool = False  # whether that place has a changed, added or missing note
    occurrences: tuple[
        tuple[Mark, ...], ...
    ] = ()  # that place and every other likely one, from left to right


@dataclass(frozen=True)
class Explanation:
    probability: float
    terms: tuple[Evidence, ...]  # in the query's order
    limiting: Evidence  # the term whose probability, or its complement, became the score

    def occurrences(self, least: float | None = None) -> list[tuple[Mark, ...]]:
        """Of the terms that the query wants and that reach `least`, by default half of the score."""
        least = self.probability / 2 if least is None else least
        terms = (term for term in self.terms if not term.negated and term.probability >= least)
        return list(dict.fromkeys(marks for term in terms for marks in term.occurrences))


class Index:
    """Staves in reading order. It never changes once built, so threads can share it."""

    def __init__(
        self,
        ids: Array,
        continues: Array,
        table: Table,
        numbers: dict[str, int],
        openings: Openings = _NONE,
        whole: "Index | None" = None,
    ) -> None:
        """If these are only some of the staves, the `whole` knows where their voices begin and end."""
        self.ids, self.table, self._numbers = ids, table, numbers
        self.openings = self._slots_at(openings)  # those that no melody is followed into, in order
        self.continues = continues & (np.arange(len(ids)) > 0)
        self.numbered_tokens = tuple(numbers)
        find = partial(Voices.of, table, self.numbered_tokens, self.continues, self.openings)
        self._voices: Callable[[], Voices] = cache(
            partial(part_of, whole._voices, whole.ids, ids, find) if whole else find
        )
        self._matchers: dict[bool, Matcher] = {}

    @classmethod
    def of(cls, staves: Iterable[tuple[int, bytes, bool]]) -> "Index":
        """From (id, packed reading, whether the music runs on from the staff before)."""
        listed, numbers = list(staves), {GAP: 0}
        ids, readings, continues = zip(*listed, strict=True) if listed else ((), (), ())
        return cls(np.array(ids, np.int64), np.array(continues, bool), _read(readings, numbers), numbers)

    def updated(
        self,
        ids: Array,
        continues: Array,
        changed: Array,
        readings: Readings,
        openings: Openings = _NONE,
        whole: "Index | None" = None,
    ) -> "Index":
        """An index of `ids`. Only the readings that have changed, or that this one lacks, are asked for."""
        numbers = dict(self._numbers)
        kept = np.isin(ids, self.ids) & ~np.isin(ids, changed)
        fresh = _read(readings(ids[~kept].tolist()), numbers)
        if not kept.any():
            return Index(ids, continues, fresh, numbers, openings, whole)
        rows, by_id = np.cumsum(~kept) - 1, np.argsort(self.ids, kind="stable")
        rows[kept] = by_id[np.searchsorted(self.ids, ids[kept], sorter=by_id)]
        starts = np.flatnonzero(np.diff(kept, prepend=-1) | (np.diff(rows, prepend=0) != 1)).tolist()
        runs = (
            (self.table if kept[start] else fresh).staves(rows[start], rows[stop - 1] + 1)
            for start, stop in pairwise([*starts, len(ids)])
        )
        return Index(ids, continues, joined([*runs]), numbers, openings, whole)

    @cached_property
    def tokens(self) -> frozenset[str]:
        """Every symbol that some staff may hold."""
        present = np.zeros(len(self._numbers), bool)
        present[self.table.spot_tokens] = present[self.table.choice_tokens] = True
        return frozenset(self.numbered_tokens[number] for number in np.flatnonzero(present)) - {GAP}

    def matcher(self, quick: bool) -> "Matcher":
        from scoreseek.manuscript.search.sequences import QUICK, THOROUGH, Matcher

        if quick not in self._matchers:
            effort = QUICK if quick else THOROUGH
            self._matchers[quick] = Matcher(
                self.table, self.numbered_tokens, self.continues, self.openings, self._voices, effort
            )
        return self._matchers[quick]

    def scores(self, query: Query, tolerance: int = 0, *, quick: bool = False) -> Array:
        """The probability that each staff answers the query, in the order of `ids`.

        With `quick`, sequences leave out the least likely paths: use it for thresholds from `QUICK_FROM` up.
        """
        check_tolerance(tolerance)

        def score(term: Term) -> Array:
            if isinstance(term, SymbolTerm):
                return self._symbol_scores(term)
            return self.matcher(quick).scores(term, tolerance, range(len(self.ids)))

        return _combined(query, score)

    def explain(self, query: Query, staff: int, tolerance: int = 0, *, quick: bool = False) -> Explanation:
        """Why the staff with this id has its score."""
        check_tolerance(tolerance)
        row = np.flatnonzero(self.ids == staff).item()
        places = {term: self._place(term, row, tolerance, quick) for term in terms(query)}

        def walk(part: Query, negated: bool) -> Explanation:
            if isinstance(part, Not):
                inner = walk(part.part, not negated)
                return Explanation(1 - inner.probability, inner.terms, inner.limiting)
            if isinstance(part, And | Or):
                inners = [walk(inner, negated) for inner in part.parts]
                decisive = (min if isinstance(part, And) else max)(
                    inners, key=lambda inner: inner.probability
                )
                every = tuple(term for inner in inners for term in inner.terms)
                return Explanation(decisive.probability, every, decisive.limiting)
            evidence = replace(places[part], negated=negated)
            return Explanation(evidence.probability, (evidence,), evidence)

        return walk(query, False)

    def mark(self, slot: int, *choices: int) -> Mark:
        """A slot of `table`, with the token of the first of `choices` and the probability of them all."""
        table = self.table
        left, right = table.slot_columns[slot].tolist()
        token = self.numbered_tokens[table.choice_tokens[choices[0]]]
        probability = sum(map(table.choice_shares.item, choices)) / CERTAIN
        return Mark(int(self.ids[table.staff_of(slot)]), left, right, token, probability)

    @cached_property
    def _postings(self) -> "csc_array":
        """The spots' shares as (staves, tokens), stored token by token."""
        from scipy.sparse import csr_array

        table, shape = self.table, (len(self.ids), len(self._numbers))
        return csr_array((table.spot_shares, table.spot_tokens, table.first_spot), shape).tocsc()

    def _slots_at(self, openings: Openings) -> Array:
        slots = set()
        for row in np.flatnonzero(np.isin(self.ids, [*openings])).tolist():
            first, stop = self.table.first_slot[row : row + 2]
            centres = self.table.slot_columns[first:stop].mean(axis=1)
            slots |= {first + np.count_nonzero(centres < column) for column in openings[self.ids[row]]}
        return np.array(sorted(slots), np.int64)

    def _wanted(self, symbol: SymbolTerm) -> Array:
        return np.array([token != GAP and symbol.matches(token) for token in self.numbered_tokens])

    def _symbol_scores(self, symbol: SymbolTerm) -> Array:
        table = self.table
        if not symbol.is_token:
            from scoreseek.manuscript.search.kernels import peaks

            spots = table.first_spot, table.spot_tokens, table.spot_shares
            return peaks(table.lattices, spots, self._wanted(symbol)) / CERTAIN
        scores = np.zeros(len(self.ids))
        if (token := self._numbers.get(str(symbol))) is not None:
            postings = self._postings
            own = slice(*postings.indptr[token : token + 2])
            scores[postings.indices[own]] = postings.data[own] / CERTAIN
        return scores

    def _place(self, term: Term, row: int, tolerance: int, quick: bool) -> Evidence:
        if isinstance(term, SymbolTerm):
            return self._symbol_places(term, row)
        matcher = self.matcher(quick)
        exact, score = (matcher.scores(term, errors, range(row, row + 1)).item() for errors in (0, tolerance))
        approximate = exact < score / 2
        if not (path := matcher.likeliest_match(term, row, approximate) if score else []):
            return Evidence(term, score, False, ())
        paths = [path, *matcher.further_matches(term, row, tolerance, path, _LIKELY * score)]
        marks = [tuple(self.mark(slot, choice) for slot, choice in it) for it in paths]
        ordered = tuple(own for _, own in sorted(zip(paths, marks, strict=True), key=lambda it: it[0]))
        return Evidence(term, score, False, marks[0], approximate, ordered)

    def _symbol_places(self, symbol: SymbolTerm, row: int) -> Evidence:
        spots, slots = self._symbol_marks(symbol, row)
        best = max(spots if symbol.is_token else spots + slots, key=lambda it: it.probability, default=None)
        if best is None:
            return Evidence(symbol, 0.0, False, ())
        likely = (mark for mark in slots if mark.probability >= _LIKELY * best.probability)
        others = (mark for mark in likely if not mark.left <= (best.left + best.right) / 2 <= mark.right)
        ordered = sorted([best, *others], key=lambda mark: mark.left)
        return Evidence(symbol, best.probability, False, (best,), False, tuple((mark,) for mark in ordered))

    def _symbol_marks(self, symbol: SymbolTerm, row: int) -> tuple[list[Mark], list[Mark]]:
        """Where each token that it stands for peaks, and the slots that may hold any."""
        table, wanted = self.table, self._wanted(symbol)
        spots, slots = [], []
        for spot in range(table.first_spot[row], table.first_spot[row + 1]):
            if wanted[token := table.spot_tokens[spot]]:
                left, right = table.spot_columns[spot].tolist()
                probability = int(table.spot_shares[spot]) / CERTAIN
                spots.append(Mark(int(self.ids[row]), left, right, self.numbered_tokens[token], probability))
        for slot in range(table.first_slot[row], table.first_slot[row + 1]):
            choices = np.arange(table.first_choice[slot], table.first_choice[slot + 1])
            if len(choices := choices[wanted[table.choice_tokens[choices]]]):
                slots.append(self.mark(slot, *choices))
        return spots, slots


def _combined(query: Query, score: Callable[[Term], Array]) -> Array:
    if isinstance(query, Not):
        return 1 - _combined(query.part, score)
    if isinstance(query, And | Or):
        parts = (_combined(part, score) for part in query.parts)
        return reduce(np.minimum if isinstance(query, And) else np.maximum, parts)
    return score(query)


def _read(readings: Iterable[bytes], numbers: dict[str, int]) -> Table:
    remaining, tables = iter(readings), [read_table([], numbers)]
    while batch := list(islice(remaining, _BATCH)):
        tables.append(read_table(batch, numbers))
    return joined(tables)
