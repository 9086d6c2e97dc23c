"""A second look at the melodies that fit best: does the curve still fit when each is played at one tempo?

A path corrects its tempo at every note, and so can bend a wrong melody's rhythm a little at a time.
"""

from collections.abc import Callable

import numpy as np

from scoreseek.melody.ranking.traits import LENGTH, PITCH, Traits
from scoreseek.melody.singing.curve import FRAME
from scoreseek.melody.singing.fitting import Fitter
from scoreseek.melody.singing.transcript import Transcript
from scoreseek.melody.singing.weights import PACING, Pacing
from scoreseek.metrics import Floats

LOOKED_AT = 10
_FURTHEST, _LATEST = 3, 0.5  # semitones and seconds, beyond which an error counts no more


def misfits(transcript: Transcript, melody: Traits) -> Floats:
    """What the weights of `Pacing` multiply."""
    total, fitter = np.zeros(len(Pacing._fields)), Fitter([melody])
    for passage, lattice in zip(transcript.passages, transcript.lattices, strict=True):
        path, curve = fitter.path(lattice), transcript.curve[passage.start : passage.stop]
        first, stop = path[0].written.start, path[-1].written.stop
        onsets = np.append(0, np.cumsum(2 ** melody[LENGTH, first:stop]))
        written = onsets[[*(step.written.start - first for step in path), -1]]
        sung = lattice.times[[*(lattice.first[step.note] for step in path), lattice.last[path[-1].note]]]
        paired = slice(-1 if len(path) > 2 else None)  # the last note may have been cut off
        line = np.polyfit(written[paired], sung[paired], 1)

        frames = np.flatnonzero(curve.confidence >= 0.5)
        timings = np.polyval(line, onsets), np.interp(onsets, written, sung)
        notes = np.array([np.searchsorted(times[1:-1], frames * FRAME, "right") for times in timings])
        keys = curve.pitch[frames] - melody[PITCH, first + notes]
        errors = abs((keys - np.median(keys, axis=1, keepdims=True) + 6) % 12 - 6).clip(max=_FURTHEST)
        rubato = abs(np.polyval(line, written) - sung)[paired].clip(max=_LATEST).mean() * lattice.times[-1]
        total += *(errors @ curve.steadiness[frames] * FRAME), rubato
    return total


def paced(scores: Floats, misfits_of: Callable[[int], Floats], pacing: Pacing = PACING) -> Floats:
    """The best scores move against each other, and keep their mean. The rest move as the worst does."""
    best = np.argsort(-scores, kind="stable")[:LOOKED_AT]
    gains = np.array(list(map(misfits_of, best.tolist()))) @ pacing
    changes = np.full(len(scores), gains.min())
    changes[best] = gains
    return scores + changes - gains.mean()
