"""How much two notes that sound together speak for their voices being rightly aligned.

Each such meeting is scored once, when the later note begins. Its score is the logarithm of how much commoner
it is in real music than between the same voices shifted against each other. `tests/benchmarks/harmony.py`
counts that. Intervals are in degrees, so that a misread signature or a lost accidental does no harm.
"""

from collections.abc import Iterable, Sequence
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.notation.interpreter import Event
from scoreseek.shipped import RESOURCES

TABLE = RESOURCES / "models" / "harmony.npy"
UNIT = 1 / 32  # of the stored scores, in nats
# How the notes meet, each note's kind (its length, approach and sequel), and the interval up or down.
SHAPE = (3, 4, 2, 3, 4, 2, 3, 14)
NO_LEAP = 99  # the approach to a note after a rest, and the sequel of one before a rest
_KINDS = 24
_QUICKEST = 0.85  # pulse, in quarter notes; semifusae are ornaments however many there are

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Line(NamedTuple):
    """The notes of a voice, as arrays. Times are in quarter notes."""

    onsets: Floats
    ends: Floats
    degrees: Integers

    @staticmethod
    def of(notes: Iterable[tuple[Any, Any, int]]) -> "Line":
        """From each note's onset, length and degree."""
        onsets, lengths, degrees = np.array([*notes], float).reshape(-1, 3).T
        return Line(onsets.round(6), (onsets + lengths).round(6), degrees.astype(np.int64))

    def leaps(self) -> Integers:
        """The degrees from each note's forerunner to it, and then an entry for the end."""
        leaps = np.where(self.onsets[1:] <= self.ends[:-1], np.diff(self.degrees), NO_LEAP)
        return np.concatenate([[NO_LEAP], leaps, [NO_LEAP]])[: len(self.degrees) + 1]

    def kinds(self, pulse: float) -> Integers:
        leaps = self.leaps()
        return kind_of((self.ends - self.onsets) / pulse, leaps[:-1], leaps[1:])


def line_of(events: Iterable[Event]) -> Line:
    return Line.of((it.onset, it.length, it.pitch.degree) for it in events if it.sounds and it.pitch)


def pulse_of(lengths: Sequence[float] | Floats) -> float:
    """The usual length of a note, against which others are short or long."""
    return max(float(np.exp(np.mean(np.log(lengths)))), _QUICKEST) if len(lengths) else 1.0


def kind_of(pulses: Any, approach: Any, sequel: Any) -> Any:
    """What decides whether a note may be dissonant: its length, and the steps into it and out of it."""
    length = 1 * (pulses > 0.55) + (pulses > 1.05) + (pulses > 2.1)
    return 6 * length + 3 * (np.abs(approach) == 1) + (sequel == -1) + 2 * (sequel == 1)


def cell_of(together: Any, parallel: Any, kind: Any, other_kind: Any, above: Any) -> Any:
    """The place in the table of a note that begins some degrees `above` another, or begins with it."""
    meeting = together * (1 + parallel)
    return ((meeting * _KINDS + kind) * _KINDS + other_kind) * 14 + np.abs(above) % 7 + 7 * (above < 0)


compiled_kind_of, compiled_cell_of = kernel()(kind_of), kernel()(cell_of)


@cache
def table() -> NDArray[np.float32]:
    """Flat, in nats."""
    return (np.load(TABLE).ravel() * UNIT).astype(np.float32)


def meetings(line: Line, other: Line, pulse: float) -> tuple[Integers, Integers, Integers]:
    """The notes of a line that begin while the other sounds, the other's notes there, and their cells."""
    theirs = np.searchsorted(other.onsets, line.onsets, side="right") - 1
    ours = np.flatnonzero((theirs >= 0) & (line.onsets < np.append(other.ends, 0)[theirs]))
    theirs = theirs[ours]
    leaps = line.leaps()[ours]
    parallel = (leaps == other.leaps()[theirs]) & (leaps != 0) & (leaps != NO_LEAP)
    together = line.onsets[ours] == other.onsets[theirs]
    above = line.degrees[ours] - other.degrees[theirs]
    return (
        ours,
        theirs,
        cell_of(together, parallel, line.kinds(pulse)[ours], other.kinds(pulse)[theirs], above),
    )


def mean_score(lines: Sequence[Line]) -> float:
    """Of all the meetings of two or more lines, in nats."""
    pulse = pulse_of(np.concatenate([line.ends - line.onsets for line in lines]))
    scores = table()[np.concatenate([meetings(*pair, pulse)[2] for pair in permutations(lines, 2)])]
    return float(scores.sum()) / max(len(scores), 1)
