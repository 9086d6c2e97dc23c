"""From the score of an alignment to the chance of so good a match between pieces that are unrelated.

Best scores follow the extreme-value law of Karlin and Altschul (1990). Two kinds of match add to it:
those that the background model accounts for, whose slope is one, and rarer but longer ones, such as cadences
and other formulas. `tests.benchmarks.identification chance` checks the sum.
"""

from collections.abc import Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_PLAIN_SCALE = 0.2  # ln K
_SLOPE, _FORMULA_SCALE = 0.55, -9.0  # λ and ln K

_DOUBT = 3.0  # nats by which a match must beat chance
_UNEXPLAINED = 0.08  # and more for each note that the two lines could have shared
_RIVALRY = 0.34  # turns the difference between two candidates' scores into log-odds
_ALLOWANCE = 3.0  # nats that each further voice must beat chance by before it counts


class Evidence(NamedTuple):
    score: float  # in nats
    log_chance: float
    log_odds: float  # that it is the piece sought, were there no other candidate


def log_chance(score: float, sought: int, searched: int) -> float:
    """The natural logarithm of how many matches as good would be expected, given the notes on each side."""
    return log(max(sought * searched, 1)) + float(
        np.logaddexp(_PLAIN_SCALE - score, _FORMULA_SCALE - _SLOPE * score)
    )


def log_odds(chance: float, shorter: int) -> float:
    """That a match is the piece itself, and neither chance nor a shared phrase. `chance` is `log_chance`."""
    return -chance - _DOUBT - _UNEXPLAINED * shorter


def together(voices: Sequence[Evidence], tried: int) -> Evidence:
    """For one work, of those among the voices tried that match it. The others say nothing against it."""
    best, *others = sorted(voices, key=lambda evidence: evidence.log_chance)
    gain = sum(max(-other.log_chance - _ALLOWANCE, 0) for other in others)
    odds = sorted(evidence.log_odds for evidence in voices)
    further = sum(max(it, 0) for it in odds[:-1])
    return Evidence(best.score + gain / _SLOPE, best.log_chance + log(tried) - gain, odds[-1] + further)


def shares(candidates: Sequence[Evidence]) -> NDArray[np.float64]:
    """Each one's log-odds against none. The best evidence decides on none, and the rivals share the rest."""
    rivalry = _RIVALRY * np.array([evidence.score for evidence in candidates])
    return rivalry - np.logaddexp.reduce(rivalry) + max((it.log_odds for it in candidates), default=0.0)


def probabilities(odds: NDArray[np.float64]) -> tuple[list[float], float]:
    """Of each candidate, and of none, from their `shares`."""
    total = np.logaddexp.reduce(np.append(odds, 0))
    return np.exp(odds - total).tolist(), float(np.exp(-total))
