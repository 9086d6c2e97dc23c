"""The voices of a shelf, such as a library's or the parts of scores, fitted to a recording's curve.

A shelf keeps degrees and no accidentals. So its voices are first fitted on a scale of seven equal steps, and
the best are then looked at in each of the seven modes.
"""

from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from scoreseek.matching.lines import NO_LENGTH, Line
from scoreseek.matching.search import Searcher
from scoreseek.matching.shelf import Shelf
from scoreseek.matching.sought import Sought
from scoreseek.melody.ranking.traits import Traits
from scoreseek.melody.singing.fitting import Fitter
from scoreseek.melody.singing.review import leading, reviewed, rough
from scoreseek.melody.singing.terms import plain_traits
from scoreseek.melody.singing.transcript import Transcript

MOST_NOTES = 600_000  # of a larger shelf, the voices that share most with the rounded notes are fitted
_LOOKED_AT, _MODES = 30, 7

_FITTERS: WeakKeyDictionary[Shelf, tuple[NDArray[np.int64], Fitter]] = WeakKeyDictionary()


def fit_voices(
    transcript: Transcript, notes: Line, shelf: Shelf, barred: np.ndarray | None
) -> dict[int, float]:
    """The likeliest lines' scores, best first. `notes` are the transcript's; `barred` lines are left out."""
    index, sizes = shelf.index, np.diff(shelf.index.starts)
    lines = np.flatnonzero(sizes if barred is None else sizes * ~barred)
    if sizes[lines].sum() > MOST_NOTES:
        promise = Searcher([shelf]).promise(Sought.certain(notes))
        lines = lines[leading(promise[lines], sizes[lines], MOST_NOTES)]
    if not len(lines):
        return {}
    fitted, fitter = _FITTERS.get(shelf, ((), None))
    if not (fitter and np.array_equal(fitted, lines)):
        fitter = Fitter([_traits(index.line(line)) for line in lines.tolist()])
        _FITTERS[shelf] = lines, fitter
    best = lines[leading(rough(fitter, transcript), _MODES * sizes[lines])[:_LOOKED_AT]].tolist()
    scores = reviewed(
        transcript, [_traits(index.line(line), mode) for line in best for mode in range(_MODES)]
    )
    means = np.logaddexp.reduce(scores.reshape(-1, _MODES), axis=1) - np.log(_MODES)
    return {best[i]: float(means[i]) for i in np.argsort(-means, kind="stable")}


def _traits(line: Line, mode: int | None = None) -> Traits:
    steps = 12 * line.degrees.astype(int)
    lengths = 2 ** (np.where(line.lengths == NO_LENGTH, 0, line.lengths) / 2)
    return plain_traits(steps / 7 if mode is None else (steps + mode) // 7, lengths)
