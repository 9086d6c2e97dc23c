"""How well one melody accounts for another, note by note.

The query runs through a hidden Markov model whose state is a note of the other melody and a transposition.
It may step on, add or skip notes, drift in pitch, or jump, so ornaments, repeats and fragments all find their
place. The forward algorithm sums over every such path, in all twelve transpositions at once
(Rabiner, "A tutorial on hidden Markov models", 1989).
"""

from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.melody.ranking.traits import INTERVAL, LENGTH, LENGTH_IN, PITCH, PULSE, TRAITS, Traits
from scoreseek.melody.ranking.weights import CAPS, Weights
from scoreseek.metrics import Floats

FITTED = Weights()

_BEFORE = 3  # columns of a state table that precede the first note; the last of them is the start
_SURE = 0.2  # the least probability at which two notes are shown as a pair
CELLS = 2_000_000  # pairs of notes that are aligned at once, each of which takes about 120 bytes
f32 = np.float32


@dataclass(frozen=True)
class Alignment:
    pairs: tuple[tuple[int, int], ...]  # (query note, other note), rising in both
    transposition: int  # semitones from the other melody up to the query


def note_scores(query: Traits, other: Traits, weights: Weights = FITTED) -> Floats:
    """What each query note adds to the log-score, given the notes before it."""
    return _forward(query, other, _record(weights), 2)[0]


def similarity(query: Traits, other: Traits, weights: Weights = FITTED) -> float:
    """The log-score for each query note."""
    return float(note_scores(query, other, weights).sum()) / query.shape[1]


def align(query: Traits, other: Traits) -> Alignment:
    """One alignment to show: the pairs, in order, that the most paths go through."""
    stretch = max(CELLS // other.shape[1], 1)
    pairs = rising(
        [
            (start + i, j)
            for start in range(0, query.shape[1], stretch)
            for i, j in _pairs(query[:, start : start + stretch].copy(), other)
        ]
    )
    shifts = Counter(int(query[PITCH, i] - other[PITCH, j]) for i, j in pairs)
    return Alignment(pairs, shifts.most_common(1)[0][0] if shifts else 0)


def path_shares(query: Traits, other: Traits) -> tuple[Floats, Floats]:
    """Where the paths are after each query note, (query notes, other notes), and their 12 transpositions.

    Each row adds up to one, and so do the transpositions: semitones from the other melody up, modulo 12.
    """
    through = np.einsum("isj,isj->isj", *_both_ways(query, other), dtype=float)
    through /= through.sum(axis=(1, 2), keepdims=True)
    return through.sum(axis=1), through.sum(axis=2).mean(axis=0)[-np.arange(12)]


def _both_ways(query: Traits, other: Traits) -> tuple[NDArray[f32], NDArray[f32]]:
    """The weights of the paths up to each state and on from it, (query notes, transposition, other notes)."""
    kept = query.shape[1] + 1
    forwards = _forward(query, other, _record(FITTED), kept)[1]
    backwards = _forward(query[:, ::-1].copy(), other[:, ::-1].copy(), _record(FITTED), kept)[1]
    return forwards[1:, :, _BEFORE:], backwards[:0:-1, :, : _BEFORE - 1 : -1]


def _pairs(query: Traits, other: Traits) -> list[tuple[int, int]]:
    notes = query.shape[1]
    through = np.einsum("isj,isj->ij", *_both_ways(query, other), dtype=float)
    gains = through / through.sum(axis=1, keepdims=True) - _SURE

    best = np.zeros((notes + 1, other.shape[1] + 1))
    for i, row in enumerate(gains):
        best[i + 1, 1:] = np.maximum.accumulate(np.maximum(best[i, 1:], best[i, :-1] + row))
    pairs = []
    i, j = gains.shape
    while best[i, j] > 0:
        if best[i, j] == best[i - 1, j]:
            i -= 1
        elif best[i, j] == best[i, j - 1]:
            j -= 1
        else:
            i, j = i - 1, j - 1
            pairs.append((i, j))
    return pairs[::-1]


def rising(pairs: list[tuple[int, int]]) -> tuple[tuple[int, int], ...]:
    """The most pairs whose second notes are in order too: a longest increasing subsequence."""
    ends: list[int] = []  # the lowest last note of a subsequence of each length
    places = []
    for _, note in pairs:
        places.append(place := bisect_left(ends, note))
        ends[place : place + 1] = [note]
    kept: list[tuple[int, int]] = []
    for pair, place in zip(pairs[::-1], places[::-1], strict=True):
        if place == len(ends) - 1 - len(kept):
            kept.append(pair)
    return tuple(kept[::-1])


@lru_cache(maxsize=1)
def _record(weights: Weights) -> NDArray[np.void]:
    """numba takes a structured array many times faster than a named tuple."""
    costs = [("traits", f32, TRAITS), *((name, f32) for name in weights._fields[TRAITS:])]
    return np.array([(weights[:TRAITS], *weights[TRAITS:])], costs)


@kernel(fastmath=True, error_model="numpy")
def _forward(
    query: Traits, other: Traits, record: NDArray[np.void], kept: int
) -> tuple[Floats, NDArray[f32]]:
    """The notes' scores, and the last `kept` state tables, (kept, transposition, _BEFORE + other notes).

    The table after i notes is at index i % kept. Each is scaled so that it cannot overflow.
    """
    w, n, m = record[0], query.shape[1], other.shape[1]
    right, wrong, landing, fit = np.empty(m, f32), np.empty(m, f32), np.empty(m, f32), np.empty(m, f32)
    pitch_class = np.empty(m, np.int32)
    skip = np.zeros(m + 2, f32)  # of note j, at j + 2
    for j in range(m):
        length, repeat = min(max(other[LENGTH, j], -2), 1.5), other[INTERVAL, j] == 0
        right[j] = np.exp(f32(w.pair + w.pair_length * length + w.pair_repeat * repeat))
        wrong[j] = right[j] * np.exp(f32(w.wrong_pitch + w.wrong_pitch_length * length))
        skip[j + 2] = np.exp(
            f32(w.skip + w.skip_length * length + w.skip_pulse * other[PULSE, j] + w.skip_repeat * repeat)
        )
        landing[j] = np.exp(f32(w.jump + w.jump_length_in * min(max(other[LENGTH_IN, j], -2), 2))) / m
        pitch_class[j] = int(other[PITCH, j]) % 12
    drift, modulate, wait = np.exp(w.drift), np.exp(w.modulate), np.exp(w.wait)

    scores = np.empty(n)
    states = np.zeros((kept, 12, _BEFORE + m), f32)
    free = np.empty(12, f32)  # the paths that may jump, by transposition
    for shift in range(12):
        states[0, shift, _BEFORE - 1], free[shift] = 1, np.exp(w.late_start)
    total, scale = 12 * free[0], f32(1)
    for i in range(n):
        old, new = states[i % kept], states[(i + 1) % kept]
        # 1 / (1 + loss / 16)¹⁶ stands in for exp(−loss), and can be computed for many notes at a time.
        fit[:] = 1
        for trait in range(TRAITS):
            value, cost, cap = query[trait, i], w.traits[trait] / f32(16), CAPS[trait]
            for j in range(m):
                fit[j] += cost * min(abs(value - other[trait, j]), cap)
        for j in range(m):
            fit[j] = scale / fit[j] ** 16
        length, repeat = min(max(query[LENGTH, i], -2), 1.5), query[INTERVAL, i] == 0
        extra = scale * np.exp(f32(w.extra + w.extra_length * length + w.extra_repeat * repeat))

        modulating, total = f32(modulate * total), 0
        for shift in range(12):
            sung = np.int32((int(query[PITCH, i]) + shift) % 12)
            up, down, jumping, arrived = (shift + 1) % 12, (shift + 11) % 12, free[shift] + modulating, f32(0)
            for j in range(m):
                reach = old[shift, j + 2] + skip[j + 1] * (old[shift, j + 1] + skip[j] * old[shift, j])
                reach += drift * (old[up, j + 2] + old[down, j + 2]) + jumping * landing[j]
                pitch = right[j] + (wrong[j] - right[j]) * f32(pitch_class[j] != sung)
                here = reach * fit[j] * pitch + extra * old[shift, j + 3]
                new[shift, j + 3] = here
                arrived += here
            new[shift, _BEFORE - 1] = extra * old[shift, _BEFORE - 1]
            free[shift] = arrived + wait * scale * free[shift]
            total += free[shift]
        scores[i], scale = np.log(total), f32(1 / total)

    ended = np.exp(w.early_end)
    for shift in range(12):
        ended += scale * (new[shift, -1] + skip[-1] * new[shift, -2])
    scores[-1] += np.log(ended)
    return scores, states
