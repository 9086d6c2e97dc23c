"""The stretches of a score in which one voice does not fit the others."""

from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

import numpy as np

from scoreseek.counterpoint.harmony import Floats, Line, meetings, pulse_of, table

_FAINTEST = 2.5  # nats
_ALLOWANCE = 0.15  # for each meeting, so that a long stretch of bare but lawful music does not add up


class Discord(NamedTuple):
    voice: int
    notes: range
    worst: int  # of those notes
    against: int  # the number of voices that it clashes with
    weight: float  # in nats


def discords(lines: Sequence[Line]) -> Iterator[Discord]:
    """Worst first. A clash is laid to the voice that loses most by it, and not again to the others."""
    if len(lines) < 2:
        return
    pulse = pulse_of(np.concatenate([line.ends - line.onsets for line in lines]))
    firsts = np.cumsum([0, *(len(line.degrees) for line in lines)])
    met = []
    for one, other in permutations(range(len(lines)), 2):
        ours, theirs, cells = meetings(lines[one], lines[other], pulse)
        twice = lines[one].onsets[ours] == lines[other].onsets[theirs]
        met.append((firsts[one] + ours, firsts[other] + theirs, (table()[cells] + _ALLOWANCE) / (1 + twice)))
    ours, theirs, scores = map(np.concatenate, zip(*met, strict=True))
    while True:
        totals = np.bincount(ours, scores, firsts[-1]) + np.bincount(theirs, scores, firsts[-1])
        runs = [_lowest_run(own) for own in np.split(totals, firsts[1:-1])]
        voice = int(np.argmin([total for total, _ in runs]))
        total, notes = runs[voice]
        if total > -_FAINTEST:
            return
        own = firsts[voice] + np.array(notes)
        involved = np.isin(ours, own) | np.isin(theirs, own)
        harsh = np.concatenate([ours, theirs])[np.tile(involved & (scores < -0.5), 2)]
        against = len(np.unique(np.searchsorted(firsts, harsh, side="right"))) - 1
        yield Discord(voice, notes, notes[int(np.argmin(totals[own]))], max(against, 1), -total)
        scores[involved] = 0


def _lowest_run(scores: Floats) -> tuple[float, range]:
    sums = np.concatenate([[0], np.cumsum(scores)])
    stop = int(np.argmin(sums - np.maximum.accumulate(sums)))
    start = stop - int(np.argmax(sums[: stop + 1][::-1]))
    return float(sums[stop] - sums[start]), range(start, stop)
