"""Scores and places of sequence terms. Importing this loads numba, which single symbols do not need."""

import heapq
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from scoreseek.manuscript.search import kernels, prefilter
from scoreseek.manuscript.search.packing import CERTAIN
from scoreseek.manuscript.search.patterns import (
    BY_TOKEN,
    CLEF,
    MATCHED,
    Pattern,
    leap_ranges,
    note_roles,
    pattern_of,
)
from scoreseek.manuscript.search.table import Array, Table
from scoreseek.queries.query import Melodic, Row

NEAR_MATCH = 0.75  # the weight of a match with one error: under an exact one, over the usual threshold
_SHORTEST_TOLERANT = 3  # notes; with one error, fewer would match almost anything

Path = list[tuple[int, int]]
"""The slot and the choice of each matched symbol."""


class Effort(NamedTuple):
    least_share: int  # a match may start only where choices at least this likely could complete it
    negligible: float  # paths are no longer followed once they are less likely


THOROUGH = Effort(0, 1e-7)
QUICK = Effort(round(0.003 * CERTAIN), 1e-4)


class Matcher:
    def __init__(
        self, table: Table, tokens: Sequence[str], continues: Array, openings: Array, effort: Effort
    ) -> None:
        self._table, self._tokens, self._continues, self._effort = table, tokens, continues, effort
        self._roles, self._openings = note_roles(tokens), openings
        self._outlines, self._clefs, self._clef_slots = prefilter.leap_outlines(
            table.lattices, continues, *self._roles, effort.least_share
        )
        breaks = np.append(np.flatnonzero(~continues), len(continues))
        self._run_ends = breaks[np.cumsum(~continues)]  # for each staff, the next that does not continue it

    def scores(self, term: Row | Melodic, tolerance: int, rows: range, prefiltered: bool = True) -> Array:
        """The scores of some staves. Tests turn the prefilter off, to check that it loses no match."""
        pattern, scan, weigh = self._stages(term, rows)

        def probabilities(tolerant: bool) -> Array:
            possible, starts = scan(tolerant)
            if not prefiltered:
                possible[:] = starts[:] = True
            chosen, found = np.flatnonzero(possible[: len(rows)]), np.zeros(len(rows))
            found[chosen] = weigh(chosen + rows.start, starts, tolerant)
            return np.minimum(found, 1)

        exact = probabilities(False)
        if not tolerance or pattern.length < _SHORTEST_TOLERANT:
            return exact
        return exact + NEAR_MATCH * np.maximum(probabilities(True) - exact, 0)

    def further_matches(
        self, term: Row | Melodic, staff: int, tolerance: int, first: Path, least: float
    ) -> list[Path]:
        """Those besides `first` that are as likely as `least`. Exact ones may overlap; near ones may not."""
        pattern, scan, weigh = self._stages(term, range(staff, staff + 1))
        own, found = slice(*self._table.first_slot[staff : staff + 2]), [first]
        for tolerant in (False, True)[: 1 + (tolerance and pattern.length >= _SHORTEST_TOLERANT)]:
            _, starts = scan(tolerant)
            slots = own.start + np.flatnonzero(starts[own])
            for slot in slots.tolist():
                starts[own] = False
                starts[slot] = True
                if slot != first[0][0] and weigh(np.array([staff]), starts, tolerant).item() >= least:
                    path = self.likeliest_match(term, staff, tolerant, slot)
                    if path and not (
                        tolerant and any(it[0][0] <= path[-1][0] and slot <= it[-1][0] for it in found)
                    ):
                        found.append(path)
        return found[1:]

    def _stages(
        self, term: Row | Melodic, rows: range
    ) -> tuple[Pattern, Callable[..., Any], Callable[..., Array]]:
        """The scan for where it could start on some staves, and the probability of its starting there."""
        pattern = pattern_of(term, self._tokens, *self._roles)
        table, first_slot = self._table, self._table.first_slot
        runs_on = self._continues & isinstance(term, Melodic)
        stop = self._run_ends[rows[-1]] if rows else 0
        bounds = first_slot[rows.start : stop + 1]
        if isinstance(term, Row) or pattern.compares == BY_TOKEN:
            lattices = bounds, *table.lattices[1:]
            outlines, fits = prefilter.token_outlines(lattices, pattern, self._effort.least_share)
        else:
            outlines, fits = self._outlines, prefilter.leap_fits(leap_ranges(term))
        context = self._clefs, self._clef_slots, self._ends(term), self._stops(term)

        def weigh(staves: Array, starts: Array, tolerant: bool) -> Array:
            negligible = self._effort.negligible
            return kernels.match_probabilities(
                table.lattices, pattern, context, staves, starts, tolerant, negligible
            )

        scan = partial(
            prefilter.possible_starts, bounds, runs_on[rows.start : stop], outlines, fits, pattern.length
        )
        return pattern, scan, weigh

    def likeliest_match(
        self, term: Row | Melodic, staff: int, tolerant: bool, start: int | None = None
    ) -> Path:
        """Found best first, from the slot `start` or from any. It is empty if there is no match."""
        table, pattern = self._table, pattern_of(term, self._tokens, *self._roles)
        own_end, end = table.first_slot[staff + 1], self._ends(term)[staff]
        own_end = own_end if start is None else start + 1
        stops = set(self._stops(term).tolist())
        opening = (0, 0, 0, int(self._clefs[staff]), 0, 0)
        queue: list[tuple[float, int, kernels.State, tuple[tuple[int, int], ...]]]
        queue, seen = [(-1.0, int(table.first_slot[staff]), opening, ())], set()
        while queue:
            cost, slot, state, path = heapq.heappop(queue)
            if path and kernels.complete.py_func(pattern.length, state, tolerant):
                return list(path)
            if (slot, state) in seen or slot >= (end if path else own_end) or (path and slot in stops):
                continue
            seen.add((slot, state))
            waiting = 0.0  # before the match begins, all symbols but clefs are alike
            for choice in range(table.first_choice[slot], table.first_choice[slot + 1]):
                token, onward = table.choice_tokens[choice], cost * int(table.choice_shares[choice]) / CERTAIN
                role = pattern.roles[token]
                if not path and role != CLEF:
                    waiting += onward
                if path or role == CLEF or (role == MATCHED and start in (None, slot)):
                    after = kernels.advance.py_func(pattern, state, token, not path, tolerant)
                    if any(after[:3]) or (role == CLEF and not path):
                        longer = (*path, (slot, choice)) if role == MATCHED else path
                        heapq.heappush(queue, (onward, slot + 1, after, longer))
            if waiting:
                heapq.heappush(queue, (waiting, slot + 1, state, ()))
        return []

    def _stops(self, term: Row | Melodic) -> Array:
        """The slots inside staves that no match may run into. A row of symbols knows nothing of voices."""
        return self._openings[:0] if isinstance(term, Row) else self._openings

    def _ends(self, term: Row | Melodic) -> Array:
        """For each staff, the slot at which a match that starts there must stop."""
        return self._table.first_slot[1:] if isinstance(term, Row) else self._table.first_slot[self._run_ends]
