"""The notes that a pitch curve may hold.

The curve is cut wherever a note might begin. Every short run of the pieces is then an alternative note, so a
slide, a wobble or a soft repetition is not settled until a melody is laid against it.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoreseek.melody.singing.curve import FRAME, Curve
from scoreseek.metrics import Floats

HOLD = 0.04  # seconds; see `Curve.tones`
MOST_PIECES = 8  # in one note
MOST_STRAY = 0.4  # semitone-seconds by which a note of several pieces may stray from its pitch
MOST_BREAKS = 2.5


@dataclass(frozen=True, eq=False)
class Lattice:
    """The first three have a value for each cut. The rest have one for each note, in the order of `last`."""

    times: Floats  # seconds
    sounding: Floats  # seconds of pitched sound before the cut
    steady: Floats  # the same, weighted by `Curve.steadiness`
    first: NDArray[np.int64]  # the cut at which the note begins
    last: NDArray[np.int64]  # and the one at which the next begins
    pitch: Floats
    stray: Floats  # semitone-seconds, weighted by steadiness
    breaks: Floats  # how clearly notes begin inside it: up to 1 for each
    attack: Floats  # how clearly it begins, from 0 to 1
    pause: Floats  # seconds of silence at its end

    @classmethod
    def of(cls, curve: Curve) -> "Lattice":
        """The curve must hold some pitched sound, and should last no more than about fifteen seconds."""
        starts, stops, _ = (np.array(column) for column in zip(*curve.tones(HOLD), strict=True))
        cuts = np.append(starts, stops[-1])
        pieces, steadiness = list(map(np.arange, starts, stops)), curve.steadiness
        sounding = np.append(0, np.cumsum(stops - starts)) * FRAME
        steady = np.append(0, np.cumsum([steadiness[piece].sum() for piece in pieces])) * FRAME
        attacks = np.array([_attack(curve, start) for start in starts])
        runs = [(a, b) for b in range(1, len(cuts)) for a in range(max(b - MOST_PIECES, 0), b)]
        first, last = np.array(runs).T

        frames = np.concatenate(pieces)
        frames = frames[np.argsort(curve.pitch[frames])]
        inside = (frames >= cuts[first, None]) & (frames < cuts[last, None])
        weights, pitches = inside * steadiness[frames], curve.pitch[frames]
        below = weights.cumsum(axis=1)
        medians = pitches[(below < below[:, -1:] / 2).sum(axis=1)]
        stray = (weights * np.minimum(abs(pitches - medians[:, None]), 2)).sum(axis=1) * FRAME

        before = np.append(0, attacks.cumsum())
        breaks, pause = before[last] - before[first + 1], (cuts[last] - stops[last - 1]) * FRAME
        kept = (last == first + 1) | ((stray < MOST_STRAY) & (breaks < MOST_BREAKS))
        notes = first, last, medians, stray, breaks, attacks[first], pause
        return cls(cuts * FRAME, sounding, steady, *(values[kept] for values in notes))

    def during(self, totals: Floats) -> Floats:
        """What each note adds to `times`, `sounding` or `steady`."""
        return totals[self.last] - totals[self.first]


def _attack(curve: Curve, frame: int) -> float:
    """By how far the loudness rises from a dip there, as it does after a consonant, a breath or a new bow."""
    dip = curve.loudness[max(frame - 4, 0) : frame + 2].min()
    return float(np.clip((curve.loudness[frame : frame + 8].max() - dip) / 15, 0, 1))
