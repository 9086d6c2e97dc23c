"""Random tunes. How well they fit a query tells what a melody can score on it by chance."""

from functools import cache

import numpy as np

from scoreseek.melody.ranking import traits
from scoreseek.melody.singing.fitting import Fitter
from scoreseek.melody.singing.weights import FITTED, Weights

_TUNES, _NOTES = 600, 48
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_STEPS = {0: 22, -1: 27, 1: 20, -2: 10, 2: 8, -3: 3, 3: 5, -4: 2, 4: 2, 5: 1}  # of the scale, in per cent
_RHYTHMS = [(1, 1), (1, 1, 1, 1), (2, 2), (1, 1, 2), (2, 1, 1), (3, 1), (1.5, 0.5), (2, 1), (2,), (4,)]


@cache
def decoys(weights: Weights = FITTED) -> Fitter:
    random = np.random.RandomState(0)  # whose numbers no release of numpy may change
    steps = random.choice(list(_STEPS), (_TUNES, _NOTES), p=np.array(list(_STEPS.values())) / 100)
    octaves, degrees = np.divmod(steps.cumsum(axis=1) + random.randint(7, size=(_TUNES, 1)), 7)
    figures = random.randint(len(_RHYTHMS), size=(_TUNES, _NOTES))
    lengths = np.array([[value for f in row for value in _RHYTHMS[f]][:_NOTES] for row in figures])
    tunes = np.zeros((_TUNES, traits.ROWS, _NOTES), np.float32)
    tunes[:, traits.PITCH] = 12 * octaves + _SCALE[degrees]
    tunes[:, traits.LENGTH] = np.log2(lengths / lengths.mean(axis=1, keepdims=True))
    tunes[:, traits.LENGTH_IN, 1:] = np.diff(tunes[:, traits.LENGTH])
    return Fitter(list(tunes), weights)
