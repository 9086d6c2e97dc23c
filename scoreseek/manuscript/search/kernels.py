"""Compiled loops that match a pattern against every reading of a staff at once.

Along one reading, matching is the shift-and algorithm with one error. Readings that leave it in the same
state are merged and their probabilities added, so the result is the exact probability of a match.
"""

import numpy as np
from numba import njit

from scoreseek.manuscript.search.packing import CERTAIN
from scoreseek.manuscript.search.patterns import (
    BY_LEAP,
    BY_PITCH,
    BY_TOKEN,
    CLEF,
    MATCHED,
    NO_CLEF,
    REACH,
    Pattern,
)
from scoreseek.manuscript.search.table import Array

State = tuple[int, int, int, int, int, int]
"""The beginnings of the pattern that end here exactly, that ended exactly one note earlier, and that end here
with one error, each as bits; then the clef's bottom line, and the steps of the last two notes under it."""

NEGLIGIBLE = 1e-7  # states less likely than this are dropped
_MAX_STATES = 2048
_HASH_BITS = 12


@njit(cache=True, nogil=True, inline="always")
def advance(pattern: Pattern, state: State, token: int, may_start: bool, tolerant: bool) -> State:
    """The state after one more token."""
    exact, earlier, loose, clef, last, before = state
    role, value = pattern.roles[token], pattern.values[token]
    if role == CLEF:
        shift = clef - value if clef != NO_CLEF and pattern.compares == BY_LEAP else 0
        return exact, earlier, loose, value, last + shift, before + shift
    if role != MATCHED:
        return state
    if pattern.compares == BY_LEAP:
        near, far, opening = REACH + value - last, REACH + value - before, 3
    elif pattern.compares == BY_PITCH:
        near = far = REACH + value + clef if clef != NO_CLEF else 0
        opening, value = pattern.follows[near], 0
    else:
        near = far = value
        opening, value = pattern.follows[near], 0
    if not may_start:
        opening = 0
    now = (exact << 1) & pattern.follows[near] | opening & 1
    if not tolerant:
        return now, 0, 0, clef, value, value
    changed, added = (earlier << 2) & pattern.jumps[far], (earlier << 1) & pattern.follows[far]
    missing = (exact << 2) & pattern.jumps[near] | opening & 2
    return now, exact, (loose << 1) & pattern.follows[near] | changed | added | missing, clef, value, last


@njit(cache=True, nogil=True, inline="always")
def complete(pattern: Pattern, state: State, tolerant: bool) -> bool:
    """Whether the pattern has just been matched; with tolerance, perhaps but for its last note."""
    ends = state[0] << 1 | state[2] if tolerant else state[0]
    return (ends >> (pattern.length - 1)) & 1 == 1


@njit(cache=True, nogil=True)
def match_probabilities(
    lattices: tuple[Array, Array, Array, Array],
    pattern: Pattern,
    staves: Array,
    clefs: Array,
    ends: Array,
    tolerant: bool,
) -> Array:
    """For each of `staves`, the probability that a match starts on it and is complete before slot `ends`."""
    first_slot, first_choice, tokens, shares = lattices
    found = np.zeros(len(staves))
    states, weights = np.zeros((2 * _MAX_STATES, 6), np.int64), np.zeros(2 * _MAX_STATES)
    rows, stamps, stamp = np.zeros(1 << _HASH_BITS, np.int64), np.zeros(1 << _HASH_BITS, np.int64), 0
    for index, staff in enumerate(staves):
        old, old_end = 0, 1  # the two halves of `states` take turns
        states[0, :] = 0
        states[0, 3], weights[0] = NO_CLEF if pattern.compares == BY_TOKEN else clefs[staff], 1.0
        for slot in range(first_slot[staff], ends[staff]):
            may_start = slot < first_slot[staff + 1]
            new = new_end = _MAX_STATES - old
            stamp += 1
            for row in range(old, old_end):
                here = _state(states, row)
                if not may_start and here[0] | here[1] | here[2] == 0:
                    continue
                for choice in range(first_choice[slot], first_choice[slot + 1]):
                    weight = weights[row] * shares[choice] * (1 / CERTAIN)
                    if weight < NEGLIGIBLE:
                        break
                    state = advance(pattern, here, tokens[choice], may_start, tolerant)
                    if complete(pattern, state, tolerant):
                        found[index] += weight
                        continue
                    cell = _hash(state)
                    while stamps[cell] == stamp and _state(states, rows[cell]) != state:
                        cell = (cell + 1) % len(stamps)
                    if stamps[cell] == stamp:
                        weights[rows[cell]] += weight
                    elif new_end - new < _MAX_STATES:
                        stamps[cell], rows[cell], weights[new_end] = stamp, new_end, weight
                        for field in range(6):
                            states[new_end, field] = state[field]
                        new_end += 1
            old, old_end = new, new_end
            if old == old_end:
                break
    return found


@njit(cache=True, nogil=True)
def _state(states: Array, row: int) -> State:
    return states[row, 0], states[row, 1], states[row, 2], states[row, 3], states[row, 4], states[row, 5]


@njit(cache=True, nogil=True)
def _hash(state: State) -> int:
    mixed = state[0] + 8191 * (
        state[1] + 8191 * (state[2] + 127 * (state[3] + 61 * (state[4] + 61 * state[5])))
    )
    return (mixed * 0x2545F4914F6CDD1D >> (64 - _HASH_BITS)) & ((1 << _HASH_BITS) - 1)


@njit(cache=True, nogil=True)
def slot_peaks(lattices: tuple[Array, Array, Array, Array], wanted: Array) -> Array:
    """For each staff, the most that the wanted tokens share between them in one slot."""
    first_slot, first_choice, tokens, shares = lattices
    peaks = np.zeros(len(first_slot) - 1, np.int64)
    for staff in range(len(peaks)):
        peak = 0
        for slot in range(first_slot[staff], first_slot[staff + 1]):
            total = 0
            for choice in range(first_choice[slot], first_choice[slot + 1]):
                total += wanted[tokens[choice]] * shares[choice]
            peak = max(peak, total)
        peaks[staff] = peak
    return peaks
