"""The notes that a pitch curve may hold.

The curve is cut wherever a note might begin. Every short run of the pieces is then an alternative note, so a
slide, a wobble or a soft repetition is not settled until a melody is laid against it.
"""

from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view as windows
from numpy.typing import NDArray

from scoreseek.melody.singing.curve import FRAME, Curve, Levels
from scoreseek.metrics import Floats

MOST_PIECES = 8  # in one note
MOST_STRAY = 0.4  # semitone-seconds by which a note of several pieces may stray from its pitch
MOST_BREAKS = 2.5
SETTLING = 0.2  # seconds that a voice takes to reach its pitch


@dataclass(frozen=True, eq=False)
class Lattice:
    """`times` and the next two have a value for each cut, and the rest for each note, ordered by `last`."""

    abrupt: bool  # whether the sound begins inside a note
    dips: Floats  # for each frame: how clearly the loudness dips near it, from 0 to 1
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
    def of(cls, curve: Curve, levels: Levels) -> "Lattice":
        """From the curve's `tones`, of which there must be some. It should last under fifteen seconds."""
        starts, stops, _ = (np.array(column) for column in zip(*levels, strict=True))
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
        ages = (frames + 1 - cuts[first, None]) * FRAME
        below = (weights * np.minimum(ages / SETTLING, 1)).cumsum(axis=1)
        medians = pitches[(below < below[:, -1:] / 2).sum(axis=1)]
        stray = (weights * np.minimum(abs(pitches - medians[:, None]), 2)).sum(axis=1) * FRAME

        before = np.append(0, attacks.cumsum())
        breaks, pause = before[last] - before[first + 1], (cuts[last] - stops[last - 1]) * FRAME
        pause[last == len(pieces)] = (len(curve) - cuts[-1]) * FRAME
        kept = (last == first + 1) | ((stray < MOST_STRAY) & (breaks < MOST_BREAKS))
        notes = first, last, medians, stray, breaks, attacks[first], pause
        return cls(
            bool(cuts[0] < 2),
            _dips(curve.loudness),
            cuts * FRAME,
            sounding,
            steady,
            *(values[kept] for values in notes),
        )

    def likely(self, gains: Floats, margin: float) -> "Lattice":
        """Without the notes of several pieces that no reading within `margin` of the best has."""
        notes = list(zip(self.first.tolist(), self.last.tolist(), gains.tolist(), strict=True))
        before, after = np.full((2, len(self.times)), -np.inf)
        before[0] = after[-1] = 0
        for first, last, gain in notes:
            before[last] = max(before[last], before[first] + gain)
        for first, last, gain in reversed(notes):
            after[first] = max(after[first], gain + after[last])
        kept = before[self.first] + gains + after[self.last] > before[-1] - margin
        kept |= self.last == self.first + 1
        return replace(self, **{it.name: getattr(self, it.name)[kept] for it in fields(self)[5:]})

    def during(self, totals: Floats) -> Floats:
        """What each note adds to `times`, `sounding` or `steady`."""
        return totals[self.last] - totals[self.first]


def _attack(curve: Curve, frame: int) -> float:
    """By how far the loudness rises from a dip there, as it does after a consonant, a breath or a new bow."""
    dip = curve.loudness[max(frame - 4, 0) : frame + 2].min()
    return float(np.clip((curve.loudness[frame : frame + 8].max() - dip) / 15, 0, 1))


def _dips(loudness: Floats) -> Floats:
    """A pitch that is hummed again without a break often leaves no more than this."""
    filled = windows(windows(np.pad(loudness, 10, "edge"), 11).max(axis=1), 11).min(axis=1)
    return windows(np.pad((filled - loudness) / 5, 3), 7).max(axis=1).clip(max=1)
