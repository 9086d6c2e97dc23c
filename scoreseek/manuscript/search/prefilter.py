"""A quick scan for the slots at which a pattern could start.

Each slot has a 16-bit outline: what could stand there, modulo 15, and whether it could be skipped. For a
melody that is the leaps that could arrive at it. The scan lets too many slots through, never too few, unless
it is told to overlook the choices whose share is under `least`.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import njit

from scoreseek.manuscript.search.patterns import CLEF, MATCHED, NO_CLEF, Pattern
from scoreseek.manuscript.search.table import Array

_MODULUS = 15
_ALL = (1 << _MODULUS) - 1
_SKIPPABLE = 1 << _MODULUS


@njit(cache=True, nogil=True)
def leap_outlines(
    lattices: tuple[Array, Array, Array, Array], continues: Array, roles: Array, values: Array, least: int
) -> tuple[Array, Array, Array]:
    """Also the clef that each staff inherits (the last likely one before it), and where clefs could be."""
    first_slot, first_choice, tokens, shares = lattices
    outlines, inherited = np.zeros(len(first_choice) - 1, np.uint16), np.zeros(len(continues), np.int64)
    clef_slots = np.zeros(len(outlines), np.bool_)
    # `lasts` and `clefs` are sets of negated values, so that turning one by a value gives differences.
    lasts, clefs, likely_clef, maybe_no_clef = 0, 0, NO_CLEF, True
    for staff in range(len(continues)):
        if not continues[staff]:
            lasts, clefs, likely_clef, maybe_no_clef = 0, 0, NO_CLEF, True
        inherited[staff] = likely_clef
        for slot in range(first_slot[staff], first_slot[staff + 1]):
            leaps, new_lasts, new_clefs, keeps_clef = 0, 0, 0, False
            for choice in range(first_choice[slot], first_choice[slot + 1]):
                if shares[choice] < least:
                    break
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
            outlines[slot], clef_slots[slot], lasts = leaps, new_clefs != 0, new_lasts
            clefs, maybe_no_clef = new_clefs | clefs * keeps_clef, maybe_no_clef and keeps_clef
    return outlines, inherited, clef_slots


@njit(cache=True, nogil=True)
def _turned(bits: int, by: int) -> int:
    by %= _MODULUS
    return (bits << by | bits >> (_MODULUS - by)) & _ALL


def leap_fits(leaps: Sequence[range]) -> list[int]:
    """For each bit of a leap outline, the notes that it allows, given the leaps that may reach them."""
    fits = [1] * _MODULUS  # the first note may follow anything
    for note, allowed in enumerate(leaps, 1):
        for leap in allowed[:_MODULUS]:
            fits[leap % _MODULUS] |= 1 << note
    return fits


def token_outlines(
    lattices: tuple[Array, Array, Array, Array], pattern: Pattern, least: int
) -> tuple[Array, list[int]]:
    """The outlines for one pattern of tokens, and their fits. The last bit stands for any token."""
    kinds = _MODULUS - 1
    fits = [sum(1 << note for note in range(kind, pattern.length, kinds)) for kind in range(kinds)]
    bits = sum(((pattern.follows & notes) != 0) << kind for kind, notes in enumerate(fits)) | 1 << kinds
    return _united(lattices, np.where(pattern.roles == MATCHED, bits, _SKIPPABLE), least), [*fits, 0]


@njit(cache=True, nogil=True)
def _united(lattices: tuple[Array, Array, Array, Array], bits: Array, least: int) -> Array:
    first_slot, first_choice, tokens, shares = lattices
    outlines = np.zeros(len(first_choice) - 1, np.uint16)
    for slot in range(first_slot[0], first_slot[-1]):
        for choice in range(first_choice[slot], first_choice[slot + 1]):
            if shares[choice] < least:
                break
            outlines[slot] |= bits[tokens[choice]]
    return outlines


def possible_starts(
    first_slot: Array, continues: Array, outlines: Array, fits: Sequence[int], length: int, tolerant: bool
) -> tuple[Array, Array]:
    """Whether a match could start on each staff, and at each slot."""
    notes = np.zeros(1, np.int64)  # for every outline
    for bits in fits:
        notes = np.concatenate([notes, notes | bits])
    starts = np.zeros(len(outlines), bool)
    return _scan(first_slot, continues, outlines, notes, 1 << (length - 1), tolerant, starts), starts


@njit(cache=True, nogil=True)
def _scan(
    first_slot: Array,
    continues: Array,
    outlines: Array,
    notes: Array,
    last: int,
    tolerant: bool,
    starts: Array,
) -> Array:
    """Shift-and from right to left, so that a match is complete at the slot where it starts."""
    possible = np.zeros(len(continues), np.bool_)
    exact = erring = loose = 0
    for staff in range(len(continues) - 1, -1, -1):
        seen = 0
        for slot in range(first_slot[staff + 1] - 1, first_slot[staff] - 1, -1):
            bits: Any = np.int64(outlines[np.uint32(slot)])  # unsigned indices skip numba's wrap-around
            fits, kept = notes[bits & _ALL], -(bits >> _MODULUS)
            expected = exact >> 1 | last
            reached = expected & fits
            exact = reached | exact & kept
            if tolerant:
                # An error may spoil this note and, unless a note is missing, the one before.
                anything = -1 if bits & _ALL else 0
                arrived = (loose >> 1 | last >> 1) & fits | (expected >> 1 | erring | erring >> 1) & anything
                erring, loose = expected & anything | erring & kept, arrived | loose & kept
                reached = arrived | expected & anything
            starts[np.uint32(slot)] = reached & 1
            seen |= reached
        possible[staff] = seen & 1
        if not continues[staff]:
            exact = erring = loose = 0
    return possible
