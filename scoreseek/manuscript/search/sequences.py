"""Scores and places of sequence terms. Importing this loads numba, which single symbols do not need."""

import heapq
from collections.abc import Sequence

import numpy as np

from scoreseek.manuscript.search import kernels, prefilter
from scoreseek.manuscript.search.packing import CERTAIN
from scoreseek.manuscript.search.patterns import BY_TOKEN, CLEF, MATCHED, leap_ranges, note_roles, pattern_of
from scoreseek.manuscript.search.query import Melodic, Row
from scoreseek.manuscript.search.table import Array, Table

NEAR_MATCH = (
    0.75  # what a match with one error is worth: less than an exact one, more than the usual threshold
)
_SHORTEST_TOLERANT = 3  # notes; with one error, fewer would match almost anything


class Matcher:
    def __init__(self, table: Table, tokens: Sequence[str], continues: Array) -> None:
        self._table, self._tokens, self._continues = table, tokens, continues
        self._roles = note_roles(tokens)
        self._outlines, self._clefs = prefilter.outline(table.lattices, continues, *self._roles)
        breaks = np.append(np.flatnonzero(~continues), len(continues))
        self._melody_ends = table.first_slot[breaks[np.cumsum(~continues)]]

    def scores(self, term: Row | Melodic, tolerance: int, staves: Array | None = None) -> Array:
        """The scores of `staves`, with no prefilter; without them, of every staff."""
        exact = self._probabilities(term, False, staves)
        if not self._tolerates(term, tolerance):
            return exact
        return exact + NEAR_MATCH * np.maximum(self._probabilities(term, True, staves) - exact, 0)

    def likeliest_match(self, term: Row | Melodic, staff: int, tolerant: bool) -> list[tuple[int, int]]:
        """The slot and the choice of each matched symbol, found best first; empty if there is no match."""
        table, pattern = self._table, pattern_of(term, self._tokens, *self._roles)
        own_end, end = table.first_slot[staff + 1], self._ends(term)[staff]
        opening = (0, 0, 0, int(self._clefs[staff]), 0, 0)
        queue: list[tuple[float, int, kernels.State, tuple[tuple[int, int], ...]]]
        queue, seen = [(-1.0, int(table.first_slot[staff]), opening, ())], set()
        while queue:
            cost, slot, state, path = heapq.heappop(queue)
            if path and kernels.complete.py_func(pattern, state, tolerant):
                return list(path)
            if (slot, state) in seen or slot >= (end if path else own_end):
                continue
            seen.add((slot, state))
            waiting = 0.0  # before the match begins, all symbols but clefs are alike
            for choice in range(table.first_choice[slot], table.first_choice[slot + 1]):
                token, onward = table.choice_tokens[choice], cost * int(table.choice_shares[choice]) / CERTAIN
                role = pattern.roles[token]
                if not path and role != CLEF:
                    waiting += onward
                if path or role in (MATCHED, CLEF):
                    after = kernels.advance.py_func(pattern, state, token, not path, tolerant)
                    if role != MATCHED or any(after[:3]):
                        longer = (*path, (slot, choice)) if role == MATCHED else path
                        heapq.heappush(queue, (onward, slot + 1, after, longer))
            if waiting:
                heapq.heappush(queue, (waiting, slot + 1, state, ()))
        return []

    def _tolerates(self, term: Row | Melodic, tolerance: int) -> bool:
        return tolerance > 0 and pattern_of(term, self._tokens, *self._roles).length >= _SHORTEST_TOLERANT

    def _ends(self, term: Row | Melodic) -> Array:
        """For each staff, the slot at which a match that starts there must stop."""
        return self._table.first_slot[1:] if isinstance(term, Row) else self._melody_ends

    def _probabilities(self, term: Row | Melodic, tolerant: bool, staves: Array | None) -> Array:
        table, pattern = self._table, pattern_of(term, self._tokens, *self._roles)

        def match(rows: Array) -> Array:
            found = kernels.match_probabilities(
                table.lattices, pattern, rows, self._clefs, self._ends(term), tolerant
            )
            return np.minimum(found, 1)

        if staves is not None:
            return match(staves)
        if isinstance(term, Row) or pattern.compares == BY_TOKEN:
            return match(np.arange(len(self._continues)))
        leaps = leap_ranges(term)
        rows = prefilter.possible_starts(table.first_slot, self._continues, self._outlines, leaps, tolerant)
        probabilities = np.zeros(len(self._continues))
        probabilities[rows] = match(rows)
        return probabilities
