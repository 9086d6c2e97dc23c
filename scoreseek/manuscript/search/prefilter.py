"""A quick scan that rules out staves on which no reading at all could start a melody.

Each slot has a 16-bit outline: which leaps could arrive at it, modulo 15, and whether it could hold no note.
The scan lets too many staves through, never too few.
"""

from collections.abc import Sequence

import numpy as np
from numba import njit

from scoreseek.manuscript.search.patterns import CLEF, MATCHED, NO_CLEF
from scoreseek.manuscript.search.table import Array

_MODULUS = 15
_ALL = (1 << _MODULUS) - 1
_SKIPPABLE = 1 << _MODULUS


@njit(cache=True, nogil=True)
def outline(
    lattices: tuple[Array, Array, Array, Array], continues: Array, roles: Array, values: Array
) -> tuple[Array, Array]:
    """The outline of each slot, and the clef that each staff inherits: the last likely one before it."""
    first_slot, first_choice, tokens, _ = lattices
    outlines, inherited = np.zeros(len(first_choice) - 1, np.uint16), np.zeros(len(continues), np.int64)
    # `lasts` and `clefs` are sets of negated values, so that turning one by a value gives differences.
    lasts, clefs, likely_clef, maybe_no_clef = 0, 0, NO_CLEF, True
    for staff in range(len(continues)):
        if not continues[staff]:
            lasts, clefs, likely_clef, maybe_no_clef = 0, 0, NO_CLEF, True
        inherited[staff] = likely_clef
        for slot in range(first_slot[staff], first_slot[staff + 1]):
            leaps, new_lasts, new_clefs, keeps_clef = 0, 0, 0, False
            for choice in range(first_choice[slot], first_choice[slot + 1]):
                role, value = roles[tokens[choice]], values[tokens[choice]]
                keeps_clef |= role != CLEF
                if role == MATCHED:
                    leaps |= _turned(lasts, value) if lasts else _ALL
                    new_lasts |= _turned(1, -value)
                    continue
                leaps |= _SKIPPABLE
                if role != CLEF or maybe_no_clef:
                    new_lasts |= lasts
                if role == CLEF:
                    new_clefs |= _turned(1, -value)
                    for negated in range(_MODULUS):
                        if clefs >> negated & 1:
                            new_lasts |= _turned(lasts, value + negated)
                    if choice == first_choice[slot]:
                        likely_clef = value
            outlines[slot], lasts = leaps, new_lasts
            clefs, maybe_no_clef = new_clefs | clefs * keeps_clef, maybe_no_clef and keeps_clef
    return outlines, inherited


@njit(cache=True, nogil=True)
def _turned(bits: int, by: int) -> int:
    by %= _MODULUS
    return (bits << by | bits >> (_MODULUS - by)) & _ALL


def possible_starts(
    first_slot: Array, continues: Array, outlines: Array, leaps: Sequence[tuple[int, int]], tolerant: bool
) -> Array:
    """The staves that may start notes whose leaps lie within these (lowest, highest) ranges."""
    notes_after = [1] * _MODULUS  # by leap: as bits, the notes that it may arrive at; the first takes any
    for note, (low, high) in enumerate(leaps, 1):
        for leap in range(low, min(high + 1, low + _MODULUS)):
            notes_after[leap % _MODULUS] |= 1 << note
    notes = np.zeros(1, np.int64)
    for bits in notes_after:
        notes = np.concatenate([notes, notes | bits])
    return np.flatnonzero(_scan(first_slot, continues, outlines, notes, 1 << len(leaps), tolerant))


@njit(cache=True, nogil=True)
def _scan(
    first_slot: Array, continues: Array, outlines: Array, notes: Array, last: int, tolerant: bool
) -> Array:
    """Shift-and from right to left, so that a match is complete on the staff where it starts."""
    possible = np.zeros(len(continues), np.bool_)
    exact = erring = loose = 0
    for staff in range(len(continues) - 1, -1, -1):
        seen = 0
        for bits in outlines[first_slot[staff] : first_slot[staff + 1]][::-1]:
            fits, kept = notes[bits & _ALL], -(np.int64(bits) >> _MODULUS)
            expected = exact >> 1 | last
            if tolerant:
                # An error spoils the leap into this note, and unless a note is missing, the one before too.
                any_note = -(fits & 1)
                arrived = (loose >> 1 | last >> 1) & fits | (expected >> 1 | erring | erring >> 1) & any_note
                erring, loose = expected & any_note | erring & kept, arrived | loose & kept
                seen |= arrived
            seen |= expected & fits
            exact = expected & fits | exact & kept
        possible[staff] = seen & 1
        if not continues[staff]:
            exact = erring = loose = 0
    return possible
