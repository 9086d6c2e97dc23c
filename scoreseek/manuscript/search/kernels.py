"""Compiled loops that match a pattern against every path through a staff's slots at once.

Along one path, matching is the shift-and algorithm (Baeza-Yates and Gonnet, "A new approach to text
searching", 1992) with one error (Wu and Manber, "Fast text searching: allowing errors", 1992). Paths that
leave it in the same state are merged and their probabilities added, so the result is the exact probability
of a match.
"""

import numpy as np
from numba import njit

from scoreseek.manuscript.search.packing import CERTAIN
from scoreseek.manuscript.search.patterns import (
    BREAK,
    BY_DEGREE,
    BY_LEAP,
    BY_PITCH,
    BY_TOKEN,
    CLEF,
    FRESH,
    MATCHED,
    NO_CLEF,
    NO_FINAL,
    REACH,
    Pattern,
)
from scoreseek.manuscript.search.table import Array
from scoreseek.manuscript.search.voices import Voices

State = tuple[int, int, int, int, int, int]
"""The beginnings of the pattern that end here exactly, that ended exactly one note earlier, and that end here
with one error, each as bits; then the clef's bottom line, and the steps of the last two notes under it."""

Context = tuple[Array, Array, Array, Array]
"""The clef that each staff inherits, the slots that may hold a clef, where each staff's music ends, and the
slots inside staves where another voice begins."""

_MAX_STATES = 2048
_HASH_BITS = 12


@njit(cache=True, nogil=True)
def advance(pattern: Pattern, state: State, token: int, final: int, may_start: bool, tolerant: bool) -> State:
    """The state after one more token, in a voice that ends on `final`.

    Every array is read here, before any branch, or numba would count references at each step.
    """
    compares, _, roles, values, follows, jumps, shapes, anchor = pattern
    exact, _, _, clef, last, before = state
    value, by_pitch, by_leap = values[token], compares == BY_PITCH, compares == BY_LEAP
    near = value + (compares != BY_TOKEN) * REACH + by_pitch * clef - by_leap * last
    near *= clef != NO_CLEF or not by_pitch  # with no clef, only `*` fits
    near = (near + (compares == BY_DEGREE) * (clef - final)) * ((final != NO_FINAL) | (compares != BY_DEGREE))
    may_start &= exact & anchor == anchor
    far = near + by_leap * (last - before)
    shape = shapes[token]
    bits = follows[near] & shape, jumps[near] & shape, follows[far] & shape, jumps[far] & shape, shape
    return _after(state, roles[token], value, bits, by_leap, may_start, tolerant)


@njit(cache=True, nogil=True)
def _after(
    state: State, role: int, value: int, bits: tuple[int, ...], by_leap: bool, may_start: bool, tolerant: bool
) -> State:
    exact, earlier, loose, clef, last, before = state
    if role == CLEF:
        shift = clef - value if clef != NO_CLEF and by_leap else 0
        return (
            exact,
            earlier,
            loose,
            value,
            last + shift if exact | loose else 0,
            before + shift if earlier else 0,
        )
    if role == BREAK:
        return exact & FRESH, 0, 0, clef, 0, 0
    if role != MATCHED:
        return state
    follows, jumps, follows_far, jumps_far, shape = bits
    opening, step = (3 & shape if by_leap else follows) * may_start, value * by_leap
    now = (exact << 1) & follows | opening & 1
    if not tolerant:
        return now, 0, 0, clef, step if now else 0, 0
    changed = (earlier << 2) & jumps_far | ((exact & 1) << 1 if by_leap else int(may_start))
    added = (earlier << 1) & follows_far
    missing = (exact << 2) & jumps | opening & 2
    loose = (loose << 1) & follows | changed | added | missing
    # Steps that can no longer matter are forgotten, so that more states merge.
    return now, exact, loose, clef, step if now | loose else 0, last if exact else 0


@njit(cache=True, nogil=True)
def complete(length: int, state: State, tolerant: bool) -> bool:
    """Whether the pattern has just been matched; with tolerance, perhaps but for its last note."""
    ends = state[0] << 1 | state[2] if tolerant else state[0]
    return (ends >> (length - 1)) & 1 == 1


@njit(cache=True, nogil=True)
def match_probabilities(
    lattices: tuple[Array, Array, Array, Array],
    pattern: Pattern,
    context: Context,
    voices: Voices,
    staves: Array,
    starts: Array,
    tolerant: bool,
    negligible: float,
) -> Array:
    """For each of `staves`, the probability that a match begins at one of its slots that `starts` allows.

    States less likely than `negligible` are dropped.
    """
    first_slot, first_choice, tokens, shares = lattices
    clefs, clef_slots, ends, openings = context
    begins, finals, finals_after = voices
    found = np.zeros(len(staves))
    states, weights = np.zeros((2 * _MAX_STATES, 6), np.int64), np.zeros(2 * _MAX_STATES)
    rows, stamps, stamp = np.zeros(1 << _HASH_BITS, np.int64), np.zeros(1 << _HASH_BITS, np.int64), 0
    for index, staff in enumerate(staves):
        old, old_end = 0, 1  # the two halves of `states` take turns
        states[0, :] = 0
        states[0, 3], weights[0] = NO_CLEF if pattern.compares == BY_TOKEN else clefs[staff], 1.0
        states[0, 0], final = pattern.anchor * begins[staff], finals[staff]
        under_way = states[0, 0]
        last_start = first_slot[staff + 1] - 1
        while last_start >= first_slot[staff] and not starts[last_start]:
            last_start -= 1
        opening = np.searchsorted(openings, first_slot[staff])
        for slot in range(first_slot[staff], ends[staff]):
            if opening < len(openings) and openings[opening] == slot:
                opening, under_way, final = opening + 1, pattern.anchor, finals_after[opening]
                for row in range(old, old_end):
                    for field in (1, 2, 4, 5):  # all but the clef
                        states[row, field] = 0
                    states[row, 0] = pattern.anchor
            may_start = slot <= last_start and starts[slot]
            if not under_way and slot > last_start:
                break
            if not (under_way or may_start or clef_slots[slot]):
                continue
            under_way = 0
            new = new_end = _MAX_STATES - old
            stamp += 1
            for row in range(old, old_end):
                here = _state(states, row)
                if slot > last_start and here[0] | here[1] | here[2] == 0:
                    continue
                for choice in range(first_choice[slot], first_choice[slot + 1]):
                    weight = weights[row] * shares[choice] * (1 / CERTAIN)
                    if weight < negligible:
                        break
                    state = advance(pattern, here, tokens[choice], final, may_start, tolerant)
                    if complete(pattern.length, state, tolerant):
                        found[index] += weight
                        continue
                    under_way |= state[0] | state[1] | state[2]
                    cell = _hash(state)
                    while stamps[cell] == stamp and _state(states, rows[cell]) != state:
                        cell = (cell + 1) & (len(stamps) - 1)
                    if stamps[cell] == stamp:
                        weights[rows[cell]] += weight
                    elif new_end - new < _MAX_STATES:
                        stamps[cell], rows[cell], weights[new_end] = stamp, new_end, weight
                        for field in range(6):
                            states[new_end, field] = state[field]
                        new_end += 1
            old, old_end = new, new_end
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
def peaks(
    lattices: tuple[Array, Array, Array, Array], spots: tuple[Array, Array, Array], wanted: Array
) -> Array:
    """For each staff, the most that the wanted tokens share in one slot, or that one has in its spot."""
    first_slot, first_choice, tokens, shares = lattices
    first_spot, spot_tokens, spot_shares = spots
    found = np.zeros(len(first_slot) - 1, np.int64)
    totals = np.empty(len(tokens) + 1, np.int64)  # only as much as one staff needs is ever touched
    totals[0] = 0
    for staff in range(len(found)):
        # One running total is quicker than a loop for each slot, whose varying length is mispredicted.
        bounds = first_choice[first_slot[staff] : first_slot[staff + 1] + 1]
        own_tokens, own_shares = tokens[bounds[0] : bounds[-1]], shares[bounds[0] : bounds[-1]]
        total = peak = 0
        for choice in range(len(own_tokens)):
            total += wanted[own_tokens[choice]] * own_shares[choice]
            totals[choice + 1] = total
        for slot in range(len(bounds) - 1):
            peak = max(peak, totals[bounds[slot + 1] - bounds[0]] - totals[bounds[slot] - bounds[0]])
        for spot in range(np.uint32(first_spot[staff]), np.uint32(first_spot[staff + 1])):
            peak = max(peak, wanted[spot_tokens[spot]] * spot_shares[spot])
        found[staff] = min(peak, CERTAIN)
    return found
