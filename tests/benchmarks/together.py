"""`together`: how much of a score is right, whatever its note values are scaled by.

Notes that start together form a chord, and the two rows of chords are aligned in order. The figure is the F1
of the notes that fall into the right chord. A semitone is forgiven, since editors add accidentals.
"""

import numpy as np

from scoreseek.compiled import kernel


def together(edition, score):
    """Each is a list of onsets and MIDI pitches."""
    return 2 * _aligned(_chords(edition), _chords(score)) / (len(edition) + len(score)) if score else 0.0


def _chords(notes):
    """One to a row, rising, and filled up with zeros."""
    chords = {}
    for onset, pitch in sorted((round(float(onset), 4), pitch) for onset, pitch in notes):
        chords.setdefault(onset, []).append(pitch)
    width = 1 + max(map(len, chords.values()))
    return np.array([chord + [0] * (width - len(chord)) for chord in chords.values()])


@kernel()
def _aligned(theirs, ours):
    row = np.zeros(len(ours) + 1, np.int64)
    for chord in range(len(theirs)):
        diagonal = 0
        for other in range(len(ours)):
            i = j = common = 0
            while theirs[chord, i] and ours[other, j]:
                apart = theirs[chord, i] - ours[other, j]
                i, j, common = i + (apart <= 1), j + (apart >= -1), common + (abs(apart) <= 1)
            diagonal, row[other + 1] = row[other + 1], max(row[other + 1], row[other], diagonal + common)
    return row[-1]
