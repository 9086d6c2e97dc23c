"""Scores and places of sequence terms. Importing this loads numba, which single symbols do not need."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from scoreseek.manuscript.search import kernels, prefilter
from scoreseek.manuscript.search.packing import CERTAIN
from scoreseek.manuscript.search.patterns import (
    BY_DEGREE,
    BY_TOKEN,
    CLEF,
    MATCHED,
    Pattern,
    allowed_leaps,
    note_roles,
    pattern_of,
)
from scoreseek.manuscript.search.table import Array, Table
from scoreseek.manuscript.search.voices import Voices
from scoreseek.queries.query import SHORTEST_TOLERANT, Melodic, Row

NEAR_MATCH = 0.75  # the weight of a match with one error: under an exact one, over the usual threshold

Path = list[tuple[int, int]]
"""The slot and the choice of each matched symbol."""


class Effort(NamedTuple):
    least_share: int  # a match may start only where choices at least this likely could complete it
    negligible: float  # paths are no longer followed once they are less likely


THOROUGH = Effort(0, 1e-7)
QUICK = Effort(round(0.003 * CERTAIN), 1e-4)


class Matcher:
    def __init__(
        self,
        table: Table,
        tokens: Sequence[str],
        continues: Array,
        openings: Array,
        voices: Callable[[], Voices],
        effort: Effort,
    ) -> None:
        """`voices` is called only for a term that needs them."""
        self._find_voices = voices
        self._no_voices = Voices(
            np.zeros(len(continues), bool), *(np.zeros(len(it), np.int64) for it in (continues, openings))
        )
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
        if not tolerance or pattern.length < SHORTEST_TOLERANT:
            return exact
        return exact + NEAR_MATCH * np.maximum(probabilities(True) - exact, 0)

    def further_matches(
        self, term: Row | Melodic, staff: int, tolerance: int, first: Path, least: float
    ) -> list[Path]:
        """Those besides `first` that are as likely as `least`. Exact ones may overlap; near ones may not."""
        pattern, scan, weigh = self._stages(term, range(staff, staff + 1))
        own, found = slice(*self._table.first_slot[staff : staff + 2]), [first]
        for tolerant in (False, True)[: 1 + (tolerance and pattern.length >= SHORTEST_TOLERANT)]:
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
            outlines, fits = self._outlines, prefilter.leap_fits(allowed_leaps(term))
        context = self._clefs, self._clef_slots, self._ends(term), self._stops(term)

        def weigh(staves: Array, starts: Array, tolerant: bool) -> Array:
            negligible = self._effort.negligible
            return kernels.match_probabilities(
                table.lattices, pattern, context, self._voices(pattern), staves, starts, tolerant, negligible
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
        stops, voices = set(self._stops(term).tolist()), self._voices(pattern)
        opening = (pattern.anchor * int(voices.begins[staff]), 0, 0, int(self._clefs[staff]), 0, 0)
        queue: list[tuple[float, int, kernels.State, tuple[tuple[int, int], ...]]]
        queue, seen = [(-1.0, int(table.first_slot[staff]), opening, ())], set()
        while queue:
            cost, slot, state, path = heapq.heappop(queue)
            if path and kernels.complete.py_func(pattern.length, state, tolerant):
                return list(path)
            if (slot, state) in seen or slot >= (end if path else own_end) or (path and slot in stops):
                continue
            seen.add((slot, state))
            if slot in stops:
                state = (pattern.anchor, *state[1:])
            passed = np.searchsorted(self._openings, slot, "right") - 1
            inside = passed >= 0 and self._openings[passed] >= table.first_slot[staff]
            final = voices.finals_after[passed] if inside else voices.finals[staff]
            # Before the match begins, only clefs matter, and whether the voice has had a note.
            waiting: defaultdict[kernels.State, float] = defaultdict(float)
            for choice in range(table.first_choice[slot], table.first_choice[slot + 1]):
                token, onward = table.choice_tokens[choice], cost * int(table.choice_shares[choice]) / CERTAIN
                role = pattern.roles[token]
                if not path and role != CLEF:
                    waiting[(0, *state[1:]) if role == MATCHED else state] += onward
                if path or role == CLEF or (role == MATCHED and start in (None, slot)):
                    after = kernels.advance.py_func(pattern, state, token, final, not path, tolerant)
                    if any(after[:3]) or (role == CLEF and not path):
                        longer = (*path, (slot, choice)) if role == MATCHED else path
                        heapq.heappush(queue, (onward, slot + 1, after, longer))
            for after, onward in waiting.items():
                if onward:
                    heapq.heappush(queue, (onward, slot + 1, after, ()))
        return []

    def _voices(self, pattern: Pattern) -> Voices:
        return self._find_voices() if pattern.anchor or pattern.compares == BY_DEGREE else self._no_voices

    def _stops(self, term: Row | Melodic) -> Array:
        """The slots inside staves that no match may run into. A row of symbols knows nothing of voices."""
        return self._openings[:0] if isinstance(term, Row) else self._openings

    def _ends(self, term: Row | Melodic) -> Array:
        """For each staff, the slot at which a match that starts there must stop."""
        return self._table.first_slot[1:] if isinstance(term, Row) else self._table.first_slot[self._run_ends]
