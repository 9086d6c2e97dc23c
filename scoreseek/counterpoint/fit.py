"""How well two voices fit, whatever their misread lengths: one may slip against the other, at a cost."""

from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel
from scoreseek.counterpoint.harmony import (
    NO_LEAP,
    Floats,
    Line,
    compiled_cell_of,
    compiled_kind_of,
    pulse_of,
    table,
)

_CELLS = 8  # of the grid, in a quarter note
_REACH = 64  # slips to either side, each of a quarter of the commonest value
# In nats.
_SLIP = 6.5  # and the logarithm of the chance of a misread length there
_UNSEEN = 0.01  # that chance, where the recogniser has no doubt
_ASTRAY = 0.1  # for each note that is not laid against the other voice
_HOPELESS = -2.0  # one way round, so that the other is not tried
_ENDS_TOGETHER = 3.0

Numbers = NDArray[np.int32]


class Profile(NamedTuple):
    """A line, ready to be laid against others."""

    notes: Numbers  # rows of first cell, degree, length in cells, leap and sequel
    sounding: Numbers  # the note in each cell, or -1
    costs: Floats  # of a slip before each note
    pulse: float  # in cells

    @staticmethod
    def of(line: Line, doubts: Floats) -> "Profile":
        """`doubts` are the chances that time was lost or gained since each note's forerunner began."""
        starts, stops = (np.rint(times * _CELLS).astype(int) for times in (line.onsets, line.ends))
        cells, leaps = np.arange(stops.max(initial=0)), line.leaps()
        latest = np.searchsorted(starts, cells, side="right") - 1
        return Profile(
            np.column_stack([starts, line.degrees, stops - starts, leaps[:-1], leaps[1:]]).astype(np.int32),
            np.where(cells < stops[latest], latest, -1).astype(np.int32),
            _SLIP - np.log(np.minimum(doubts + _UNSEEN, 1)),
            _CELLS * pulse_of(line.ends - line.onsets),
        )


def fit(one: Profile, other: Profile, shift: int = 0) -> float:
    """In nats, with the first voice raised by `shift` degrees. Voices of different works seldom pass zero."""
    pulse = min(one.pulse, other.pulse)  # a cantus firmus moves to the pulse of the others
    slip = max(2 ** round(log2(0.8 * pulse)) // 4, 2)
    there = _against(one.notes, one.costs, *other[:3], shift, slip, pulse, table())
    if there < _HOPELESS:
        return float(there)
    return float(there + _against(other.notes, other.costs, *one[:3], -shift, slip, pulse, table())) / 2


@kernel()
def _against(
    notes: Numbers,
    costs: Floats,
    others: Numbers,
    sounding: Numbers,
    other_costs: Floats,
    shift: int,
    slip: int,
    pulse: float,
    harmony: NDArray[np.float32],
) -> float:
    """Viterbi's algorithm, with the offset between the voices as its state."""
    scores, best = np.full(2 * _REACH + 1, -np.inf), 0.0
    scores[_REACH] = 0.0
    kinds = np.empty(len(others), np.int64)
    for other in range(len(others)):
        kinds[other] = compiled_kind_of(others[other, 2] / pulse, others[other, 3], others[other, 4])
    for note in range(len(notes)):
        start, degree, leap = notes[note, 0], notes[note, 1] + shift, notes[note, 3]
        kind = compiled_kind_of(notes[note, 2] / pulse, leap, notes[note, 4])
        before, best = best, best - _ASTRAY
        for offset in range(len(scores)):
            cell = start + (offset - _REACH) * slip
            other = sounding[cell] if 0 <= cell < len(sounding) else -1
            if other < 0:
                score = max(scores[offset], before - costs[note])
            else:
                score = max(scores[offset], before - min(costs[note], other_costs[other]))
                together = others[other, 0] == cell
                parallel = leap == others[other, 3] and leap != 0 and leap != NO_LEAP
                above = degree - others[other, 1]
                score += harmony[compiled_cell_of(together, parallel, kind, kinds[other], above)]
                if together and note == len(notes) - 1 and other == len(others) - 1:
                    score += _ENDS_TOGETHER
            scores[offset], best = score, max(best, score)
    return best
