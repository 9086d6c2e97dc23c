"""The baseline: dynamic time warping of the curve against each song's opening, with a search for the key.

A step goes along the song at half, once or twice the query's pace. Only the cells that such steps can
reach are computed, and numba vectorises each row.
"""

import numpy as np
from numba import njit

from scoreseek.melody.singing.curve import FRAME

EVERY = 2  # frames of the curve to one here, which gives the 32 ms of MIR-QBSH's own pitch files
LONGEST = 16  # seconds of each song: twice a take


def opening(melody):
    """Its pitch at each frame, at its own tempo. Rests take the note before them."""
    onsets = np.array([float(note.onset) for note in melody.notes]) * 60 / melody.tempo
    end = min(float(melody.notes[-1].end) * 60 / melody.tempo, onsets[0] + LONGEST)
    index = np.searchsorted(onsets, np.arange(onsets[0], end, EVERY * FRAME), "right") - 1
    return np.array([note.pitch for note in melody.notes], np.float32)[index]


def scores(curve, openings):
    pitch = curve.heard[::EVERY]
    query = pitch[~np.isnan(pitch)].astype(np.float32)
    return -np.array([_best_key(query, song) for song in openings])


@njit(cache=True, fastmath=True)
def _best_key(query, song):
    """From the difference of the means, by halving: five warpings in all."""
    key = song[: len(query)].mean() - query.mean()
    best = _distance(query, song, np.float32(key))
    for step in (1.0, 0.5):
        for other in (key - step, key + step):
            distance = _distance(query, song, np.float32(other))
            if distance < best:
                best, key = distance, other
    return best


@njit(cache=True, fastmath=True)
def _distance(query, song, key):
    rows = np.full((3, len(song) + 2), np.float32(1e9))
    rows[0, 2] = abs(query[0] + key - song[0])
    for i in range(1, len(query)):
        first, stop = i // 2, min(2 * i + 1, len(song))
        new, old, older = rows[i % 3, first + 2 :], rows[(i + 2) % 3, first:], rows[(i + 1) % 3, first:]
        notes, now, before = song[first:], query[i] + key, query[i - 1] + key
        for j in range(stop - first):
            slow = older[j + 1] + abs(before - notes[j])
            new[j] = abs(now - notes[j]) + min(old[j + 1], old[j], slow)
        rows[i % 3, max(first, 2) : first + 2] = 1e9
    return rows[(len(query) - 1) % 3, 2 + len(query) // 2 :].min() if len(song) > len(query) // 2 else 1e9
