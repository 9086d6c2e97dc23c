"""Random tunes. How well they fit a query tells what a melody can score on it by chance."""

from functools import cache

import numpy as np

from scoreseek.melody.singing.review import Tunes
from scoreseek.melody.singing.terms import plain_traits
from scoreseek.melody.singing.transcript import Transcript
from scoreseek.metrics import Floats

_TUNES, _NOTES, _LOOKED_AT = 600, 48, 42
_SCALE = np.array([0, 2, 4, 5, 7, 9, 11])
_STEPS = {0: 22, -1: 27, 1: 20, -2: 10, 2: 8, -3: 3, 3: 5, -4: 2, 4: 2, 5: 1}  # of the scale, in per cent
_RHYTHMS = [(1, 1), (1, 1, 1, 1), (2, 2), (1, 1, 2), (2, 1, 1), (3, 1), (1.5, 0.5), (2, 1), (2,), (4,)]


def by_chance(transcript: Transcript) -> Floats:
    """The twenty highest scores."""
    return np.sort(_decoys().scores(transcript, _LOOKED_AT * _NOTES))[-20:]


@cache
def _decoys() -> Tunes:
    random = np.random.RandomState(0)  # whose numbers no release of numpy may change
    steps = random.choice(list(_STEPS), (_TUNES, _NOTES), p=np.array(list(_STEPS.values())) / 100)
    octaves, degrees = np.divmod(steps.cumsum(axis=1) + random.randint(7, size=(_TUNES, 1)), 7)
    figures = random.randint(len(_RHYTHMS), size=(_TUNES, _NOTES))
    lengths = np.array([[value for f in row for value in _RHYTHMS[f]][:_NOTES] for row in figures])
    return Tunes(list(map(plain_traits, 12 * octaves + _SCALE[degrees], lengths)))
